//! Tools whose path arguments are declared in the settings.

use serde_json::Value;

use super::{BadCall, Reader};
use crate::files::Usage;
use crate::model::access::{NamedAccess, Reach, Target, UNKNOWN};
use crate::model::call::ToolCall;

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
            let paths = paths_in(&call.input, argument)
                .ok_or_else(|| BadCall::NotPaths { tool: call.tool.clone(), argument: argument.clone() })?;
            for path in paths {
                self.files(&without_further_paths, Some(path), Usage::new(*direction, Reach::Tree), tool);
            }
        }
        Ok(())
    }
}

fn paths_in<'a>(input: &'a Value, argument: &str) -> Option<Vec<&'a str>> {
    let value = match input {
        Value::Object(_) | Value::Array(_) if argument.starts_with('/') => input.pointer(argument),
        Value::Object(fields) => fields.get(argument),
        Value::Null => None,
        _ => return None,
    };
    let items = match value {
        None | Some(Value::Null) => &[],
        Some(Value::Array(items)) => items.as_slice(),
        Some(one) => std::slice::from_ref(one),
    };
    items.iter().map(|item| item.as_str().filter(|path| !path.contains(UNKNOWN))).collect()
}
