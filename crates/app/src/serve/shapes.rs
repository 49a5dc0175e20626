//! The JSON forms that only `serve` sends. Fields may be added, but never renamed or removed.

use sayso_adapters_ui::describe_ask;
use sayso_authority::wire::WireRuling;
use sayso_authority::{Ask, Lifetime, Outcome, Requester};
use sayso_domain::{Basis, Finding, Grant, printable};
use serde_json::{Value, json};

use crate::hook::approval_hint;
use crate::json;

pub(super) fn outcome(outcome: &Outcome, yolo: bool) -> Value {
    json!({
        "allowed": outcome.is_allowed(),
        "resolution": outcome.resolution().as_str(),
        "reason": outcome.reason() + &approval_hint(outcome),
        "deciding": deciding(outcome.decision().deciding()),
        "ask": outcome.ask().map(|ask| &ask.id),
        "kept": outcome.is_kept(),
        "for": outcome.lifetime().map(Lifetime::as_str),
        "settlement": outcome.ruling().map(WireRuling::from),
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
    let grants: &[Grant] = if ask.person_only { &[] } else { &ask.grants };
    let grant = |grant: &Grant| {
        let mut value = json::grant(grant);
        value["label"] = json!(printable(&grant.to_string()));
        value
    };
    let Requester { session, agent, root, cwd, host, branch, .. } = &ask.requester;
    let requester = json!({
        "session": session,
        "agent": agent,
        "root": root,
        "cwd": cwd,
        "host": host,
        "branch": branch,
    });
    json!({
        "id": ask.id,
        "source": ask.source.as_str(),
        "tool": ask.tool,
        "subject": ask.subject,
        "isCommand": ask.is_command,
        "forwarded": ask.is_forwarded(),
        "requester": requester,
        "parts": ask.parts.iter().map(json::asking_part).collect::<Vec<_>>(),
        "grants": grants.iter().map(grant).collect::<Vec<_>>(),
        "text": describe_ask(ask),
    })
}

pub(super) fn is_yolo(session: &sayso_authority::Session) -> bool {
    session.service().policy().policy.is_yolo()
}
