//! Calls on the common surfaces, from arguments that several hosts share.

use percent_encoding::percent_decode_str;
use sayso_domain::ToolCall;
use serde_json::{Value, json};

/// A file tool's call. The path is judged as it stands too, since only Pi strips an `@` or rewrites spaces.
pub(crate) fn file_call(tool: &str, path: &str, mut input: Value) -> ToolCall {
    input["path"] = json!(path);
    ToolCall::new(tool, input).with_path(path)
}

pub(crate) fn replacement(input: &Value) -> Value {
    let mut edit = json!({ "oldText": input.get("old_string"), "newText": input.get("new_string") });
    for how_many in ["replace_all", "allow_multiple", "expected_replacements"] {
        if let Some(value) = input.get(how_many) {
            edit[how_many] = value.clone();
        }
    }
    edit
}

/// Reading a resource is a call to its server, and a `file://` resource is a file too.
pub(crate) fn resource_read(server: &str, uri: &str) -> Vec<ToolCall> {
    let file = uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|scheme| {
        let rest = &uri[scheme.len()..];
        let path = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
        let path = path.split(['?', '#']).next().unwrap_or_default();
        file_call("read", &percent_decode_str(path).decode_utf8_lossy(), json!({}))
    });
    [ToolCall::mcp(server, "read_resource", json!({ "uri": uri }))].into_iter().chain(file).collect()
}

/// A search by glob, which starts wherever the glob's literal folders lead.
pub(crate) fn glob_search(folder: Option<&str>, glob: &str) -> Vec<ToolCall> {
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
