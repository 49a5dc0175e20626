//! Qwen Code's tools on the common surfaces.

use sayso_domain::ToolCall;
use serde_json::{Value, json};

use crate::hosts::hook::calls::{file_call, glob_search, replacement, resource_read, with_its_files};
use crate::hosts::hook::{BadCall, Payload};

pub(super) const BOOKKEEPING: &[&str] = &[
    "ask_user_question",
    "cron_delete",
    "cron_list",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_goal",
    "list_agents",
    "loop_wakeup",
    "propose_goal",
    "report_findings",
    "request_shutdown",
    "send_message",
    "structured_output",
    "task_create",
    "task_list",
    "task_stop",
    "task_update",
    "team_plan_approval",
    "todo_write",
    "tool_search",
    "update_goal",
];

/// The arguments by which a tool with no common surface names local files, and the tool that does the same.
const FILE_ARGUMENTS: &[(&str, &str)] = &[
    ("file_path", "read"),
    ("filePath", "read"),
    ("inputPath", "read"),
    ("scriptPath", "read"),
    ("outputDir", "write"),
];

/// Qwen Code drops a backslash in front of these, in the path of a file tool.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

pub(super) fn calls(payload: &Payload) -> Result<Vec<ToolCall>, BadCall> {
    let on_file = |tool: &str, argument: &str, input: Value| {
        payload.required_text(argument).map(|path| on_path(tool, path, input))
    };
    let folder = || Ok(payload.text("path")?.filter(|path| !path.trim().is_empty()).unwrap_or("."));
    let call = match payload.tool() {
        "run_shell_command" | "monitor" => {
            let call = payload.keeping(payload.shell(), &["is_background"]);
            match payload.text("directory")?.filter(|folder| !folder.is_empty()) {
                Some(folder) => call.in_folder(folder),
                None => call,
            }
        }
        "read_file" | "zoom_image" | "display_image" => on_file("read", "file_path", json!({}))?,
        "write_file" => on_file("write", "file_path", json!({ "content": payload.argument("content") }))?,
        "edit" => on_file("edit", "file_path", replacement(&payload.tool_input))?,
        "notebook_edit" => {
            let call =
                on_file("edit", "notebook_path", json!({ "newText": payload.argument("new_source") }))?;
            payload.keeping(call, &["cell_id", "cell_type", "edit_mode"])
        }
        "grep_search" => {
            let input = json!({ "pattern": payload.argument("pattern"), "glob": payload.argument("glob") });
            on_path("grep", folder()?, input)
        }
        "list_directory" => on_path("ls", folder()?, json!({})),
        "glob" => return Ok(glob_search(Some(&unescaped(folder()?)), payload.required_text("pattern")?)),
        "web_fetch" => ToolCall::fetch(payload.required_text("url")?),
        "web_search" => payload.renamed("websearch"),
        "skill" => ToolCall::skill(payload.required_text("skill")?),
        "agent" => payload.subagent("subagent_type", "general-purpose"),
        "read_mcp_resource" => {
            return Ok(resource_read(payload.required_text("server_name")?, payload.required_text("uri")?));
        }
        name if name.starts_with("mcp__") => payload.as_is(),
        _ => return Ok(with_its_files(payload, FILE_ARGUMENTS)),
    };
    Ok(vec![call])
}

/// One event carries the path as the model wrote it, and the other as it is opened. Both are judged.
fn on_path(tool: &str, path: &str, input: Value) -> ToolCall {
    let opened = unescaped(path);
    let call = file_call(tool, &opened, input);
    if opened == path { call } else { call.with_path(path) }
}

fn unescaped(path: &str) -> String {
    let mut letters = path.trim().chars().peekable();
    let mut plain = String::new();
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|next| letter == '\\' && ESCAPED.contains(*next));
        plain.push(escaped.unwrap_or(letter));
    }
    plain
}
