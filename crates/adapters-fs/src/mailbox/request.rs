//! A request file: the fields of pi-permission-system, old and new, and ours under `sayso`.

use std::sync::Arc;
use std::time::Duration;

use sayso_authority::{Ask, AskSource, AskingPart, Preview};
use sayso_domain::{Grant, Span, surface};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::access::{WireAccess, name_of, named};
use crate::grants::WireGrant;
use crate::system::millis;

const SOURCES: [(&str, AskSource); 3] = [
    ("tool_call", AskSource::ToolCall),
    ("skill_input", AskSource::SkillInput),
    ("skill_read", AskSource::SkillRead),
];
const NO_AGENT: &str = "unknown";

pub(crate) fn source_name(source: AskSource) -> &'static str {
    name_of(&SOURCES, &source)
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ours {
    version: u32,
    root: String,
    cwd: String,
    forwarded_by: Vec<String>,
    tool: String,
    subject: String,
    is_command: bool,
    person_only: bool,
    parts: Vec<WirePart>,
    accesses: Vec<WireAccess>,
    grants: Vec<WireGrant>,
    preview: Option<WirePreview>,
    notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct WirePart {
    access: usize,
    surface: String,
    subject: String,
    span: Option<[usize; 2]>,
    pattern: Option<String>,
    explanation: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WirePreview {
    Change { before: String, after: String },
    Text { text: String },
}

pub(super) fn encode(address: &str, ask: &Ask) -> Value {
    let part = |part: &AskingPart| WirePart {
        access: part.access,
        surface: part.surface.clone(),
        subject: part.subject.clone(),
        span: part.span.map(|span| [span.start, span.end]),
        pattern: part.pattern.clone(),
        explanation: part.explanation.clone(),
    };
    let ours = Ours {
        version: 1,
        root: ask.requester.root.clone(),
        cwd: ask.requester.cwd.clone(),
        forwarded_by: ask.forwarded_by.clone(),
        tool: ask.tool.clone(),
        subject: ask.subject.clone(),
        is_command: ask.is_command,
        person_only: ask.person_only,
        parts: ask.parts.iter().map(part).collect(),
        accesses: ask.accesses.iter().map(|access| WireAccess::from(&**access)).collect(),
        grants: ask.grants.iter().map(WireGrant::from).collect(),
        preview: match ask.preview.clone() {
            Some(Preview::Change { before, after }) => Some(WirePreview::Change { before, after }),
            Some(Preview::Text(text)) => Some(WirePreview::Text { text }),
            _ => None,
        },
        notes: ask.notes.clone(),
    };
    let first = ask.parts.first();
    // `surface` and `value` stay null: an old parent would settle the whole call by that one pair.
    let mut request = json!({
        "id": ask.id,
        "createdAt": millis(ask.created_at),
        "requesterSessionId": ask.requester.session,
        "targetSessionId": address,
        "requesterAgentName": ask.requester.agent.as_deref().unwrap_or(NO_AGENT),
        "message": sayso_domain::printable(&format!("{}: {} ({})", ask.tool, ask.subject, ask.summary())),
        "source": source_name(ask.source),
        "surface": null,
        "value": null,
        "payload": {
            "kind": if ask.is_command { "bash" } else { "tool" },
            "request": {
                "requester": { "agentName": ask.requester.agent, "forwarded": true, "sessionId": ask.requester.session },
                "surface": first.map_or(&ask.tool, |part| &part.surface),
                "toolName": ask.tool,
                "value": ask.subject,
                "matchedPattern": first.and_then(|part| part.pattern.as_ref()),
                "invokedToolName": null, "matchedSpelling": null, "commandContext": null, "executedUnit": null, "decidingPath": null,
            },
            "evidence": [],
            "annotations": [],
        },
        "sayso": ours,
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

/// The ask, and whether its sender holds a lock on the file while it waits.
pub(super) fn decode(bytes: &[u8], address: &str, id: &str) -> Result<(Ask, bool), String> {
    let mut request: Value =
        serde_json::from_slice(bytes).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let ours = request.get_mut("sayso").map(Value::take);
    let text = |pointer: &str| request.pointer(pointer).and_then(Value::as_str);
    if text("/id") != Some(id) {
        return Err("its id is not the name of its file".to_owned());
    }
    if text("/targetSessionId") != Some(address) {
        return Err("it is addressed to another session".to_owned());
    }
    let mut ask = Ask::default();
    ask.id = id.to_owned();
    ask.created_at = Duration::from_millis(request.get("createdAt").and_then(Value::as_u64).unwrap_or(0));
    ask.source = text("/source").and_then(|name| named(&SOURCES, name)).unwrap_or_default();
    ask.requester.session = text("/requesterSessionId").ok_or("it names no requester")?.to_owned();
    ask.requester.agent = text("/requesterAgentName").filter(|name| *name != NO_AGENT).map(str::to_owned);
    let is_locked = ours.is_some();
    match ours.and_then(|ours| serde_json::from_value::<Ours>(ours).ok()).filter(|ours| ours.version == 1) {
        Some(ours) => fill(&mut ask, ours),
        None => fill_from_reference(&mut ask, &request)?,
    }
    if ask.forwarded_by.is_empty() {
        ask.forwarded_by.push(ask.requester.session.clone());
    }
    Ok((ask, is_locked))
}

fn fill(ask: &mut Ask, ours: Ours) {
    let part = |wire: WirePart| {
        let mut part = AskingPart::default();
        part.span = wire
            .span
            .map(|[start, end]| Span { start, end })
            .filter(|span| ours.subject.get(span.start..span.end).is_some());
        (part.access, part.surface, part.subject, part.pattern, part.explanation) =
            (wire.access, wire.surface, wire.subject, wire.pattern, wire.explanation);
        part
    };
    ask.parts = ours.parts.into_iter().map(part).collect();
    // Without all of its accesses an ask cannot be judged, and goes to a person.
    ask.accesses = ours
        .accesses
        .into_iter()
        .map(|wire| wire.access().map(Arc::new))
        .collect::<Option<_>>()
        .unwrap_or_default();
    ask.grants = ours.grants.into_iter().map(Grant::from).collect();
    ask.preview = ours.preview.map(|preview| match preview {
        WirePreview::Change { before, after } => Preview::Change { before, after },
        WirePreview::Text { text } => Preview::Text(text),
    });
    (ask.requester.root, ask.requester.cwd, ask.forwarded_by) = (ours.root, ours.cwd, ours.forwarded_by);
    (ask.tool, ask.subject, ask.is_command, ask.person_only, ask.notes) =
        (ours.tool, ours.subject, ours.is_command, ours.person_only, ours.notes);
}

/// Their requests do not say what a command would do, so these carry no accesses and go to a person.
fn fill_from_reference(ask: &mut Ask, request: &Value) -> Result<(), String> {
    let text = |pointers: &[&str]| {
        pointers.iter().find_map(|pointer| request.pointer(pointer)?.as_str()).map(str::to_owned)
    };
    ask.subject = text(&["/value", "/payload/request/value", "/message"])
        .ok_or("it says nothing that could be shown")?;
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
    Ok(())
}
