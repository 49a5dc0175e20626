//! The JSON forms that the command line prints. Fields may be added, but never renamed or removed.

use sayso_adapters_fs::KeptAsk;
use sayso_authority::wire::WireGrant;
use sayso_authority::{Ask, AskingPart, Preview};
use sayso_domain::{Basis, Decision, Diagnostic, Finding, Grant, Rule, Severity};
use serde_json::{Value, json};

pub(crate) fn decision(decision: &Decision) -> Value {
    let findings: Vec<Value> = decision.findings().iter().map(finding).collect();
    let mut value =
        json!({ "decision": decision.action().as_str(), "reason": decision.summary(), "findings": findings });
    if decision.confinement().is_some() {
        value["confined"] = json!(true);
    }
    if let Some(error) = decision.error() {
        value["error"] = json!(error);
    }
    value
}

pub(crate) fn finding(finding: &Finding) -> Value {
    let basis = match &finding.basis {
        Basis::Rule(_) => "rule",
        Basis::Grant(_) => "grant",
        Basis::Infrastructure => "infrastructure",
        Basis::Guard => "guard",
        Basis::Refusal => "refusal",
        Basis::Confined => "confined",
        _ => "exempt",
    };
    json!({
        "decision": finding.action.as_str(),
        "surface": finding.surface,
        "subject": finding.access.subject(),
        "span": finding.access.span.map(|span| [span.start, span.end]),
        "basis": basis,
        "rule": finding.rule().map(rule),
        "grant": if let Basis::Grant(lifted) = &finding.basis { grant(lifted) } else { Value::Null },
        "explanation": finding.explanation(),
    })
}

pub(super) fn rule(rule: &Rule) -> Value {
    json!({
        "surface": rule.surface,
        "pattern": rule.pattern,
        "action": rule.action.as_str(),
        "reason": rule.reason,
        "origin": rule.origin.as_str(),
        "file": rule.source.as_ref().map(|source| &*source.file),
        "line": rule.source.as_ref().map(|source| source.line),
    })
}

pub(crate) fn asking_part(part: &AskingPart) -> Value {
    json!({
        "surface": part.surface,
        "subject": part.subject,
        "span": part.span.map(|span| [span.start, span.end]),
        "pattern": part.pattern,
        "reason": part.reason,
        "explanation": part.explanation,
    })
}

pub(crate) fn grant(grant: &Grant) -> Value {
    json!(WireGrant::from(grant))
}

pub(crate) fn diagnostics(diagnostics: &[Diagnostic]) -> Value {
    let one = |diagnostic: &Diagnostic| {
        json!({
            "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
            "message": diagnostic.message,
            "fix": diagnostic.fix,
            "file": diagnostic.source.as_ref().map(|source| &*source.file),
            "line": diagnostic.source.as_ref().map(|source| source.line),
        })
    };
    diagnostics.iter().map(one).collect()
}

/// A line of `inbox --json` or `approve --list --json`.
pub(crate) fn kept_ask(kept: &KeptAsk) -> Value {
    let shown = kept.shown();
    let mut line = ask(&shown);
    line["kept"] = json!(true);
    line["times"] = json!(kept.times);
    line["createdAt"] = json!(u64::try_from(shown.created_at.as_millis()).ok());
    line["leftToHost"] = json!(kept.was_shown_by_host());
    line
}

/// A line of `inbox --json`.
pub(crate) fn ask(ask: &Ask) -> Value {
    json!({
        "id": ask.id,
        "session": ask.requester.session,
        "agent": ask.requester.agent,
        "host": ask.requester.host,
        "branch": ask.requester.branch,
        "root": ask.requester.root,
        "cwd": ask.requester.cwd,
        "tool": ask.tool,
        "subject": ask.subject,
        "parts": ask.parts.iter().map(asking_part).collect::<Vec<_>>(),
        "grants": ask.grants.iter().map(grant).collect::<Vec<_>>(),
        "personOnly": ask.person_only,
        "preview": match &ask.preview {
            Some(Preview::Change { before, after }) => json!({ "before": before, "after": after }),
            Some(Preview::Text(text)) => json!({ "text": text }),
            _ => Value::Null,
        },
        "notes": ask.notes,
    })
}
