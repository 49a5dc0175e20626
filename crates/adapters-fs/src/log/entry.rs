//! The name and fields under which each event is logged.

use sayso_authority::wire::WireRuling;
use sayso_authority::{Ask, CallEnd, Decider, Event, Lifetime, Outcome, Requester, Resolution, Ruling};
use sayso_domain::{Basis, Decision, Finding, Secrets, ToolCall, surface};
use serde_json::{Map, Value, json};

use super::{footprint, heredocs};
use crate::mailbox::state_name;

pub(super) const APPROVED: &str = "permission_request.approved";
pub(super) const DENIED: &str = "permission_request.denied";

/// Arguments that hold a file's content, which the log never keeps.
const CONTENT: [&str; 5] = ["content", "edits", "oldText", "newText", "patch"];

/// `None` for an event that is not logged.
pub(super) fn describe(event: &Event<'_>, width: usize) -> Option<(&'static str, Value)> {
    Some(match *event {
        Event::Waiting { call, ask, .. } => {
            ("permission_request.waiting", merged(call_fields(call, &ask.requester, width), ask_fields(ask)))
        }
        Event::Decided { call, requester, outcome, .. } => {
            let (name, resolution) = names(outcome);
            let details = outcome.ask().map_or_else(|| finding_fields(outcome.decision()), ask_fields);
            let details = merged(details, footprint::fields(outcome.decision()));
            let ending = json!({
                "resolution": resolution,
                "denialReason": if outcome.is_allowed() { None } else { outcome.detail() },
                "confined": outcome.decision().confinement().map(|_| true),
                "for": outcome.lifetime().map(Lifetime::as_str),
                "settlement": outcome.ruling().map(WireRuling::from),
            });
            (name, merged(merged(call_fields(call, requester, width), details), ending))
        }
        Event::LeftToHost { call, requester, silence, .. } => {
            let decision = &silence.decision;
            let why =
                json!({ "why": silence.reason.as_str(), "confined": decision.confinement().map(|_| true) });
            let details = merged(finding_fields(decision), merged(footprint::fields(decision), why));
            ("permission_request.left_to_host", merged(call_fields(call, requester, width), details))
        }
        Event::Withdrawn(ask) => (DENIED, merged(ask_fields(ask), json!({ "resolution": "withdrawn" }))),
        Event::Prompted(ask) if ask.is_forwarded() => {
            ("forwarded_permission.prompted", forwarded_fields(ask, None, None))
        }
        Event::Forwarded { ask, address, .. } => {
            ("forwarded_permission.request_created", forwarded_fields(ask, Some(address), None))
        }
        Event::Returned { ask, address, ruling, .. } => {
            let name = if *ruling == Ruling::TimedOut {
                "forwarded_permission.response_timed_out"
            } else {
                "forwarded_permission.response_received"
            };
            (name, forwarded_fields(ask, Some(address), Some(ruling)))
        }
        Event::Served { ask, ruling, .. } => {
            let name = match ruling {
                Ruling::Allow { by: Decider::Person, .. } => "forwarded_permission.approved",
                Ruling::Allow { .. } => "forwarded_permission.auto_approved",
                Ruling::Deny { by, .. } if *by != Decider::Person => "forwarded_permission.auto_denied",
                _ => "forwarded_permission.denied",
            };
            (name, forwarded_fields(ask, None, Some(ruling)))
        }
        Event::Ended { call, requester, end: CallEnd::Failed, .. } => {
            ("call.failed", call_fields(call, requester, width))
        }
        Event::SandboxRefused { call, requester, note, .. } => (
            "call.sandbox_refused",
            merged(call_fields(call, requester, width), json!({ "denialReason": note })),
        ),
        Event::PortPublished { port, .. } => ("sandbox.port_published", json!({ "port": port })),
        Event::Warning(message) => ("permission_forwarding.warning", json!({ "message": message })),
        _ => return None,
    })
}

fn names(outcome: &Outcome) -> (&'static str, &'static str) {
    let resolution = outcome.resolution();
    let [remembered, granted] = match outcome.lifetime() {
        Some(Lifetime::Project) => ["approved_for_project", "project_approved"],
        Some(Lifetime::Always) => ["approved_always", "always_approved"],
        _ => ["approved_for_session", "session_approved"],
    };
    match resolution {
        Resolution::Approved => (APPROVED, "approved"),
        Resolution::ApprovedWithGrant => (APPROVED, remembered),
        Resolution::Granted if outcome.ask().is_some() => (APPROVED, granted),
        Resolution::Denied => {
            (DENIED, if outcome.detail().is_some() { "denied_with_reason" } else { "denied" })
        }
        Resolution::TimedOut => (DENIED, "timed_out"),
        _ if outcome.ask().is_some() => {
            (if resolution.allows() { APPROVED } else { DENIED }, resolution.as_str())
        }
        Resolution::PolicyAllowed => ("permission_request.allowed", resolution.as_str()),
        Resolution::Infrastructure => ("permission_request.infrastructure_auto_allowed", resolution.as_str()),
        Resolution::Granted => ("permission_request.session_approved", granted),
        Resolution::AutoApproved => ("permission_request.auto_approved", resolution.as_str()),
        Resolution::PolicyDenied => ("permission_request.blocked", "policy_denied"),
        _ => ("permission_request.blocked", resolution.as_str()),
    }
}

/// The fields that are set, masked and capped.
pub(super) fn fit_to_keep(fields: Value, width: usize) -> Map<String, Value> {
    let Value::Object(mut fields) = fields else { return Map::new() };
    fields.retain(|name, field| {
        let has_changed = mask_and_cap(field, width);
        // A call is kept only if it can be replayed as it was made.
        let is_spoilt_call = name == "call" && (has_changed || field.to_string().contains(Secrets::MASK));
        !field.is_null() && !is_spoilt_call
    });
    fields
}

/// Masks every string in `value`, leaves out its heredocs' bodies, and caps its length. Says whether anything changed.
fn mask_and_cap(value: &mut Value, width: usize) -> bool {
    let mut masked = Secrets::default().mask_call(&ToolCall::new("", value.clone())).input;
    cap(&mut masked, width);
    std::mem::replace(value, masked) != *value
}

fn cap(value: &mut Value, width: usize) {
    match value {
        Value::String(text) => {
            if let Some(shorter) = heredocs::without_bodies(text) {
                *text = shorter;
            }
            if let Some((end, _)) = text.char_indices().nth(width) {
                text.replace_range(end.., "…");
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| cap(item, width)),
        Value::Object(fields) => fields.values_mut().for_each(|field| cap(field, width)),
        _ => {}
    }
}

pub(super) fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}

/// What a call is about, which a host repeats when it says how the call ended.
pub(super) fn subject_fields(call: &ToolCall) -> Value {
    let named = ["command", "path", "url"].into_iter().find_map(|argument| call.text(argument));
    json!([call.tool, named.map_or_else(|| without_content(call), Value::from)])
}

fn without_content(call: &ToolCall) -> Value {
    let arguments = call.input.as_object().into_iter().flatten();
    let kept = arguments.filter(|(name, _)| !CONTENT.contains(&name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn call_fields(call: &ToolCall, requester: &Requester, width: usize) -> Value {
    let input = without_content(call);
    let preview = (call.text("command").is_none() && call.text("path").is_none()).then(|| {
        let mut masked = input.clone();
        mask_and_cap(&mut masked, width);
        masked.to_string()
    });
    let is_small = input.to_string().len() <= width.saturating_mul(4);
    json!({
        "source": "tool_call",
        "agentName": requester.agent,
        "toolName": call.tool,
        "toolCallId": call.id,
        "command": call.text("command"),
        "path": call.text("path"),
        "target": call.text("url").or(call.text("tool")),
        "skillName": call.text("name").filter(|_| call.tool == surface::SKILL),
        "toolInputPreview": preview,
        "cwd": requester.cwd,
        "projectRoot": requester.root,
        "host": requester.host,
        "call": is_small.then(|| json!({ "tool": call.tool, "input": input })),
    })
}

fn ask_fields(ask: &Ask) -> Value {
    let part = ask.parts.first();
    json!({
        "requestId": ask.id,
        "source": ask.source.as_str(),
        "agentName": ask.requester.agent,
        "toolName": ask.tool,
        "projectRoot": ask.requester.root,
        "host": ask.requester.host,
        "surface": part.map(|part| &part.surface),
        "matchedPattern": part.and_then(|part| part.pattern.as_ref()),
        "message": ask.summary(),
    })
}

fn finding_fields(decision: &Decision) -> Value {
    let granted = decision.findings().iter().find_map(|finding| {
        if let Basis::Grant(grant) = &finding.basis { Some(&grant.pattern) } else { None }
    });
    let finding = decision.deciding().find(|finding| finding.basis != Basis::Exempt);
    let rule = finding.and_then(Finding::rule);
    json!({
        "surface": finding.map(|finding| &finding.surface),
        "matchedPattern": rule.map(|rule| &rule.pattern),
        "origin": if decision.used_yolo() { Some("yolo") } else { rule.map(|rule| rule.origin.as_str()) },
        "sessionApprovalPattern": granted,
        "message": decision.summary(),
        "error": decision.error(),
    })
}

fn forwarded_fields(ask: &Ask, address: Option<&str>, ruling: Option<&Ruling>) -> Value {
    json!({
        "requestId": ask.id,
        "targetSessionId": address,
        "requesterSessionId": ask.requester.session,
        "requesterAgentName": ask.requester.agent,
        "approved": ruling.map(|ruling| matches!(ruling, Ruling::Allow { .. })),
        "state": ruling.map(state_name),
        "denialReason": ruling.and_then(crate::mailbox::denial_reason),
        "settlement": ruling.map(WireRuling::from),
    })
}
