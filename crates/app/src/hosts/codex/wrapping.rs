//! Codex's commands in the sandbox, when Codex has no sandbox of its own.

use std::path::Path;

use sayso_adapters_fs::Lines;
use sayso_adapters_fs::files::open_regular;
use serde_json::Value;

use crate::confinement::{Launcher, wrapping};
use crate::hosts::User;
use crate::hosts::hook::{Payload, Wrapping};

pub(super) struct Wrap;

impl Wrapping for Wrap {
    /// Its own sandbox refuses our network, and under `untrusted` it would prompt for the added line.
    fn can_wrap(&self, payload: &Payload, _root: &Path, _user: User) -> bool {
        payload.transcript_path.as_deref().and_then(latest_turn).is_some_and(|turn| {
            let seldom_prompts = payload.field("permission_mode") == "bypassPermissions"
                || matches!(turn["approval_policy"].as_str(), Some("on-request" | "on-failure"));
            seldom_prompts && turn["sandbox_policy"]["type"] == "danger-full-access"
        })
    }

    fn wrap(&self, command: &str, launcher: &Launcher, user: User) -> String {
        let zsh = user.environment.get("SHELL").filter(|shell| shell.ends_with("/zsh"));
        wrapping::by_copy(command, zsh.unwrap_or("bash"), launcher)
    }

    /// The payload does not give the exit status.
    fn output(&self, payload: &Payload) -> Option<(String, bool)> {
        Some((payload.field("tool_response").as_str()?.to_owned(), true))
    }
}

/// The settings of the present turn, which only the transcript tells.
fn latest_turn(transcript: &Path) -> Option<Value> {
    let mut lines = Lines::new(open_regular(transcript).ok()?);
    let mut latest = None;
    while let Some(line) = lines.next_line().ok()? {
        let Some(line) = line.ok().filter(|line| line.contains(r#""turn_context""#)) else { continue };
        let mut entry: Value = serde_json::from_str(&line).unwrap_or_default();
        if entry["type"] == "turn_context" {
            latest = Some(entry["payload"].take());
        }
    }
    latest
}
