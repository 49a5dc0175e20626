//! The tools of a host whose plugin talks to `sayso serve`, and sends each call as the host made it.

use sayso_authority::HostFlow;
use sayso_domain::ToolCall;

use super::hook::{BadCall, Payload};

pub(crate) trait ServedTools: Sync {
    /// The tool call on the common surfaces, given the names of the host's MCP servers.
    fn calls(&self, payload: &Payload, mcp_servers: &[String]) -> Result<Vec<ToolCall>, BadCall>;

    /// The host's tools that touch nothing but its own state.
    fn bookkeeping(&self) -> &'static [&'static str];

    /// The host's own permissions take what sayso has no rule for. They never carry an ask of ours.
    fn flow(&self) -> HostFlow {
        let mut flow = HostFlow::default();
        flow.bookkeeping.extend(self.bookkeeping().iter().map(ToString::to_string));
        flow
    }
}
