//! The names, options and prefixes that mark a secret.

/// These mark a secret wherever they stand in a name.
const SECRET_WORDS: [&str; 8] =
    ["authorization", "token", "secret", "password", "passwd", "passphrase", "credential", "cookie"];
/// These are also parts of ordinary words, so they count only between separators.
const SECRET_PARTS: [&str; 12] =
    ["pass", "pwd", "pw", "key", "apikey", "auth", "pat", "psk", "creds", "jwt", "sig", "signature"];
/// A name that ends so says where the secret is, or is no secret at all.
const HARMLESS_ENDINGS: [&str; 9] =
    ["file", "path", "dir", "stdin", "sock", "bypass", "askpass", "compass", "tokens"];

const TOKEN_PREFIXES: [&str; 18] = [
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xapp-",
    "AKIA",
    "AIza",
];
/// Ordinary names start so too, such as `npm_config_registry`. A token has both cases, or a digit.
const LIKELY_TOKEN_PREFIXES: [&str; 9] =
    ["npm_", "pypi-", "hf_", "ASIA", "eyJ", "dop_v1_", "dckr_pat_", "shpat_", "tskey-"];
const SHORTEST_TOKEN: usize = 20;

pub(super) fn is_secret_name(name: &str) -> bool {
    if name == "PWD" {
        return false;
    }
    let name = name.to_ascii_lowercase();
    let is_marked = name.ends_with("key")
        || name.ends_with("pass")
        || SECRET_WORDS.iter().any(|word| name.contains(word))
        || name.split(['_', '-', '.']).any(|part| SECRET_PARTS.contains(&part));
    is_marked && !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether `word` is a token of a well-known service.
pub(super) fn is_token(word: &str) -> bool {
    let looks_random = |rest: &str| {
        rest.contains(|char: char| char.is_ascii_digit())
            || (rest.contains(char::is_uppercase) && rest.contains(char::is_lowercase))
    };
    word.len() >= SHORTEST_TOKEN
        && (TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || LIKELY_TOKEN_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(looks_random)))
}

/// A short option whose value is a secret, for some program.
#[derive(Clone, Copy)]
pub(super) struct SecretOption {
    pub spelling: &'static str,
    /// Whether the value may be the next word. In `mysql -p shop` that is the database.
    pub may_be_apart: bool,
}

/// The option that takes a secret once `word` has been seen in a command.
pub(super) fn secret_option(word: &str) -> Option<SecretOption> {
    let joined = |spelling| Some(SecretOption { spelling, may_be_apart: false });
    let either = |spelling| Some(SecretOption { spelling, may_be_apart: true });
    match word {
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" | "unrar" => joined("-p"),
        "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "twine" => either("-p"),
        "zip" | "unzip" | "sqlcmd" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => either("-P"),
        "redis-cli" | "valkey-cli" | "http" | "https" | "xh" => either("-a"),
        "ldapsearch" | "ldapadd" | "ldapmodify" => either("-w"),
        "curl" | "secret" => either("-b"),
        "ssh-keygen" => either("-N"),
        _ => None,
    }
}
