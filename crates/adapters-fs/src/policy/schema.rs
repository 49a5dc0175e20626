//! The table of settings, from which both the checks and the JSON schema come.

use serde_json::{Value, json};

use super::permission::MAX_REASON_CHARS;

pub(super) const MAX_LIST_LENGTH: usize = 1000;
pub(super) const DIALOG_KEYS: [&str; 5] =
    ["approve", "approveSession", "approveSessionBoth", "deny", "denyWithReason"];

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    Boolean,
    Count,
    Texts,
    ShellTools,
    CommandEffects,
    DialogKeys,
}

/// A key, its type, and what it does. One without a description loads but has no effect.
pub(super) const SETTINGS: [(&str, Kind, &str); 20] = [
    ("$schema", Kind::Text, "The schema, for editors."),
    ("yoloMode", Kind::Boolean, "Allow whatever would be asked. Denies and the guard hold."),
    ("strictPaths", Kind::Boolean, "Count every computed path as outside the project."),
    ("commandWrappers", Kind::Texts, "Patterns whose final * is a wrapped command, such as \"uv run *\"."),
    ("commandEffects", Kind::CommandEffects, "What programs do to their operands."),
    ("shellTools", Kind::ShellTools, "Other tools that run a shell command."),
    (
        "piInfrastructureReadPaths",
        Kind::Texts,
        "Folders or patterns outside the project that are free to read.",
    ),
    ("authorizerChain", Kind::Texts, "Registered links that are asked before a person, in order."),
    ("forwardingTimeoutMs", Kind::Count, "How long a forwarded ask waits."),
    ("promptTimeoutMs", Kind::Count, "How long a prompt waits before it is refused."),
    ("promptNotifications", Kind::Texts, "Signals for a terminal prompt: bell, osc9 or osc777."),
    ("doublePressToConfirm", Kind::Boolean, "Whether a dialog's key must be pressed twice."),
    ("permissionDialogKeys", Kind::DialogKeys, "The keys of the terminal dialog."),
    ("permissionReviewLog", Kind::Boolean, "Whether the review log is written."),
    ("reviewLogFieldMaxWidth", Kind::Count, "The most characters of one field in the review log."),
    ("debugLog", Kind::Boolean, ""),
    ("promptMaxRows", Kind::Count, ""),
    ("promptFieldMaxWidth", Kind::Count, ""),
    ("toolInputPreviewMaxLength", Kind::Count, ""),
    ("toolTextSummaryMaxLength", Kind::Count, ""),
];

/// The JSON schema of a policy file.
pub fn schema() -> Value {
    let closed = |properties: Value| json!({ "type": "object", "properties": properties, "additionalProperties": false });
    let map_of = |values: Value| json!({ "type": "object", "additionalProperties": values });
    let texts = json!({ "type": "array", "items": { "type": "string" }, "maxItems": MAX_LIST_LENGTH });
    let reference = |name: &str| json!({ "$ref": format!("#/$defs/{name}") });

    let mut permission = map_of(json!({ "anyOf": [reference("verdict"), map_of(reference("verdict"))] }));
    permission["description"] =
        json!("Each surface's action, or its patterns in order. The last matching rule wins.");
    permission["properties"] = json!({ "*": reference("action") });
    let mut properties = json!({ "permission": permission });
    for (key, kind, description) in SETTINGS {
        properties[key] = match kind {
            Kind::Text => json!({ "type": "string" }),
            Kind::Boolean => json!({ "type": "boolean" }),
            Kind::Count => json!({ "type": "number", "minimum": 0 }),
            Kind::Texts => texts.clone(),
            Kind::ShellTools => map_of(closed(
                json!({ "commandArgument": { "type": "string" }, "workdirArgument": { "type": "string" } }),
            )),
            Kind::CommandEffects => map_of(reference("command")),
            Kind::DialogKeys => {
                closed(DIALOG_KEYS.iter().map(|key| (key.to_string(), json!({ "type": "string" }))).collect())
            }
        };
        properties[key]["description"] =
            json!(if description.is_empty() { "Accepted, with no effect." } else { description });
    }

    let effect = json!({ "enum": ["read", "write"] });
    let mut deny = closed(
        json!({ "action": { "const": "deny" }, "reason": { "type": "string", "maxLength": MAX_REASON_CHARS } }),
    );
    deny["required"] = json!(["action"]);
    let command = closed(
        json!({ "effects": reference("effects"), "unlessOption": texts, "subcommands": map_of(reference("command")) }),
    );
    let mut schema = closed(properties);
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!("sayso policy");
    schema["$defs"] = json!({
        "action": { "enum": ["allow", "ask", "deny"] },
        "verdict": { "anyOf": [reference("action"), deny] },
        "effects": { "anyOf": [effect, { "type": "array", "items": effect }] },
        "command": { "anyOf": [reference("effects"), command] },
    });
    schema
}
