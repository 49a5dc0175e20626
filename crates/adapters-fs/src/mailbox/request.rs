//! A request file: the fields of pi-permission-system, old and new, and the ask's wire form under `sayso`.

use std::time::Duration;

use sayso_authority::wire::WireAsk;
use sayso_authority::{Ask, AskSource, AskingPart};
use sayso_domain::{Grant, surface};
use serde_json::{Value, json};

use crate::system::millis;

const NO_AGENT: &str = "unknown";

pub(super) struct Request {
    pub ask: Ask,
    /// Ours do for as long as they wait.
    pub sender_holds_lock: bool,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum BadRequest {
    #[error("it is not valid JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("its id is not the name of its file")]
    Misnamed,
    #[error("it is addressed to another session")]
    Misaddressed,
    #[error("it names no requester")]
    NoRequester,
    #[error("it says nothing that could be shown")]
    NoSubject,
}

pub(super) fn encode(address: &str, ask: &Ask) -> Value {
    let requester =
        json!({ "agentName": ask.requester.agent, "forwarded": true, "sessionId": ask.requester.session });
    let first = ask.parts.first();
    // `surface` and `value` stay null: an old parent would settle the whole call by that one pair.
    let mut request = json!({
        "id": ask.id,
        "createdAt": millis(ask.created_at),
        "requesterSessionId": ask.requester.session,
        "targetSessionId": address,
        "requesterAgentName": ask.requester.agent.as_deref().unwrap_or(NO_AGENT),
        "message": sayso_domain::printable(&format!("{}: {} ({})", ask.tool, ask.subject, ask.summary())),
        "source": ask.source.as_str(),
        "surface": null,
        "value": null,
        "payload": {
            "kind": if ask.is_command { "bash" } else { "tool" },
            "request": {
                "requester": requester,
                "surface": first.map_or(&ask.tool, |part| &part.surface),
                "toolName": ask.tool,
                "value": ask.subject,
                "matchedPattern": first.and_then(|part| part.pattern.as_ref()),
                "invokedToolName": null,
                "matchedSpelling": null,
                "commandContext": null,
                "executedUnit": null,
                "decidingPath": null,
            },
            "evidence": [],
            "annotations": [],
        },
        "sayso": WireAsk::from(ask),
    });
    // Their grants have no exact form, and the old shape has one surface.
    if let Some(grant) = ask
        .grants
        .first()
        .filter(|first| ask.grants.iter().all(|grant| !grant.exact && grant.surface == first.surface))
    {
        let patterns: Vec<&String> = ask.grants.iter().map(|grant| &grant.pattern).collect();
        let grants: Vec<Value> =
            patterns.iter().map(|pattern| json!({ "surface": grant.surface, "pattern": pattern })).collect();
        request["sessionApproval"] =
            json!({ "surface": grant.surface, "patterns": patterns, "grants": grants });
    }
    request
}

pub(super) fn decode(bytes: &[u8], address: &str, id: &str) -> Result<Request, BadRequest> {
    let mut request: Value = serde_json::from_slice(bytes)?;
    let ours = request.get_mut("sayso").map(Value::take);
    let text = |name: &str| request[name].as_str();
    if text("id") != Some(id) {
        return Err(BadRequest::Misnamed);
    }
    if text("targetSessionId") != Some(address) {
        return Err(BadRequest::Misaddressed);
    }
    let session = text("requesterSessionId").ok_or(BadRequest::NoRequester)?;
    let sender_holds_lock = ours.is_some();
    let mut ask = match ours.map(serde_json::from_value::<WireAsk>) {
        Some(Ok(wire)) => wire.into(),
        _ => from_reference(&request)?,
    };
    // Every sender writes these beside `sayso`, and pi-permission-system writes them only there.
    ask.id = id.to_owned();
    ask.created_at = Duration::from_millis(request["createdAt"].as_u64().unwrap_or(0));
    ask.source = match text("source") {
        Some("skill_input") => AskSource::SkillInput,
        Some("skill_read") => AskSource::SkillRead,
        _ => AskSource::ToolCall,
    };
    ask.requester.session = session.to_owned();
    ask.requester.agent = text("requesterAgentName").filter(|name| *name != NO_AGENT).map(str::to_owned);
    if ask.forwarded_by.is_empty() {
        ask.forwarded_by.push(session.to_owned());
    }
    Ok(Request { ask, sender_holds_lock })
}

/// Their requests do not say what a command would do, so these carry no accesses and go to a person.
fn from_reference(request: &Value) -> Result<Ask, BadRequest> {
    let mut ask = Ask::default();
    let text = |pointers: &[&str]| {
        pointers.iter().find_map(|pointer| request.pointer(pointer)?.as_str()).map(str::to_owned)
    };
    ask.subject = text(&["/value", "/payload/request/value", "/message"]).ok_or(BadRequest::NoSubject)?;
    ask.tool = text(&["/payload/request/toolName", "/surface"]).unwrap_or_else(|| "tool".to_owned());
    ask.is_command = ask.tool == surface::BASH;
    ask.requester.cwd = text(&["/accessIntent/requesterCwd"]).unwrap_or_default();
    ask.requester.root.clone_from(&ask.requester.cwd);
    let mut part = AskingPart::default();
    part.surface =
        text(&["/accessIntent/surface", "/sessionApproval/surface", "/surface"]).unwrap_or_default();
    part.subject.clone_from(&ask.subject);
    part.explanation = text(&["/message"]).unwrap_or_else(|| "the subagent's own policy asks".to_owned());
    let list = |pointer: &str| request.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
    ask.grants = list("/sessionApproval/grants")
        .filter_map(|grant| Some(Grant::new(grant["surface"].as_str()?, grant["pattern"].as_str()?)))
        .collect();
    if ask.grants.is_empty() {
        ask.grants = list("/sessionApproval/patterns")
            .filter_map(Value::as_str)
            .map(|pattern| Grant::new(&part.surface, pattern))
            .collect();
    }
    ask.parts = vec![part];
    Ok(ask)
}
