//! Which variables a confined program does not get.

use super::Machine;
use crate::model::sandbox_settings::SandboxSettings;
use crate::text::pattern::pattern_matches;
use crate::text::secrets::secret_names::is_secret_name;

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
        let suspect = is_secret_name(name) || holds_password(value) || SOCKETS.contains(&name.as_str());
        if listed(&settings.drop_variables) || (suspect && !listed(&settings.keep_variables)) {
            dropped.push(name.clone());
        }
    }
    dropped
}

/// Whether the value holds a URL such as `postgres://user:password@host`, or a private key.
fn holds_password(value: &str) -> bool {
    let has_password = |address: &str| {
        let authority = address.split('/').next().unwrap_or_default();
        authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
    };
    value.split("://").skip(1).any(has_password) || value.contains("PRIVATE KEY-----")
}
