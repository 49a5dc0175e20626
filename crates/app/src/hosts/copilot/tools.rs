//! Copilot CLI's tools on the common surfaces.

use std::path::Path;

use sayso_adapters_fs::Environment;
use sayso_domain::ToolCall;
use serde_json::{Value, json};

use super::setup::mcp_servers;
use crate::hosts::hook::calls::{file_call, glob_search, joined_mcp_calls, patch_calls};
use crate::hosts::hook::{BadCall, Payload};

pub(super) const BOOKKEEPING: &[&str] = &[
    "AskUserQuestion",
    "TodoWrite",
    "ask_user",
    "exit_plan_mode",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "read_agent",
    "read_bash",
    "report_intent",
    "session_store_sql",
    "sql",
    "stop_bash",
    "task_complete",
    "update_todo",
    "write_agent",
];

/// The tool's usual name. It has another under some models, and in a hook that was written for Claude Code.
pub(super) fn own_name(payload: &Payload) -> &str {
    let editor_command = payload.tool_input["command"].as_str();
    match payload.tool() {
        "Edit" if payload.tool_input.is_string() => "apply_patch",
        "Edit" | "str_replace_editor" => match editor_command {
            Some("view") => "view",
            Some("create") => "create",
            _ => "edit",
        },
        "Bash" => "bash",
        "Read" => "view",
        "Write" => "create",
        "Grep" | "rg" => "grep",
        "Glob" => "glob",
        "WebFetch" => "web_fetch",
        "WebSearch" => "web_search",
        "Agent" | "Task" => "task",
        name => name,
    }
}

pub(super) fn calls(payload: &Payload, cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
    let on_file =
        |tool: &str, input: Value| payload.required_text("path").map(|path| file_call(tool, path, input));
    let call = match own_name(payload) {
        "bash" => payload.keeping(payload.shell(), &["mode", "detach"]),
        "write_bash" => ToolCall::shell(payload.required_text("input")?),
        "view" => on_file("read", json!({}))?,
        "create" => on_file("write", json!({ "content": payload.argument("file_text") }))?,
        "edit" => {
            let input =
                json!({ "oldText": payload.argument("old_str"), "newText": payload.argument("new_str") });
            payload.keeping(on_file("edit", input)?, &["insert_line"])
        }
        "apply_patch" => {
            let input = &payload.tool_input;
            let patch = [input, &input["input"], &input["patch"]].into_iter().find_map(Value::as_str);
            return payload.at_least_one(patch_calls(patch.unwrap_or_default()));
        }
        "grep" => {
            let input = json!({ "pattern": payload.argument("pattern"), "glob": payload.argument("glob") });
            let search =
                |path| payload.keeping(file_call("grep", path, input.clone()), &["type", "output_mode"]);
            return Ok(searched(payload, cwd)?.into_iter().map(search).collect());
        }
        "glob" => {
            let pattern = payload.required_text("pattern")?;
            let folders = searched(payload, cwd)?;
            return Ok(folders.into_iter().flat_map(|folder| glob_search(Some(folder), pattern)).collect());
        }
        "web_fetch" => ToolCall::fetch(payload.required_text("url")?),
        "web_search" => payload.renamed("websearch"),
        "skill" => ToolCall::skill(payload.required_text("skill")?),
        "task" => payload.subagent("agent_type", "general-purpose"),
        name if name.contains('-') => {
            let servers = mcp_servers(cwd, &Environment::of_process());
            return Ok(joined_mcp_calls(payload, '-', &servers));
        }
        _ => payload.as_is(),
    };
    Ok(vec![call])
}

/// Where a search looks. Copilot takes a list or a string, and splits a string that names no file.
fn searched<'a>(payload: &'a Payload, cwd: &Path) -> Result<Vec<&'a str>, BadCall> {
    let mut paths = Vec::new();
    for argument in ["paths", "path"] {
        let given = match &payload.tool_input[argument] {
            Value::Null => &[],
            Value::Array(list) => list.as_slice(),
            single => std::slice::from_ref(single),
        };
        for value in given {
            let not_text = || BadCall::NotText { tool: payload.tool().to_owned(), argument: argument.into() };
            let path = value.as_str().ok_or_else(not_text)?;
            paths.push(if path.is_empty() { "." } else { path });
            if !cwd.join(path).exists() {
                let words = path.split(|letter: char| letter.is_whitespace() || letter == ',');
                paths
                    .extend(words.map(|word| word.trim_matches(['"', '\''])).filter(|word| !word.is_empty()));
            }
        }
    }
    paths.dedup();
    Ok(if paths.is_empty() { vec!["."] } else { paths })
}
