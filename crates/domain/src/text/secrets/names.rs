//! Which names mark a secret: those of variables, options, headers and fields.

/// These mark a secret wherever they stand in a name.
const STEMS: [&str; 14] = [
    "apikey",
    "authorization",
    "connectionstring",
    "connstr",
    "cookie",
    "credential",
    "mnemonic",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "webhook",
];
/// These are also parts of ordinary words, so they count only as a word of their own.
const WORDS: [&str; 15] = [
    "auth",
    "bearer",
    "cred",
    "dsn",
    "jwt",
    "otp",
    "pat",
    "pepper",
    "pin",
    "psk",
    "salt",
    "sig",
    "signature",
    "sk",
    "totp",
];
/// These count at the end of a word too, as in `SIGNINGKEY` and `DBPASS`.
const WORD_ENDINGS: [&str; 4] = ["key", "pass", "pw", "pwd"];
const ORDINARY_WORDS: [&str; 9] =
    ["askpass", "bypass", "compass", "hotkey", "monkey", "multipass", "overpass", "turkey", "valkey"];
const ORDINARY_NAMES: [&str; 6] = ["OLDPWD", "PWD", "SIG", "Tokens", "keys", "tokens"];
/// Beside one of these, tokens are what a language model counts.
const COUNTS: [&str; 14] = [
    "budget",
    "cache",
    "cached",
    "completion",
    "context",
    "input",
    "max",
    "min",
    "n",
    "num",
    "output",
    "prompt",
    "reasoning",
    "total",
];
/// A name whose last word ends so says where a secret is.
const PLACES: [&str; 6] = ["dir", "file", "home", "path", "sock", "stdin"];
/// A name with this last word is that of a setting about a secret.
const SETTINGS: [&str; 15] = [
    "algorithm",
    "count",
    "disabled",
    "enabled",
    "expiration",
    "expiry",
    "length",
    "lifetime",
    "limit",
    "provider",
    "providers",
    "rounds",
    "timeout",
    "ttl",
    "type",
];
/// The address of one of these usually holds its password.
const SERVICES: [&str; 15] = [
    "amqp",
    "broker",
    "database",
    "datasource",
    "db",
    "jdbc",
    "mongo",
    "mongodb",
    "mysql",
    "pg",
    "postgres",
    "postgresql",
    "rabbitmq",
    "redis",
    "smtp",
];

/// What a name says of its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    /// Nothing. The value may still hold a secret that shows itself.
    Plain,
    /// It is the address of a service, such as `DATABASE_URL`, and may hold a password.
    Address,
    /// All of it is a secret.
    Secret,
}

impl Naming {
    pub(crate) fn of(name: &str) -> Self {
        // Git refuses to start if one of its numbered settings lacks its key.
        if ORDINARY_NAMES.contains(&name) || name.starts_with("GIT_CONFIG_KEY_") {
            return Self::Plain;
        }
        let has_any = |list: &[&str]| words(name).any(|word| is_among(word, list));
        let last = words(name).last().unwrap_or_default();
        if is_among(last, &SETTINGS) || PLACES.iter().any(|place| ends_with(last, place)) {
            return Self::Plain;
        }
        let letters: String =
            name.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect();
        let is_tokenizer = letters.contains("tokeniz") || letters.contains("tokenis");
        let counts_tokens = || letters.contains("tokens") && has_any(&COUNTS);
        let names_token = letters.contains("token") && !is_tokenizer && !counts_tokens();
        if names_token || STEMS.iter().any(|stem| letters.contains(stem)) || words(name).any(is_secret_word) {
            Self::Secret
        } else if has_any(&["uri", "url"]) && has_any(&SERVICES) {
            Self::Address
        } else {
            Self::Plain
        }
    }

    /// Whether all of `value` is a secret. Of an address that is a URL, only the password is.
    pub(crate) fn covers(self, value: &str) -> bool {
        self == Self::Secret || (self == Self::Address && !value.contains("://"))
    }
}

/// Whether a value of this name, which cannot be seen, is taken to hold a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    Naming::of(name) != Naming::Plain
}

fn is_secret_word(word: &str) -> bool {
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    let is_marked =
        |form: &str| is_among(form, &WORDS) || WORD_ENDINGS.iter().any(|ending| ends_with(form, ending));
    [word, singular].into_iter().any(|form| is_marked(form) && !is_among(form, &ORDINARY_WORDS))
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn ends_with(word: &str, ending: &str) -> bool {
    word.len().checked_sub(ending.len()).is_some_and(|start| word[start..].eq_ignore_ascii_case(ending))
}

/// The runs of ASCII letters in `name`, cut again where `camelCase` starts a word.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|char: char| !char.is_ascii_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let starts_word = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            let length = run.as_bytes().windows(2).position(starts_word).map_or(run.len(), |at| at + 1);
            let (word, rest) = run.split_at(length);
            run = rest;
            (!word.is_empty()).then_some(word)
        })
    })
}
