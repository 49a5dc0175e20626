//! Which variables a confined program does not get.

use super::Machine;
use crate::model::sandbox_settings::SandboxSettings;
use crate::text::pattern::pattern_matches;
use crate::text::secrets::secrets_in_value;

/// These lead to a service that is out of reach, and programs do better not to look for it.
const SOCKETS: [&str; 8] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "DOCKER_HOST",
    "GPG_AGENT_INFO",
    "SSH_AUTH_SOCK",
    "TMUX",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
];

pub(super) fn dropped(machine: &Machine, settings: &SandboxSettings) -> Vec<String> {
    let mut dropped = Vec::new();
    for (name, value) in &machine.variables {
        let listed = |patterns: &[String]| patterns.iter().any(|pattern| pattern_matches(pattern, name));
        let suspect = !secrets_in_value(name, value).is_empty() || SOCKETS.contains(&name.as_str());
        if listed(&settings.drop_variables) || (suspect && !listed(&settings.keep_variables)) {
            dropped.push(name.clone());
        }
    }
    dropped
}
