//! A project's Claude Code hook, which Copilot CLI runs too, with Claude's tool names and its own arguments.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Environment;
use sayso_domain::{Action, ToolCall};
use serde_json::Value;

use super::hook::Hook;
use super::replies::verdict;
use super::setup;
use crate::hosts::hook::replies::pre_tool_use;
use crate::hosts::hook::{BadCall, Event, Payload, Protocol};

/// The protocol for a payload in Claude Code's form, if Copilot sent it.
pub(super) fn protocol(payload: &Payload, environment: &Environment) -> Option<&'static dyn Protocol> {
    // A Claude Code that was started inside Copilot has the variable too, but it names its transcript.
    let is_copilots = environment.get("COPILOT_CLI").is_some()
        && payload.transcript_path.is_none()
        && payload.tool_use_id.is_none();
    if !is_copilots {
        return None;
    }
    let root = Hook.root(payload, environment).or_else(|| payload.cwd.clone());
    // A flag after `sayso hook claude` may choose a policy whose asks the other hook would not make.
    let has_flags = std::env::args_os().count() > 3;
    let is_second = !has_flags && setup::has_plain_hook(root.as_deref(), environment);
    Some(if is_second { &Borrowed::Second } else { &Borrowed::Only })
}

enum Borrowed {
    Only,
    /// Copilot's own sayso hook sees the call too, and does the asking.
    Second,
}

impl Protocol for Borrowed {
    fn event(&self, payload: &Payload) -> Event {
        match (self, Hook.event(payload)) {
            (Self::Only, event) => event,
            // This event's answer denies what the policy denies, and asks nobody.
            (Self::Second, Event::BeforeTool) => Event::PermissionRequest,
            (Self::Second, _) => Event::Other,
        }
    }

    fn root(&self, payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        Hook.root(payload, environment).or_else(|| environment.get("CLAUDE_PROJECT_DIR").map(PathBuf::from))
    }

    fn calls(&self, payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        Hook.calls(payload, cwd)
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        Hook.bookkeeping()
    }

    fn prompts(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        verdict(payload, action, reason).map(|(action, reason)| pre_tool_use(action.as_str(), &reason))
    }

    fn reply_to_request(&self, _payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        (action == Action::Deny).then(|| pre_tool_use("deny", reason))
    }

    fn notice(&self, message: &str) -> Value {
        Hook.notice(message)
    }
}
