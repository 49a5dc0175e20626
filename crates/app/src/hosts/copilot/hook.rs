//! Copilot CLI's payloads and replies.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Environment;
use sayso_adapters_fs::condense;
use sayso_domain::{Action, ToolCall};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{replies, tools};
use crate::hosts::hook::replies::add_line;
use crate::hosts::hook::{BadCall, Payload, Protocol, Wrapping};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sent {
    session_id: Option<String>,
    parent_agent_id: Option<String>,
    agent_type: Option<String>,
    cwd: Option<PathBuf>,
    tool_name: Option<String>,
    #[serde(default, alias = "toolInput")]
    tool_args: Value,
    /// What a tool that has run gave back.
    tool_result: Option<Value>,
    /// Why a tool that has run failed.
    error: Option<IgnoredAny>,
    hook_name: Option<String>,
    /// Why a session starts.
    source: Option<String>,
    /// Why a session ends.
    reason: Option<String>,
    /// The subagent that starts.
    agent_name: Option<String>,
}

impl Sent {
    /// Few payloads name their event, so their fields tell it.
    fn event(&self) -> &'static str {
        match self {
            Self { hook_name: Some(name), .. } if name == "permissionRequest" => "PermissionRequest",
            Self { tool_name: Some(_), tool_result: Some(_), .. } => "PostToolUse",
            Self { tool_name: Some(_), error: Some(_), .. } => "PostToolUseFailure",
            Self { tool_name: Some(_), .. } => "PreToolUse",
            Self { source: Some(_), .. } => "SessionStart",
            Self { agent_name: Some(_), .. } => "SubagentStart",
            Self { reason: Some(_), .. } => "SessionEnd",
            _ => "PreToolUse",
        }
    }
}

pub(super) struct Hook;

impl Protocol for Hook {
    fn payload(&self, json: &[u8]) -> serde_json::Result<Payload> {
        let sent: Sent = serde_json::from_slice(json)?;
        // Some versions send the arguments as JSON in a string.
        let text = sent.tool_args.as_str().map(condense).transpose().map_err(serde::de::Error::custom)?;
        let decoded = text.and_then(|text| serde_json::from_str(&text).ok());
        // A subagent has a session of its own, but works under its parent's grants.
        let parent = sent.tool_name.as_ref().and(sent.parent_agent_id.clone());
        Ok(Payload {
            hook_event_name: sent.event().to_owned(),
            session_id: parent.or(sent.session_id),
            cwd: sent.cwd,
            agent_type: sent.agent_type,
            tool_name: sent.tool_name,
            tool_input: decoded.map_or(sent.tool_args, Value::Object),
            others: sent.tool_result.map(|result| ("toolResult".to_owned(), result)).into_iter().collect(),
            ..Payload::default()
        })
    }

    fn root(&self, _payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        environment.get("COPILOT_PROJECT_DIR").map(PathBuf::from)
    }

    fn calls(&self, payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        tools::calls(payload, cwd)
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        tools::BOOKKEEPING
    }

    fn wrapping(&self) -> Option<&'static dyn Wrapping> {
        Some(&super::wrapping::Wrap)
    }

    fn prompts(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        replies::pre_tool_use(payload, action, reason)
    }

    fn reply_to_request(&self, _payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        (action == Action::Deny).then(|| json!({ "behavior": "deny", "message": reason }))
    }

    fn notice(&self, message: &str) -> Value {
        json!({ "type": "progress", "message": message })
    }

    /// Its reply about a call has no field for that.
    fn tell_person(&self, _reply: &mut Value, _line: &str) {}

    fn tell_model(&self, reply: &mut Value, _payload: &Payload, line: &str) {
        add_line(&mut reply["additionalContext"], line);
    }
}
