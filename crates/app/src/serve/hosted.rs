//! `host/gate` and `host/ended`: a call in a host's own words, which may be left to that host's own permissions.

use futures::FutureExt;
use sayso_authority::{HostFlow, Outcome};
use sayso_domain::ToolCall;
use serde::Deserialize;
use serde_json::{Value, json};

use super::confine::Offer;
use super::message::{Code, Failure, Reply};
use super::sessions::Served;
use super::shapes;
use crate::confinement::wrapping;
use crate::hosts::ServedTools;
use crate::hosts::hook::Payload;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HostCall {
    tool: String,
    #[serde(default)]
    input: Value,
    call_id: Option<String>,
    #[serde(default)]
    mcp_servers: Vec<String>,
}

fn tools(served: &Served) -> Result<&'static dyn ServedTools, Failure> {
    let unknown =
        || Failure::new(Code::InvalidParams, "the session's `host` is not one whose tools are known");
    served.host_tools.ok_or_else(unknown)
}

/// The host's call on the common surfaces.
pub(super) fn calls(served: &Served, sent: HostCall) -> Result<Vec<ToolCall>, Failure> {
    let payload = Payload { tool_name: Some(sent.tool), tool_input: sent.input, ..Payload::default() };
    let calls = tools(served)?.calls(&payload, &sent.mcp_servers);
    let mut calls = calls.map_err(|why| Failure::new(Code::InvalidParams, why))?;
    for call in &mut calls {
        call.id.clone_from(&sent.call_id);
        call.host_name.clone_from(&payload.tool_name);
    }
    Ok(calls)
}

pub(super) fn gate(served: &Served, sent: HostCall, offer: Offer) -> Result<Reply, Failure> {
    let flow = HostFlow { bookkeeping: tools(served)?.bookkeeping(), ..HostFlow::default() };
    let mut calls = calls(served, sent)?;
    let session = served.session.clone();
    let sandbox = served.sandbox.for_call(offer, &session);
    if let (Some(sandbox), [call]) = (&sandbox, calls.as_mut_slice()) {
        (_, *call) = sandbox.offered(call);
    }
    let result = async move {
        let gating = session.gate_in_host(&calls, &flow).await;
        let outcome = gating.outcome();
        let mut reply =
            outcome.map_or(Value::Null, |outcome| shapes::outcome(outcome, shapes::is_yolo(&session)));
        let needs = gating.decision().confinement().filter(|_| outcome.is_none_or(Outcome::is_allowed));
        if let (Some(sandbox), Some(needs), [call]) = (sandbox, needs, calls.as_slice()) {
            let launcher = sandbox.launcher(&session.service().policy(), needs);
            let command = wrapping::by_restart(call.text("command").unwrap_or_default(), &launcher);
            reply["confinement"] = json!({ "command": command });
        }
        reply
    };
    Ok(Reply::Later { session: served.session.id().to_owned(), result: result.boxed_local() })
}
