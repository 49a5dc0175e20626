//! OpenCode's tools on the common surfaces.

use sayso_domain::ToolCall;
use serde_json::{Value, json};

use crate::hosts::ServedTools;
use crate::hosts::hook::calls::{
    file_call, glob_search, joined_mcp_calls, patch_calls, resource_read, tool_of, with_its_files,
};
use crate::hosts::hook::{BadCall, Payload};

pub(super) struct Tools;

impl ServedTools for Tools {
    fn calls(&self, payload: &Payload, mcp_servers: &[String]) -> Result<Vec<ToolCall>, BadCall> {
        let on_file = |tool: &str, input: Value| {
            payload.required_text("filePath").map(|path| file_call(tool, path, input))
        };
        let folder = |argument: &str| Ok(payload.text(argument)?.filter(|folder| !folder.is_empty()));
        let call = match payload.tool() {
            "bash" => match folder("workdir")? {
                Some(folder) => payload.shell().in_folder(folder),
                None => payload.shell(),
            },
            "read" => on_file("read", json!({}))?,
            "write" => on_file("write", json!({ "content": payload.argument("content") }))?,
            "edit" => {
                let input = json!({
                    "oldText": payload.argument("oldString"),
                    "newText": payload.argument("newString"),
                });
                payload.keeping(on_file("edit", input)?, &["replaceAll"])
            }
            "apply_patch" => return payload.at_least_one(patch_calls(payload.required_text("patchText")?)),
            "grep" => {
                let input =
                    json!({ "pattern": payload.argument("pattern"), "glob": payload.argument("include") });
                file_call("grep", folder("path")?.unwrap_or("."), input)
            }
            "glob" => {
                return Ok(glob_search(folder("path")?.or(Some(".")), payload.required_text("pattern")?));
            }
            "webfetch" => ToolCall::fetch(payload.required_text("url")?),
            "skill" => ToolCall::skill(payload.required_text("name")?),
            "task" => payload.subagent("subagent_type", "general"),
            "read_mcp_resource" => {
                return Ok(resource_read(payload.required_text("server")?, payload.required_text("uri")?));
            }
            _ if is_mcp_tool(payload, mcp_servers) => {
                return Ok(joined_mcp_calls(payload, '_', mcp_servers));
            }
            _ => return Ok(with_its_files(payload, &[("filePath", "read")])),
        };
        Ok(vec![call])
    }

    fn bookkeeping(&self) -> &'static [&'static str] {
        &[
            "invalid",
            "list_mcp_resource_templates",
            "list_mcp_resources",
            "plan_enter",
            "plan_exit",
            "question",
            "todowrite",
        ]
    }
}

/// A plugin's tool may have an underscore in its name too.
fn is_mcp_tool(payload: &Payload, servers: &[String]) -> bool {
    servers.iter().any(|server| tool_of(server, '_', payload.tool()).is_some())
}
