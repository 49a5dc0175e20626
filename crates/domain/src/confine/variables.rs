//! Which variables a confined program does not get.

use super::{Machine, SandboxSettings};
use crate::pattern::pattern_matches;

/// A name that holds one of these is taken for a secret's.
const SECRET_PARTS: [&str; 8] =
    ["APIKEY", "AUTHTOKEN", "CREDENTIAL", "PASSPHRASE", "PASSWD", "PASSWORD", "PRIVATEKEY", "SECRET"];

/// So is a name with one of these between its underscores.
const SECRET_WORDS: [&str; 11] =
    ["AUTH", "AUTHORIZATION", "BEARER", "COOKIE", "CREDS", "DSN", "JWT", "KEY", "PASS", "PAT", "WEBHOOK"];

/// These lead to a service that is out of reach, and programs do better not to look for it.
const SOCKETS: [&str; 7] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "DOCKER_HOST",
    "GPG_AGENT_INFO",
    "TMUX",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
];

pub(super) fn dropped(machine: &Machine, settings: &SandboxSettings) -> Vec<String> {
    let mut dropped = Vec::new();
    for (name, value) in &machine.variables {
        let listed = |patterns: &[String]| patterns.iter().any(|pattern| pattern_matches(pattern, name));
        let suspect = has_secret_name(name) || holds_password(value) || SOCKETS.contains(&name.as_str());
        if listed(&settings.drop_variables) || (suspect && !listed(&settings.keep_variables)) {
            dropped.push(name.clone());
        }
    }
    dropped
}

fn has_secret_name(name: &str) -> bool {
    // Git refuses to start if one of its numbered settings lacks its key.
    if name.starts_with("GIT_CONFIG_KEY_") {
        return false;
    }
    let name = name.to_ascii_uppercase();
    let is_secret_word = |word: &str| SECRET_WORDS.contains(&word) || word.ends_with("TOKEN");
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split('_').any(is_secret_word)
        || name.ends_with("_PWD")
}

/// Whether the value holds a URL such as `postgres://user:password@host`, or a private key.
fn holds_password(value: &str) -> bool {
    let has_password = |address: &str| {
        let authority = address.split('/').next().unwrap_or_default();
        authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
    };
    value.split("://").skip(1).any(has_password) || value.contains("PRIVATE KEY-----")
}
