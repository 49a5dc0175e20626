//! The forms of reply that several hosts share.

use serde_json::{Value, json};

pub(crate) fn pre_tool_use(decision: &str, reason: &str) -> Value {
    json!({
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        },
    })
}

pub(crate) fn permission_request_denial(reason: &str) -> Value {
    json!({
        "hookSpecificOutput": {
            "hookEventName": "PermissionRequest",
            "decision": { "behavior": "deny", "message": reason },
        },
    })
}

/// Appends `line` to a field of a reply, which may not be set yet.
pub(crate) fn add_line(field: &mut Value, line: &str) {
    *field = json!(field.as_str().map_or_else(|| line.to_owned(), |earlier| format!("{earlier}\n{line}")));
}
