//! Calls on the common surfaces, from arguments that several hosts share.

use percent_encoding::percent_decode_str;
use sayso_domain::ToolCall;
use serde_json::{Value, json};

use super::payload::Payload;

/// How a patch names each file, and the tool that does the same to it.
const PATCH_HEADERS: [(&str, &str); 4] = [
    ("*** Add File:", "write"),
    ("*** Update File:", "edit"),
    ("*** Move to:", "write"),
    ("*** Delete File:", "edit"),
];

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

/// One call for each file of a patch in the format of `apply_patch`.
pub(crate) fn patch_calls(patch: &str) -> Vec<ToolCall> {
    let file = |line: &str| {
        PATCH_HEADERS.iter().find_map(|(header, tool)| {
            Some(file_call(tool, line.trim().strip_prefix(header)?.trim(), json!({})))
        })
    };
    let mut calls: Vec<ToolCall> = patch.lines().filter_map(file).collect();
    if let Some(shown) = calls.first_mut() {
        shown.input["patch"] = json!(patch);
    }
    calls
}

/// A tool under its own name. A file that it uploads or saves meets the rules on reading or writing too.
///
/// `arguments` has each argument that may name files, and the file tool that does the same to them.
pub(crate) fn with_its_files(payload: &Payload, arguments: &[(&str, &str)]) -> Vec<ToolCall> {
    let mut own = payload.as_is();
    let mut files = Vec::new();
    for &(argument, tool) in arguments {
        let value = &payload.tool_input[argument];
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for path in values.iter().filter_map(Value::as_str) {
            own.paths.push(path.to_owned());
            files.push(file_call(tool, path, json!({})));
        }
    }
    [own].into_iter().chain(files).collect()
}

/// An MCP tool whose name is its server's, then `joint`, then its own. Either part may hold `joint` too.
///
/// It is a call to each of the `servers` that it may belong to. If none fits, every split is judged.
pub(crate) fn joined_mcp_calls(payload: &Payload, joint: char, servers: &[String]) -> Vec<ToolCall> {
    let name = payload.tool();
    let mut splits: Vec<(&str, &str)> =
        servers.iter().filter_map(|server| Some((server.as_str(), tool_of(server, joint, name)?))).collect();
    if splits.is_empty() {
        splits.extend(name.match_indices(joint).map(|(at, joint)| (&name[..at], &name[at + joint.len()..])));
    }
    splits.into_iter().map(|(server, tool)| ToolCall::mcp(server, tool, payload.tool_input.clone())).collect()
}

/// The rest of `name` after that of `server`, in which hosts replace all but letters, digits, `_` and `-`.
pub(crate) fn tool_of<'a>(server: &str, joint: char, name: &'a str) -> Option<&'a str> {
    let is_kept = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let prefix = server.replace(|letter| !is_kept(letter), &joint.to_string());
    name.strip_prefix(&prefix)?.strip_prefix(joint)
}
