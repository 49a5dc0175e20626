//! What differs between the hosts whose commands can be confined.

use std::path::Path;

use sayso_domain::Action;
use sayso_domain::plan::Needs;
use serde_json::{Value, json};

use super::payload::Payload;
use crate::confinement::Launcher;
use crate::hosts::User;

/// How one host's commands are put into the sandbox.
pub(crate) trait Wrapping: Sync {
    /// Whether this call can be wrapped with no added prompt, and outside any sandbox of the host's own.
    fn can_wrap(&self, payload: &Payload, root: &Path, user: User) -> bool;

    /// Adds the files that the host's own part of its shell line uses, and the folders that the user has added.
    fn add_needs(&self, _needs: &mut Needs, _payload: &Payload, _user: User) {}

    /// `command`, made to run under `launcher`.
    fn wrap(&self, command: &str, launcher: &Launcher, user: User) -> String;

    /// The reply that has the tool run with `input`. Without a `verdict` and its reason, the host's own check stays.
    fn reply(&self, payload: &Payload, input: Value, verdict: Option<(Action, &str)>) -> Value {
        let mut said = json!({ "hookEventName": payload.hook_event_name, "updatedInput": input });
        if let Some((action, reason)) = verdict {
            said["permissionDecision"] = json!(action.as_str());
            said["permissionDecisionReason"] = json!(reason);
        }
        json!({ "hookSpecificOutput": said })
    }

    /// If `payload` tells of a call's end: what it printed, and whether it may have failed.
    fn output(&self, payload: &Payload) -> Option<(String, bool)>;
}
