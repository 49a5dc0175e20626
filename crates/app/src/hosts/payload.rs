//! What the payloads of Claude Code, Codex and Gemini CLI have in common.

use std::path::PathBuf;

use sayso_domain::ToolCall;
use serde::Deserialize;
use serde_json::{Value, json};

/// The fields that are read. Hosts add others freely.
#[derive(Deserialize)]
pub(crate) struct Payload {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub agent_type: Option<String>,
    pub tool_name: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    pub transcript_path: Option<PathBuf>,
    pub tool_use_id: Option<String>,
    /// Codex only: the call that this one is a step of.
    pub parent_tool_use_id: Option<String>,
    /// Codex only.
    pub workspace_cwd: Option<PathBuf>,
    /// Claude Code only.
    #[serde(default)]
    pub mcp_server: Value,
    /// Gemini CLI only.
    #[serde(default)]
    pub mcp_context: Value,
}

impl Payload {
    pub(super) fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    /// An argument as it came. The engine checks its type.
    pub(super) fn argument(&self, name: &str) -> Value {
        self.tool_input.get(name).cloned().unwrap_or_default()
    }

    /// An argument that must be a string, if it is there at all.
    pub(super) fn text(&self, name: &str) -> Result<Option<&str>, String> {
        match self.tool_input.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(format!("the `{name}` argument of `{}` must be a string", self.tool())),
        }
    }

    pub(super) fn required_text(&self, name: &str) -> Result<&str, String> {
        self.text(name)?.ok_or_else(|| format!("`{}` needs a `{name}` argument", self.tool()))
    }

    /// The call under the host's own name, for a tool with no common surface.
    pub(super) fn as_is(&self) -> ToolCall {
        self.renamed(self.tool())
    }

    pub(super) fn renamed(&self, tool: &str) -> ToolCall {
        ToolCall::new(tool, self.tool_input.clone())
    }

    pub(super) fn shell(&self) -> ToolCall {
        ToolCall::new("bash", json!({ "command": self.argument("command") }))
    }
}

/// A file tool's call. The path is judged as it stands too, since only Pi strips an `@` or rewrites spaces.
pub(super) fn file_call(tool: &str, path: &str, mut input: Value) -> ToolCall {
    input["path"] = json!(path);
    ToolCall::new(tool, input).with_path(path)
}

pub(super) fn replacement(input: &Value) -> Value {
    json!({ "oldText": input.get("old_string"), "newText": input.get("new_string") })
}

/// A search by glob, which starts wherever the glob's literal folders lead.
pub(super) fn glob_search(folder: Option<&str>, glob: &str) -> Vec<ToolCall> {
    let search = |path: &str| file_call("find", path, json!({ "pattern": glob }));
    let literal = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
    let start = literal.rsplit_once('/').map(|(start, _)| if start.is_empty() { "/" } else { start });
    let below = |start: &str| match folder {
        Some(folder) if !start.starts_with(['/', '~']) => format!("{folder}/{start}"),
        _ => start.to_owned(),
    };
    let own = folder.map_or_else(|| ToolCall::new("find", json!({ "pattern": glob })), search);
    std::iter::once(own).chain(start.map(|start| search(&below(start)))).collect()
}

/// The replies that Claude Code and Codex share.
pub(super) fn pre_tool_use(decision: &str, reason: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason } })
}

pub(super) fn permission_request_denial(reason: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": { "behavior": "deny", "message": reason } } })
}
