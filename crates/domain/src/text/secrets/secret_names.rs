//! The names of variables that hold secrets.

/// A name that holds one of these is taken for a secret's.
const SECRET_PARTS: [&str; 8] =
    ["APIKEY", "AUTHTOKEN", "CREDENTIAL", "PASSPHRASE", "PASSWD", "PASSWORD", "PRIVATEKEY", "SECRET"];

/// So is a name with one of these between its underscores.
const SECRET_WORDS: [&str; 12] = [
    "AUTH",
    "AUTHORIZATION",
    "BEARER",
    "COOKIE",
    "CREDS",
    "DSN",
    "JWT",
    "KEY",
    "PASS",
    "PAT",
    "SK",
    "WEBHOOK",
];

/// The address of one of these usually holds its password.
const SERVICES: [&str; 9] =
    ["AMQP", "DATABASE", "DB", "MONGO", "MONGODB", "MYSQL", "POSTGRES", "REDIS", "SMTP"];

pub(crate) fn is_secret_name(name: &str) -> bool {
    // Git refuses to start if one of its numbered settings lacks its key.
    if name.starts_with("GIT_CONFIG_KEY_") {
        return false;
    }
    let name = name.to_ascii_uppercase();
    let is_secret_word = |word: &str| SECRET_WORDS.contains(&word) || word.ends_with("TOKEN");
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split('_').any(is_secret_word)
        || name.ends_with("_PWD")
        || (name.split('_').any(|word| SERVICES.contains(&word))
            && (name.ends_with("_URL") || name.ends_with("_URI")))
}
