//! The agent's tools, under its own names, each behind the gate.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use rig_agent::tool::{DynamicTool, ToolOutput};
use rmcp::model::CallToolRequestParams;
use rmcp::{Peer, RoleClient};
use sayso::ToolCall;
use serde_json::{Value, json};

use crate::gate::Gate;
use crate::glossary;

/// What the model was told of each call, in order.
pub type Transcript = Arc<Mutex<Vec<String>>>;

/// Each tool's name, description and arguments.
const OWN_TOOLS: [(&str, &str, &[&str]); 4] = [
    ("open_file", "Gives a file's text", &["file"]),
    ("save_file", "Replaces a file's text", &["file", "text"]),
    ("find_text", "Names the files below a folder that hold a text", &["folder", "text"]),
    ("run", "Runs a program with its arguments", &["argv"]),
];

#[derive(Clone)]
pub struct Toolbox {
    pub gate: Gate,
    pub glossary: Peer<RoleClient>,
    pub transcript: Transcript,
}

impl Toolbox {
    /// The agent's own tools, and then those of the MCP server.
    pub async fn tools(&self) -> Result<Vec<DynamicTool>> {
        let mut tools = Vec::new();
        for (name, description, arguments) in OWN_TOOLS {
            let schema = json!({ "type": "object", "required": arguments });
            tools.push(self.offer(name, description, schema, ToolCall::new(name, Value::Null))?);
        }
        for tool in self.glossary.list_all_tools().await? {
            let only_reads = tool.annotations.as_ref().and_then(|hints| hints.read_only_hint) == Some(true);
            let call =
                ToolCall::mcp(glossary::NAME, &*tool.name, Value::Null).with_read_only_hint(only_reads);
            let description = tool.description.as_deref().unwrap_or_default();
            tools.push(self.offer(&tool.name, description, tool.schema_as_json_value(), call)?);
        }
        Ok(tools)
    }

    /// A tool whose calls are `blank` with the model's arguments filled in.
    fn offer(&self, name: &str, description: &str, schema: Value, blank: ToolCall) -> Result<DynamicTool> {
        let toolbox = self.clone();
        Ok(DynamicTool::new(name.try_into()?, description, schema, move |arguments| {
            let (toolbox, mut call) = (toolbox.clone(), blank.clone());
            call.input = arguments;
            Box::pin(async move {
                let (doer, done) = (toolbox.clone(), call.clone());
                let said = toolbox
                    .gate
                    .run(call.clone(), async move |command| doer.perform(done, command).await)
                    .await;
                println!("{}: {} {}\n    {}", toolbox.gate.session.id(), call.tool, call.input, said.trim());
                toolbox.transcript.lock().unwrap().push(said.clone());
                Ok(ToolOutput::text(said))
            })
        }))
    }

    async fn perform(&self, call: ToolCall, command: Option<Command>) -> Result<String> {
        let text = |name: &str| call.text(name).with_context(|| format!("`{name}` is missing"));
        match (call.tool.as_str(), &call.mcp_name) {
            (_, Some((_, tool))) => {
                let arguments = call.input.as_object().cloned().unwrap_or_default();
                let request = CallToolRequestParams::new(tool.clone()).with_arguments(arguments);
                let content = self.glossary.call_tool(request).await?.content;
                Ok(content.iter().filter_map(|part| Some(part.as_text()?.text.as_str())).collect())
            }
            ("open_file", _) => Ok(std::fs::read_to_string(text("file")?)?),
            ("save_file", _) => {
                Ok(std::fs::write(text("file")?, text("text")?).map(|()| "Saved.".to_owned())?)
            }
            ("find_text", _) => files_holding(Path::new(text("folder")?), text("text")?),
            _ => {
                let output =
                    tokio::process::Command::from(command.context("there is no command")?).output().await?;
                ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                Ok(String::from_utf8_lossy(&output.stdout).into_owned())
            }
        }
    }
}

fn files_holding(path: &Path, text: &str) -> Result<String> {
    if path.symlink_metadata()?.is_dir() {
        return path.read_dir()?.map(|entry| files_holding(&entry?.path(), text)).collect();
    }
    let holds =
        !path.is_symlink() && std::fs::read_to_string(path).is_ok_and(|content| content.contains(text));
    Ok(if holds { format!("{}\n", path.display()) } else { String::new() })
}
