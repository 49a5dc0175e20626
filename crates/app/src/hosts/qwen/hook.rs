//! Qwen Code's payloads and replies.
//!
//! It runs `PermissionRequest`, then shows its own prompt, and only then runs `PreToolUse`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_adapters_fs::Environment;
use sayso_domain::{Action, ToolCall};
use serde_json::{Map, Value, json};

use super::tools;
use crate::hosts::hook::replies::{permission_request_denial, pre_tool_use};
use crate::hosts::hook::{BadCall, Payload, Protocol};

pub(super) struct Hook;

impl Protocol for Hook {
    fn payload(&self, json: &[u8]) -> serde_json::Result<Payload> {
        let mut fields: Map<String, Value> = serde_json::from_slice(json)?;
        fields.entry("hook_event_name").or_insert_with(|| json!("PreToolUse"));
        serde_json::from_value(Value::Object(fields))
    }

    /// Qwen Code stops waiting for its hooks after a minute, whatever their `timeout`, and runs the call.
    fn deadline(&self) -> Duration {
        Duration::from_secs(55)
    }

    fn root(&self, _payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        environment.get("QWEN_PROJECT_DIR").map(PathBuf::from)
    }

    fn calls(&self, payload: &Payload, _cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        tools::calls(payload)
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        tools::BOOKKEEPING
    }

    fn prompts(&self) -> bool {
        true
    }

    fn reply(&self, _payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        Some(pre_tool_use(action.as_str(), reason))
    }

    /// An ask skips the host's prompt too, since `PreToolUse` follows and asks with the reason.
    fn reply_to_request(&self, payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        match action {
            Action::Deny => Some(permission_request_denial(reason)),
            // In this mode the host's question is whether a command changes anything, which no allow answers.
            Action::Allow if payload.field("permission_mode") == "plan" => None,
            Action::Allow | Action::Ask => Some(json!({
                "hookSpecificOutput": {
                    "hookEventName": "PermissionRequest",
                    "decision": { "behavior": "allow" },
                },
            })),
        }
    }
}
