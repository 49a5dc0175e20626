//! All that this agent does to be gated.

use std::process::Command;

use anyhow::Result;
use sayso::{CallEnd, Preset, Sandbox, Session, SessionBuilder, ToolCall, ToolKind};

/// The user's policy over the standard preset, and what each of the agent's own tools is.
pub fn builder() -> SessionBuilder {
    SessionBuilder::new(".")
        .preset(Preset::Standard)
        .discover()
        .tool("open_file", ToolKind::read("file"))
        .tool("save_file", ToolKind::write("file", "text"))
        .tool("find_text", ToolKind::search("folder"))
        .tool("run", ToolKind::shell("argv"))
}

#[derive(Clone)]
pub struct Gate {
    pub session: Session,
    pub sandbox: Sandbox,
}

impl Gate {
    /// What the model is told of `call`. If that is a command, `tool` gets it ready to run, and perhaps confined.
    pub async fn run(
        &self,
        call: ToolCall,
        tool: impl AsyncFnOnce(Option<Command>) -> Result<String>,
    ) -> String {
        let gated = self.sandbox.gate(&call).await;
        if !gated.outcome().is_allowed() {
            return gated.outcome().reason();
        }
        let (said, end) = match tool(gated.command()).await {
            Ok(output) => (output, CallEnd::Ran),
            Err(error) => {
                (format!("{error}{}", gated.explain(&error.to_string()).unwrap_or_default()), CallEnd::Failed)
            }
        };
        said + &self.session.call_ended(&[call], end).await.unwrap_or_default()
    }
}
