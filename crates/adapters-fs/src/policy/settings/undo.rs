//! The setting `undo`: a switch, or an object that also limits the store.

use sayso_domain::Settings;
use serde_json::{Value as Json, json};

use crate::policy::document::{Document, Member, Node, Value};
use crate::policy::schema_parts::closed;

pub(super) fn read(node: &Node, document: &mut Document<'_>, settings: &mut Settings) {
    let undo = &mut settings.undo;
    match node.value {
        Value::Boolean(on) => return undo.enabled = Some(on),
        Value::Map(_) => {}
        _ => {
            let fix = "write true, without quotes, or { \"enabled\": true }";
            return document.error(&node.range, "`undo` must be true, false or an object", fix);
        }
    }
    for (field, _) in document.members(node, "`undo`") {
        match field.key.as_str() {
            "enabled" => undo.enabled = document.flag(field),
            "maxMegabytes" => undo.max_megabytes = limit(field, document),
            "maxDays" => undo.max_days = limit(field, document),
            _ => document.unknown_key(field, ["enabled", "maxMegabytes", "maxDays"]),
        }
    }
}

/// People write 0 for "no limit", and it would mean that nothing is kept.
fn limit(field: &Member, document: &mut Document<'_>) -> Option<u64> {
    match field.node.value {
        Value::Number(number) if number >= 1.0 => Some(number as u64),
        _ => {
            document.wrong_type(field, "a number that is at least 1, without quotes");
            None
        }
    }
}

pub(super) fn schema() -> Json {
    let limit = json!({ "type": "number", "minimum": 1 });
    let fields = json!({ "enabled": { "type": "boolean" }, "maxMegabytes": limit, "maxDays": limit });
    json!({ "anyOf": [{ "type": "boolean" }, closed(fields)] })
}
