//! A verdict in Gemini CLI's words.

use sayso_domain::Action;
use serde_json::{Value, json};

pub(super) fn decision(action: Action, reason: &str) -> Value {
    match action {
        Action::Allow => json!({ "decision": "allow" }),
        Action::Ask => json!({ "decision": "ask", "reason": reason, "systemMessage": reason }),
        Action::Deny => json!({ "decision": "deny", "reason": reason }),
    }
}
