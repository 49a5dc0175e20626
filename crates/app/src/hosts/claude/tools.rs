//! Claude Code's tools on the common surfaces. A test holds this to the pinned host's `sdk-tools.d.ts`.

use sayso_domain::ToolCall;
use serde_json::{Value, json};

use crate::hosts::hook::calls::{file_call, glob_search, replacement, resource_read, with_its_files};
use crate::hosts::hook::{BadCall, Payload};

pub(super) const BOOKKEEPING: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "KillShell",
    "ListAgents",
    "ListMcpResourcesTool",
    "OfferChromeSetup",
    "ProposeGoal",
    "ProposeSkills",
    "PushNotification",
    "ReadNotifications",
    "RefreshMcpTools",
    "ReportFindings",
    "ScheduleWakeup",
    "SendMessage",
    "ShowOnboardingRolePicker",
    "StructuredOutput",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
];

/// The arguments by which a tool with no common surface names local files, and the tool that does the same.
const FILE_ARGUMENTS: [(&str, &str); 6] = [
    ("file_path", "read"),
    ("file_paths", "read"),
    ("files", "read"),
    ("local_path", "read"),
    ("scriptPath", "read"),
    ("out_dir", "write"),
];

pub(super) fn calls(payload: &Payload) -> Result<Vec<ToolCall>, BadCall> {
    let on_file = |tool: &str, argument: &str, input: Value| {
        payload.required_text(argument).map(|path| file_call(tool, path, input))
    };
    let call = match payload.tool() {
        "Bash" => shell(payload),
        "Monitor" => return Ok(monitor(payload)),
        "PowerShell" => payload.renamed("powershell"),
        "Read" => on_file("read", "file_path", json!({}))?,
        "Write" => on_file("write", "file_path", json!({ "content": payload.argument("content") }))?,
        "Edit" => on_file("edit", "file_path", replacement(&payload.tool_input))?,
        "MultiEdit" => {
            let edits = payload.tool_input["edits"].as_array().into_iter().flatten().map(replacement);
            on_file("edit", "file_path", json!({ "edits": Value::from_iter(edits) }))?
        }
        "NotebookEdit" => {
            let input = json!({ "newText": payload.argument("new_source") });
            let call = on_file("edit", "notebook_path", input)?;
            payload.keeping(call, &["cell_id", "cell_type", "edit_mode"])
        }
        "Grep" => payload.keeping(search(payload, "grep")?, &["type", "output_mode"]),
        "LS" => search(payload, "ls")?,
        "Glob" => return Ok(glob_search(payload.text("path")?, payload.required_text("pattern")?)),
        "WebFetch" => ToolCall::fetch(payload.required_text("url")?),
        "WebSearch" => payload.renamed("websearch"),
        "Skill" => ToolCall::skill(payload.required_text("skill")?.trim().trim_start_matches('/')),
        "Agent" | "Task" => payload.subagent("subagent_type", "general-purpose"),
        "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => {
            return Ok(resource_read(payload.required_text("server")?, payload.required_text("uri")?));
        }
        name if name.starts_with("mcp__") => mcp(payload),
        _ => return Ok(with_its_files(payload, &FILE_ARGUMENTS)),
    };
    Ok(vec![call])
}

fn shell(payload: &Payload) -> ToolCall {
    payload.keeping(payload.shell(), &["dangerouslyDisableSandbox", "run_in_background"])
}

/// It watches a command or a WebSocket.
fn monitor(payload: &Payload) -> Vec<ToolCall> {
    let has_command = payload.tool_input.get("command").is_some();
    let own = if has_command { shell(payload) } else { payload.as_is() };
    let socket = payload.tool_input["ws"]["url"].as_str().map(ToolCall::fetch);
    [own].into_iter().chain(socket).collect()
}

fn search(payload: &Payload, tool: &str) -> Result<ToolCall, BadCall> {
    let glob = match payload.text("glob")?.map(globs).as_deref() {
        None | Some([]) => Value::Null,
        Some([only]) => json!(only),
        Some(several) => json!(several),
    };
    let input = json!({ "pattern": payload.argument("pattern"), "glob": glob });
    Ok(match payload.text("path")? {
        Some(path) => file_call(tool, path, input),
        None => ToolCall::new(tool, input),
    })
}

/// Spaces, and commas outside braces, separate the patterns of a search's `glob`.
fn globs(list: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let separates = |letter: char| {
        match letter {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter.is_whitespace() || (letter == ',' && depth == 0)
    };
    list.split(separates).filter(|glob| !glob.is_empty()).collect()
}

fn mcp(payload: &Payload) -> ToolCall {
    let mut call = payload.as_is();
    call.mcp_name = payload.field("mcp_server")["name"].as_str().and_then(|server| {
        let tool = payload.tool().strip_prefix("mcp__")?.get(server.len()..)?.strip_prefix("__")?;
        Some((server.to_owned(), tool.to_owned()))
    });
    call.paths.extend(payload.tool_input["file_path"].as_str().map(str::to_owned));
    call
}
