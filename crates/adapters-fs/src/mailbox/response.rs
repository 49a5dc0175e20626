//! A response file: the fields of pi-permission-system, and the wire form of the settlement under `sayso`.

use sayso_authority::wire::{WireGrant, WireSettlement};
use sayso_authority::{Decider, Lifetime, Remember, Ruling, Settlement};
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

pub(super) fn encode(address: &str, settlement: &Settlement) -> Value {
    let ruling = &settlement.ruling;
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
        "sayso": WireSettlement::from(settlement),
    });
    if let Some(reason) = denial_reason(ruling) {
        response["denialReason"] = json!(reason);
    }
    response
}

/// `offered` are the grants that the ask suggested, which a response of theirs accepts as they are.
pub(super) fn decode(bytes: &[u8], offered: &[Grant]) -> Result<Settlement, BadResponse> {
    let response: Value = serde_json::from_slice(bytes)?;
    match WireSettlement::deserialize(&response["sayso"]).map(Settlement::from) {
        Ok(settlement) => Ok(settlement),
        Err(_) => ruling_without_evidence(&response, offered).map(Settlement::from),
    }
}

/// Reads a response of pi-permission-system, or of release 0.1.0, which adds only its grants.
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
    let own_grants = || {
        let grants = Vec::<WireGrant>::deserialize(response.pointer("/sayso/grants")?).ok()?;
        let lifetime = Lifetime::from_word(text("/sayso/for")?)?;
        Some(Remember::new(lifetime, grants.into_iter().map(Grant::from).collect()))
    };
    match (response["approved"].as_bool(), text("/state")) {
        (Some(true), Some("approved" | "approved_for_serving_session")) => {
            Ok(Ruling::Allow { by, remember: None })
        }
        (Some(true), Some("approved_for_session")) => {
            let remember = own_grants().unwrap_or_else(|| Remember::new(Lifetime::Session, offered.to_vec()));
            Ok(Ruling::Allow { by, remember: Some(remember) })
        }
        (Some(false), _) => Ok(match kind {
            "unanswered" => Ruling::TimedOut,
            "unavailable" | "gate_error" => Ruling::Unavailable(reason.unwrap_or_default()),
            _ => Ruling::Deny { by, reason },
        }),
        _ => Err(BadResponse::Malformed),
    }
}
