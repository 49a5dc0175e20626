//! Tools whose path arguments are declared in the settings.

use serde_json::Value;

use super::{BadCall, Reader};
use crate::files::Usage;
use crate::model::access::{NamedAccess, Reach, Target, UNKNOWN};
use crate::model::call::ToolCall;
use crate::model::settings::Settings;
use crate::model::surface;

/// The tools of the common vocabulary, onto which each host's own are mapped.
const COMMON_TOOLS: [&str; 13] = [
    surface::BASH,
    surface::MCP,
    surface::NETWORK,
    surface::SKILL,
    surface::TASK,
    surface::WEBFETCH,
    "edit",
    "find",
    "grep",
    "ls",
    "read",
    "websearch",
    "write",
];

/// Whether the tool of `call` is a common one, an MCP tool, or declared in the settings.
pub(crate) fn is_known_tool(call: &ToolCall, settings: &Settings) -> bool {
    let tool = call.tool.as_str();
    COMMON_TOOLS.contains(&tool)
        || tool.starts_with("mcp__")
        || call.mcp_name.is_some()
        || settings.shell_tools.contains_key(tool)
        || settings.tool_paths.contains_key(tool)
}

impl Reader<'_> {
    /// A tool of the program's own. Its rules match its paths or, if the call has none, the tool itself.
    pub(super) fn declared_tool(&mut self, call: &ToolCall) -> Result<(), BadCall> {
        let first = self.accesses.len();
        let tool = Some(call.tool.as_str());
        self.declared_files(call, tool)?;
        let declares_path =
            self.settings.tool_paths.get(&call.tool).is_some_and(|it| it.contains_key("path"));
        self.files(call, if declares_path { None } else { call.text("path") }, super::UNKNOWN_USE, tool);
        if !self.accesses.iter().skip(first).any(|access| matches!(access.target, Target::Path(_))) {
            self.push(Target::Named(NamedAccess::bare(&call.tool)));
        }
        Ok(())
    }

    /// The files in the declared arguments. The patterns written under `tool` match them too.
    pub(super) fn declared_files(&mut self, call: &ToolCall, tool: Option<&str>) -> Result<(), BadCall> {
        let Some(arguments) = self.settings.tool_paths.get(&call.tool) else { return Ok(()) };
        // The call's further paths have no declared direction, and are judged apart.
        let without_further_paths = ToolCall::new(&call.tool, Value::Null);
        for (argument, direction) in arguments {
            let missing = || BadCall::Missing { tool: call.tool.clone(), argument: argument.clone() };
            let paths = paths_in(value_of(&call.input, argument).ok_or_else(missing)?)
                .ok_or_else(|| BadCall::NotPaths { tool: call.tool.clone(), argument: argument.clone() })?;
            for path in paths {
                self.files(&without_further_paths, Some(path), Usage::new(*direction, Reach::Tree), tool);
            }
        }
        Ok(())
    }
}

fn value_of<'a>(input: &'a Value, argument: &str) -> Option<&'a Value> {
    let value = if argument.starts_with('/') { input.pointer(argument) } else { input.get(argument) };
    value.filter(|value| !value.is_null())
}

fn paths_in(value: &Value) -> Option<Vec<&str>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(|item| item.as_str().filter(|path| !path.contains(UNKNOWN))).collect()
}
