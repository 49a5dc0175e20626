//! The tools of a host whose plugin talks to `sayso serve`, and sends each call as the host made it.

use sayso_domain::ToolCall;

use super::hook::{BadCall, Payload};

pub(crate) trait ServedTools: Sync {
    /// The tool call on the common surfaces, given the names of the host's MCP servers.
    fn calls(&self, payload: &Payload, mcp_servers: &[String]) -> Result<Vec<ToolCall>, BadCall>;

    /// The host's tools that touch nothing but its own state.
    fn bookkeeping(&self) -> &'static [&'static str];
}
