//! A response file: the fields of pi-permission-system, and ours under `sayso`.

use sayso_authority::{Decider, Lifetime, Remember, Ruling};
use sayso_domain::Grant;
use serde_json::{Value, json};

use super::access::{name_of, named};
use crate::grants::WireGrant;
use crate::system::{millis, now};

const LIFETIMES: [(&str, Lifetime); 3] =
    [("session", Lifetime::Session), ("project", Lifetime::Project), ("always", Lifetime::Always)];
const DECIDERS: [(&str, Decider); 4] = [
    ("user", Decider::Person),
    ("rule", Decider::Policy),
    ("session_approval", Decider::Grant),
    ("yolo", Decider::Yolo),
];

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
        Ruling::Allow { by: Decider::Link(name), .. } | Ruling::Deny { by: Decider::Link(name), .. } => {
            json!({ "kind": "authorizer", "name": name })
        }
        Ruling::Allow { by, .. } | Ruling::Deny { by, .. } => json!({ "kind": name_of(&DECIDERS, by) }),
        Ruling::TimedOut => json!({ "kind": "unanswered" }),
        _ => json!({ "kind": "unavailable", "reason": denial_reason(ruling) }),
    };
    let mut response = json!({
        "approved": matches!(ruling, Ruling::Allow { .. }),
        "state": state_name(ruling),
        "responderSessionId": address,
        "respondedAt": millis(now()),
        "decidedBy": decided_by,
        "sayso": { "version": 1 },
    });
    if let Some(reason) = denial_reason(ruling) {
        response["denialReason"] = json!(reason);
    }
    if let Ruling::Allow { remember: Some(remember), .. } = ruling {
        response["sayso"]["for"] = json!(name_of(&LIFETIMES, &remember.lifetime));
        response["sayso"]["grants"] = json!(remember.grants.iter().map(WireGrant::from).collect::<Vec<_>>());
    }
    response
}

/// `offered` are the grants that the ask suggested, which a response of theirs accepts as they are.
pub(super) fn decode(bytes: &[u8], offered: &[Grant]) -> Result<Ruling, String> {
    let response: Value =
        serde_json::from_slice(bytes).map_err(|error| format!("its response is not valid JSON: {error}"))?;
    let text = |pointer: &str| response.pointer(pointer).and_then(Value::as_str);
    let (kind, reason) =
        (text("/decidedBy/kind").unwrap_or("user"), text("/denialReason").map(str::to_owned));
    let by = match text("/decidedBy/name") {
        Some(name) => Decider::Link(name.to_owned()),
        None => named(&DECIDERS, kind).unwrap_or(Decider::Policy),
    };
    let ours = || {
        let grants: Vec<WireGrant> =
            serde_json::from_value(response.pointer("/sayso/grants")?.clone()).ok()?;
        Some(Remember::new(
            named(&LIFETIMES, text("/sayso/for")?)?,
            grants.into_iter().map(Grant::from).collect(),
        ))
    };
    match (response.get("approved").and_then(Value::as_bool), text("/state")) {
        (Some(true), Some("approved" | "approved_for_serving_session")) => {
            Ok(Ruling::Allow { by, remember: None })
        }
        (Some(true), Some("approved_for_session")) => Ok(Ruling::Allow {
            by,
            remember: ours().or_else(|| Some(Remember::new(Lifetime::Session, offered.to_vec()))),
        }),
        (Some(false), _) if kind == "unanswered" => Ok(Ruling::TimedOut),
        (Some(false), _) if matches!(kind, "unavailable" | "gate_error") => {
            Ok(Ruling::Unavailable(reason.unwrap_or_default()))
        }
        (Some(false), _) => Ok(Ruling::Deny { by, reason }),
        _ => Err("its response is malformed".to_owned()),
    }
}
