//! Claude Code's tools and replies.

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Environment;
use sayso_domain::{Action, ToolCall};
use serde_json::{Value, json};

use crate::hosts::hook::calls::{file_call, glob_search, replacement};
use crate::hosts::hook::replies::pre_tool_use;
use crate::hosts::hook::{BadCall, Payload, Protocol};

pub(crate) struct Hook;

impl Protocol for Hook {
    fn root(&self, _payload: &Payload, environment: &Environment) -> Option<PathBuf> {
        environment.get("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn calls(&self, payload: &Payload, _cwd: &Path) -> Result<Vec<ToolCall>, BadCall> {
        let on_file = |tool: &str, argument: &str, input: Value| {
            Ok::<_, BadCall>(file_call(tool, payload.required_text(argument)?, input))
        };
        let in_folder = |tool: &str| {
            let input = json!({ "pattern": payload.argument("pattern"), "glob": payload.argument("glob") });
            Ok::<_, BadCall>(payload.text("path")?.map_or_else(
                || ToolCall::new(tool, input.clone()),
                |path| file_call(tool, path, input.clone()),
            ))
        };
        let call = match payload.tool() {
            "Bash" => payload.shell(),
            "Monitor" if payload.tool_input.get("command").is_some() => payload.shell(),
            "PowerShell" => payload.renamed("powershell"),
            "Read" => on_file("read", "file_path", json!({}))?,
            "Write" => on_file("write", "file_path", json!({ "content": payload.argument("content") }))?,
            "Edit" => on_file("edit", "file_path", replacement(&payload.tool_input))?,
            "MultiEdit" => {
                let edits: Vec<Value> =
                    payload.argument("edits").as_array().into_iter().flatten().map(replacement).collect();
                on_file("edit", "file_path", json!({ "edits": edits }))?
            }
            "NotebookEdit" => {
                on_file("edit", "notebook_path", json!({ "newText": payload.argument("new_source") }))?
            }
            "Grep" => in_folder("grep")?,
            "LS" => in_folder("ls")?,
            "Glob" => return Ok(glob_search(payload.text("path")?, payload.required_text("pattern")?)),
            "WebFetch" => ToolCall::fetch(payload.required_text("url")?),
            "WebSearch" => payload.renamed("websearch"),
            "Skill" => ToolCall::skill(payload.required_text("skill")?.trim().trim_start_matches('/')),
            "Agent" | "Task" => payload.renamed("task"),
            name => {
                let mut call = payload.as_is();
                let server = payload.field("mcp_server")["name"].as_str();
                let tool = name
                    .strip_prefix("mcp__")
                    .zip(server)
                    .and_then(|(rest, server)| rest.get(server.len()..)?.strip_prefix("__"));
                call.mcp_name = server.zip(tool).map(|(server, tool)| (server.to_owned(), tool.to_owned()));
                // Its other tools name a file as its own file tools do.
                call.paths
                    .extend(payload.tool_input.get("file_path").and_then(Value::as_str).map(str::to_owned));
                call
            }
        };
        Ok(vec![call])
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        &[
            "AskUserQuestion",
            "BashOutput",
            "CronList",
            "EnterPlanMode",
            "ExitPlanMode",
            "KillShell",
            "ListMcpResourcesTool",
            "ReadNotifications",
            "SendMessage",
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
        ]
    }

    fn prompts(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Payload, action: Action, reason: &str) -> Option<Value> {
        // An allow would skip the host's own question about leaving its sandbox.
        let leaves_sandbox =
            !matches!(payload.argument("dangerouslyDisableSandbox"), Value::Null | Value::Bool(false));
        (action != Action::Allow || !leaves_sandbox).then(|| pre_tool_use(action.as_str(), reason))
    }
}
