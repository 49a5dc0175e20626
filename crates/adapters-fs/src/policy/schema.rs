//! The JSON schema of a policy file.

use sayso_domain::{EffectKind, surface};
use serde_json::{Value, json};

use super::permission::MAX_REASON_CHARS;
use super::presets::Preset;
use super::schema_parts::{closed, map_of, reference};
use super::settings;

/// The JSON schema of a policy file.
pub fn schema() -> Value {
    let mut properties = json!({ "extends": extends(), "permission": permission() });
    for (key, schema) in settings::schemas() {
        properties[key] = schema;
    }
    let mut schema = closed(properties);
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!("sayso policy");
    schema["$defs"] = json!({
        "action": { "enum": ["allow", "ask", "deny"] },
        "verdict": { "anyOf": [reference("action"), rule()] },
    });
    for (name, definition) in settings::command_definitions() {
        schema["$defs"][name] = definition;
    }
    schema
}

fn extends() -> Value {
    let presets: Vec<String> = Preset::ALL.iter().map(|preset| preset.label()).collect();
    let name = json!({ "type": "string", "minLength": 1, "examples": presets });
    json!({
        "description": "Presets and files that are read before this file's own rules.",
        "anyOf": [name, { "type": "array", "items": name }],
    })
}

fn permission() -> Value {
    let described = |mut schema: Value, description: String| {
        schema["description"] = json!(description);
        schema
    };
    let surface_of = |patterns: Value| json!({ "anyOf": [reference("verdict"), patterns] });

    let effects = EffectKind::ALL.iter().map(|effect| {
        (
            effect.as_str(),
            described(reference("verdict"), format!("A command that {}.", effect.description())),
        )
    });
    let mut effects = closed(effects.collect());
    effects["patternProperties"] = json!({ "[*?]": reference("verdict") });

    let any_patterns = surface_of(map_of(reference("verdict")));
    let mut permission = map_of(any_patterns.clone());
    permission["properties"] = json!({
        "*": reference("verdict"),
        surface::EFFECT: described(surface_of(effects), "What commands do, however they are written.".into()),
        surface::NETWORK: described(any_patterns, "Hosts, as `host` or `host:port`.".into()),
    });
    described(
        permission,
        "Each surface's action, or its patterns in order. The last matching rule wins.".into(),
    )
}

fn rule() -> Value {
    let mut rule = closed(json!({
        "action": reference("action"),
        "reason": { "type": "string", "maxLength": MAX_REASON_CHARS },
        "locked": { "type": "boolean", "description": "No other scope, grant, link or yolo weakens it." },
        "defer": { "type": "boolean", "description": "A host with a permission flow of its own decides." },
    }));
    let with =
        |key: &str, value: Value| json!({ "properties": { key: { "const": value } }, "required": [key] });
    let locked = with("locked", json!(true));
    let defers = with("defer", json!(true));
    rule["required"] = json!(["action"]);
    rule["not"] = json!({ "anyOf": [
        { "allOf": [with("action", json!("allow")), locked] },
        { "allOf": [with("action", json!("allow")), { "not": { "required": ["defer"] } }] },
        { "allOf": [with("action", json!("deny")), defers] },
        { "allOf": [locked, defers] },
    ] });
    rule
}
