//! What the payloads of all hooks have in common.

use std::path::PathBuf;

use sayso_domain::ToolCall;
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// What a host sends to its hook.
#[derive(Default, Deserialize)]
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
    /// The call that this one is a step of.
    pub parent_tool_use_id: Option<String>,
    /// The fields that only some host sends.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

/// Why a tool's arguments cannot be judged.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadCall {
    #[error("the `{argument}` argument of `{tool}` must be a string")]
    NotText { tool: String, argument: String },
    #[error("`{tool}` needs a `{argument}` argument")]
    Missing { tool: String, argument: String },
    #[error("`{tool}` names no file")]
    NoFile { tool: String },
}

impl Payload {
    pub(crate) fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    /// An argument as it came. The engine checks its type.
    pub(crate) fn argument(&self, name: &str) -> Value {
        self.tool_input.get(name).cloned().unwrap_or_default()
    }

    /// An argument that must be a string, if it is there at all.
    pub(crate) fn text(&self, name: &str) -> Result<Option<&str>, BadCall> {
        match self.tool_input.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(BadCall::NotText { tool: self.tool().to_owned(), argument: name.to_owned() }),
        }
    }

    pub(crate) fn required_text(&self, name: &str) -> Result<&str, BadCall> {
        self.text(name)?
            .ok_or_else(|| BadCall::Missing { tool: self.tool().to_owned(), argument: name.to_owned() })
    }

    /// A field that only some host sends, or null.
    pub(crate) fn field(&self, name: &str) -> &Value {
        self.others.get(name).unwrap_or(&Value::Null)
    }

    /// `calls`, unless the tool should have named a file and did not.
    pub(crate) fn at_least_one(&self, calls: Vec<ToolCall>) -> Result<Vec<ToolCall>, BadCall> {
        if calls.is_empty() { Err(BadCall::NoFile { tool: self.tool().to_owned() }) } else { Ok(calls) }
    }

    /// The call under the host's own name, for a tool with no common surface.
    pub(crate) fn as_is(&self) -> ToolCall {
        self.renamed(self.tool())
    }

    pub(crate) fn renamed(&self, tool: &str) -> ToolCall {
        ToolCall::new(tool, self.tool_input.clone())
    }

    /// `call`, with those of the `arguments` that were given. An approval is tied to all that a call keeps.
    pub(crate) fn keeping(&self, mut call: ToolCall, arguments: &[&str]) -> ToolCall {
        for name in arguments {
            if let Some(value) = self.tool_input.get(name) {
                call.input[name] = value.clone();
            }
        }
        call
    }

    /// The start of a subagent whose type is in `argument`, or else is the host's `usual` one.
    pub(crate) fn subagent(&self, argument: &str, usual: &str) -> ToolCall {
        let mut call = self.renamed("task");
        let named = self.tool_input[argument].as_str().filter(|name| !name.is_empty());
        if let Some(input) = call.input.as_object_mut() {
            input.insert("subagent_type".to_owned(), json!(named.unwrap_or(usual)));
        }
        call
    }

    pub(crate) fn shell(&self) -> ToolCall {
        ToolCall::new("bash", json!({ "command": self.argument("command") }))
    }
}
