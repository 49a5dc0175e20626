//! `permissionDialogKeys`.

use std::collections::BTreeSet;

use sayso_authority::DialogKeys;
use serde_json::{Value as Json, json};

use super::text;
use crate::policy::document::{Document, Node};
use crate::policy::schema_parts::closed;

const ANSWERS: [&str; 5] = ["approve", "approveSession", "approveSessionBoth", "deny", "denyWithReason"];
/// Keys that the dialog uses for something else.
const RESERVED: &str = "jkpaew";

pub(super) fn read(node: &Node, document: &mut Document<'_>) -> DialogKeys {
    let mut keys = DialogKeys::default();
    for (field, _) in document.members(node, "`permissionDialogKeys`") {
        let slot = match field.key.as_str() {
            "approve" => &mut keys.approve,
            "approveSession" => &mut keys.approve_session,
            "deny" => &mut keys.deny,
            "denyWithReason" => &mut keys.deny_with_reason,
            "approveSessionBoth" => continue,
            _ => {
                document.unknown_key(field, ANSWERS);
                continue;
            }
        };
        let key = text(&field.node, document).and_then(|text| text.parse::<char>().ok());
        match key.filter(|key| !key.is_uppercase() && !key.is_control() && !RESERVED.contains(*key)) {
            Some(key) => *slot = key,
            None => document.warn(
                &field.node.range,
                "this key cannot be used, so the default stays",
                format!("use one small character other than those in `{RESERVED}`"),
            ),
        }
    }
    let chosen = [keys.approve, keys.approve_session, keys.deny, keys.deny_with_reason];
    if BTreeSet::from(chosen).len() < chosen.len() {
        document.warn(&node.range, "two answers share a key, so the defaults stay", "give each its own key");
        return DialogKeys::default();
    }
    keys
}

pub(super) fn schema() -> Json {
    closed(ANSWERS.iter().map(|answer| (*answer, json!({ "type": "string" }))).collect())
}
