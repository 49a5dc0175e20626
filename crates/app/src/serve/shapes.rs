//! The JSON forms that only `serve` sends. Fields may be added, but never renamed or removed.

use sayso_adapters_ui::describe_ask;
use sayso_authority::{Ask, AskSource, AskingPart, Outcome, Requester};
use sayso_domain::{Basis, Finding, Grant, printable};
use serde_json::{Value, json};

use crate::cli::json;

pub(super) fn outcome(outcome: &Outcome, yolo: bool) -> Value {
    json!({
        "allowed": outcome.is_allowed(),
        "resolution": outcome.resolution().as_str(),
        "reason": outcome.reason(),
        "deciding": deciding(outcome.decision().deciding()),
        "ask": outcome.ask().map(|ask| &ask.id),
        "yolo": yolo,
    })
}

/// The most telling of findings that agree.
pub(super) fn deciding<'a>(findings: impl Iterator<Item = &'a Finding>) -> Value {
    let rank = |finding: &&Finding| match finding.basis {
        Basis::Grant(_) => 0,
        Basis::Exempt => 2,
        _ => 1,
    };
    findings.min_by_key(rank).map_or(Value::Null, json::finding)
}

pub(super) fn ask(ask: &Ask) -> Value {
    let part = |AskingPart { surface, subject, pattern, explanation, .. }: &AskingPart| json!({ "surface": surface, "subject": subject, "pattern": pattern, "explanation": explanation });
    let grant = |grant: &Grant| {
        let mut value = json::grant(grant);
        value["label"] = json!(printable(&grant.to_string()));
        value
    };
    let source = match ask.source {
        AskSource::SkillInput => "skill_input",
        AskSource::SkillRead => "skill_read",
        _ => "tool_call",
    };
    let Requester { session, agent, root, cwd, .. } = &ask.requester;
    json!({
        "id": ask.id,
        "source": source,
        "tool": ask.tool,
        "subject": ask.subject,
        "isCommand": ask.is_command,
        "forwarded": ask.is_forwarded(),
        "requester": { "session": session, "agent": agent, "root": root, "cwd": cwd },
        "parts": ask.parts.iter().map(part).collect::<Vec<_>>(),
        "grants": ask.grants.iter().filter(|_| !ask.person_only).map(grant).collect::<Vec<_>>(),
        "text": describe_ask(ask),
    })
}
