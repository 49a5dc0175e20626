//! A response file: the fields of pi-permission-system, and the wire form of the ruling under `sayso`.

use sayso_authority::wire::WireRuling;
use sayso_authority::{Decider, Lifetime, Remember, Ruling};
use sayso_domain::Grant;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::system::{millis, now};

#[derive(Debug, thiserror::Error)]
pub(super) enum BadResponse {
    #[error("its response is not valid JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("its response is malformed")]
    Malformed,
}

pub(crate) fn state_name(ruling: &Ruling) -> &'static str {
    match ruling {
        Ruling::Allow { remember: Some(_), .. } => "approved_for_session",
        Ruling::Allow { .. } => "approved",
        _ if denial_reason(ruling).is_some() => "denied_with_reason",
        _ => "denied",
    }
}

pub(crate) fn denial_reason(ruling: &Ruling) -> Option<&str> {
    match ruling {
        Ruling::Deny { reason, .. } => reason.as_deref(),
        Ruling::Unavailable(cause) => Some(cause),
        Ruling::TimedOut => Some("nobody answered in time"),
        _ => None,
    }
}

pub(super) fn encode(address: &str, ruling: &Ruling) -> Value {
    let decided_by = match ruling {
        Ruling::Allow { by, .. } | Ruling::Deny { by, .. } => match by {
            Decider::Link(name) => json!({ "kind": "authorizer", "name": name }),
            Decider::Person => json!({ "kind": "user" }),
            Decider::Grant => json!({ "kind": "session_approval" }),
            Decider::Yolo => json!({ "kind": "yolo" }),
            _ => json!({ "kind": "rule" }),
        },
        Ruling::TimedOut => json!({ "kind": "unanswered" }),
        _ => json!({ "kind": "unavailable", "reason": denial_reason(ruling) }),
    };
    let mut response = json!({
        "approved": matches!(ruling, Ruling::Allow { .. }),
        "state": state_name(ruling),
        "responderSessionId": address,
        "respondedAt": millis(now()),
        "decidedBy": decided_by,
        "sayso": WireRuling::from(ruling),
    });
    if let Some(reason) = denial_reason(ruling) {
        response["denialReason"] = json!(reason);
    }
    response
}

/// `offered` are the grants that the ask suggested, which a response of theirs accepts as they are.
pub(super) fn decode(bytes: &[u8], offered: &[Grant]) -> Result<Ruling, BadResponse> {
    let response: Value = serde_json::from_slice(bytes)?;
    match WireRuling::deserialize(&response["sayso"]).map(Ruling::from) {
        Ok(ruling) => Ok(ruling),
        Err(_) => ruling_without_evidence(&response, offered),
    }
}

/// Reads a response of pi-permission-system.
fn ruling_without_evidence(response: &Value, offered: &[Grant]) -> Result<Ruling, BadResponse> {
    let text = |pointer: &str| response.pointer(pointer).and_then(Value::as_str);
    let kind = text("/decidedBy/kind").unwrap_or("user");
    let reason = text("/denialReason").map(str::to_owned);
    let by = match (text("/decidedBy/name"), kind) {
        (Some(name), _) => Decider::Link(name.to_owned()),
        (None, "user") => Decider::Person,
        (None, "session_approval") => Decider::Grant,
        (None, "yolo") => Decider::Yolo,
        (None, _) => Decider::Policy,
    };
    match (response["approved"].as_bool(), text("/state")) {
        (Some(true), Some("approved" | "approved_for_serving_session")) => Ok(Ruling::allow_by(by, None)),
        (Some(true), Some("approved_for_session")) => {
            Ok(Ruling::allow_by(by, Some(Remember::new(Lifetime::Session, offered.to_vec()))))
        }
        (Some(false), _) => Ok(match kind {
            "unanswered" => Ruling::TimedOut,
            "unavailable" | "gate_error" => Ruling::Unavailable(reason.unwrap_or_default()),
            _ => Ruling::deny_by(by, reason),
        }),
        _ => Err(BadResponse::Malformed),
    }
}
