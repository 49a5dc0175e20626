//! An MCP server on standard input and output, and the client that starts it.

use anyhow::Result;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::service::RunningService;
use rmcp::transport::{TokioChildProcess, stdio};
use rmcp::{RoleClient, ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router};

/// The name by which rules know the server.
pub const NAME: &str = "glossary";

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Word {
    word: String,
}

#[derive(Clone)]
struct Glossary;

#[tool_router]
impl Glossary {
    #[tool(description = "Says what a word means in this shop", annotations(read_only_hint = true))]
    fn define(&self, Parameters(Word { word }): Parameters<Word>) -> String {
        format!("A {word} is given in euros.")
    }
}

#[tool_handler]
impl ServerHandler for Glossary {}

pub async fn serve() -> Result<()> {
    Glossary.serve(stdio()).await?.waiting().await?;
    Ok(())
}

pub async fn connect() -> Result<RunningService<RoleClient, ()>> {
    let mut server = tokio::process::Command::new(std::env::current_exe()?);
    server.arg("--mcp-server");
    Ok(().serve(TokioChildProcess::new(server)?).await?)
}
