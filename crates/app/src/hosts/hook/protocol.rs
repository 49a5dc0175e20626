//! What differs between the hosts that run a command as their hook.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_adapters_fs::{Environment, Folders};
use sayso_authority::{CallEnd, HostMode, WorkingFiles};
use sayso_domain::{Action, ToolCall};
use serde_json::{Value, json};

use super::payload::{BadCall, Payload};
use super::replies::{add_line, permission_request_denial};
use super::wrapping::Wrapping;
use crate::hosts::User;
use crate::setup::only_observes;

/// Why a host runs its hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    SessionStart,
    SessionEnd,
    /// A call is about to run.
    BeforeTool,
    /// The host is about to show its own prompt.
    PermissionRequest,
    /// A call has run, or the host has refused it.
    AfterTool,
    /// One that sayso does not take.
    Other,
}

/// A host's payloads, tools and replies.
pub(crate) trait Protocol: Sync {
    /// Reads what the host sent. A host that names the fields in its own way renames them here.
    fn payload(&self, json: &[u8]) -> serde_json::Result<Payload> {
        serde_json::from_slice(json)
    }

    fn event(&self, payload: &Payload) -> Event {
        match payload.hook_event_name.as_str() {
            "SessionStart" => Event::SessionStart,
            "SessionEnd" => Event::SessionEnd,
            "PreToolUse" | "BeforeTool" => Event::BeforeTool,
            "PermissionRequest" => Event::PermissionRequest,
            name if only_observes(name) => Event::AfterTool,
            _ => Event::Other,
        }
    }

    /// When the hook must have ended, since the host would soon give up and run the call.
    /// `init` gives each host a timeout of 600 seconds.
    fn deadline(&self) -> Duration {
        Duration::from_secs(570)
    }

    /// The project root, if the host says or implies it. The payload's `cwd` follows `cd`, so it will not do.
    fn root(&self, payload: &Payload, environment: &Environment) -> Option<PathBuf>;

    /// Notes whatever later payloads of the session will lack.
    fn start(&self, _payload: &Payload, _folders: &Folders) -> std::io::Result<()> {
        Ok(())
    }

    /// The tool call on the common surfaces. Its parts run together or not at all.
    fn calls(&self, payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall>;

    /// The host's tools that touch nothing but its own state.
    fn bookkeeping(&self) -> &'static [&'static str];

    /// The files outside the project that the host lets its agent use.
    fn working_files(&self, _payload: &Payload, _user: User) -> Vec<WorkingFiles> {
        Vec::new()
    }

    /// What the host would now do with an edit. It matters only where our allow skips the host's prompt.
    fn mode(&self, _payload: &Payload) -> HostMode {
        HostMode::ShowsEdits
    }

    /// How the call ended, for a payload of [`Event::AfterTool`].
    fn end(&self, payload: &Payload) -> CallEnd {
        match payload.hook_event_name.as_str() {
            "PermissionDenied" => CallEnd::Refused(payload.field("reason").as_str().map(str::to_owned)),
            "PostToolUseFailure" => CallEnd::Failed,
            _ => CallEnd::Ran,
        }
    }

    /// How its commands are put into the sandbox, if they can be.
    fn wrapping(&self) -> Option<&'static dyn Wrapping> {
        None
    }

    /// Whether the host can put an ask to its user.
    fn prompts(&self) -> bool;

    /// The reply to [`Event::BeforeTool`]. `None` leaves the host's own flow in charge.
    fn reply(&self, payload: &Payload, action: Action, reason: &str) -> Option<Value>;

    /// The reply to [`Event::PermissionRequest`] for a call that is not left to the host.
    ///
    /// The host may be asking whether the call can leave its sandbox, which is never ours to approve.
    fn reply_to_request(&self, _payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        (action == Action::Deny).then(|| permission_request_denial(reason))
    }

    /// The reply that shows `message` to the user when a session starts.
    fn notice(&self, message: &str) -> Value {
        json!({ "systemMessage": message })
    }

    /// Adds to the `reply` about a call, which may still be null, a line that the user is shown.
    fn tell_person(&self, reply: &mut Value, line: &str) {
        add_line(&mut reply["systemMessage"], line);
    }

    /// Adds to the `reply` after a call a line that the model reads with the call's result.
    fn tell_model(&self, reply: &mut Value, payload: &Payload, line: &str) {
        let output = &mut reply["hookSpecificOutput"];
        output["hookEventName"] = json!(payload.hook_event_name);
        add_line(&mut output["additionalContext"], line);
    }
}
