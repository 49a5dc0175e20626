//! `host/gate`: a call in a host's own words, which may be left to that host's own permissions.

use futures::FutureExt;
use serde::Deserialize;
use serde_json::Value;

use super::message::{Code, Failure};
use super::methods::{Reply, is_yolo};
use super::sessions::Served;
use super::shapes;
use crate::hosts::hook::Payload;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HostCall {
    tool: String,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    mcp_servers: Vec<String>,
}

pub(super) fn gate(served: &Served, call: HostCall) -> Result<Reply, Failure> {
    let unknown =
        || Failure::new(Code::InvalidParams, "the session's `host` is not one whose tools are known");
    let tools = served.host_tools.ok_or_else(unknown)?;
    let payload = Payload { tool_name: Some(call.tool), tool_input: call.input, ..Payload::default() };
    let mut calls =
        tools.calls(&payload, &call.mcp_servers).map_err(|why| Failure::new(Code::InvalidParams, why))?;
    for call in &mut calls {
        call.host_name.clone_from(&payload.tool_name);
    }
    let session = served.session.clone();
    let result = async move {
        let outcome = session.gate_handler().tool_calls_unless(&calls, &|_, _| false).await;
        outcome.map_or(Value::Null, |outcome| shapes::outcome(&outcome, is_yolo(&session)))
    };
    Ok(Reply::Later { session: served.session.id().to_owned(), result: result.boxed_local() })
}
