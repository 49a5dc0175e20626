//! A verdict in Copilot CLI's words.

use sayso_domain::{Action, printable};
use serde_json::{Value, json};

use super::deny_flags;
use crate::hosts::hook::Payload;

/// What may be said of a call. An allow overrides Copilot's own deny rules, and so does an approved ask.
pub(super) fn verdict(payload: &Payload, action: Action, reason: &str) -> Option<(Action, String)> {
    let overridden = match action {
        Action::Allow => return None,
        Action::Ask => deny_flags::covering(payload),
        Action::Deny => None,
    };
    Some(match overridden {
        Some(flag) => {
            let flag = printable(&flag);
            (Action::Deny, format!("sayso: Blocked: an approval would override Copilot's own {flag}"))
        }
        None => (action, reason.to_owned()),
    })
}

pub(super) fn pre_tool_use(payload: &Payload, action: Action, reason: &str) -> Option<Value> {
    let (action, reason) = verdict(payload, action, reason)?;
    Some(json!({ "permissionDecision": action.as_str(), "permissionDecisionReason": reason }))
}
