//! The setting `sandbox`: a switch, or an object that also adjusts the plan.

use sayso_domain::Settings;
use serde_json::{Value as Json, json};

use super::{texts, texts_schema};
use crate::policy::document::{Document, Node, Value};
use crate::policy::schema_parts::closed;

const LISTS: [&str; 5] = ["read", "write", "except", "keepVariables", "dropVariables"];

pub(super) fn read(node: &Node, document: &mut Document<'_>, settings: &mut Settings) {
    let sandbox = &mut settings.sandbox;
    match node.value {
        Value::Boolean(on) => return sandbox.enabled = Some(on),
        Value::Map(_) => {}
        _ => {
            let fix = "write true, without quotes, or { \"enabled\": true }";
            return document.error(&node.range, "`sandbox` must be true, false or an object", fix);
        }
    }
    for (field, _) in document.members(node, "`sandbox`") {
        match field.key.as_str() {
            "enabled" => sandbox.enabled = document.flag(field),
            "read" => sandbox.read = paths(&field.node, document),
            "write" => sandbox.write = paths(&field.node, document),
            "except" => sandbox.except = texts(&field.node, document).unwrap_or_default(),
            "keepVariables" => sandbox.keep_variables = texts(&field.node, document).unwrap_or_default(),
            "dropVariables" => sandbox.drop_variables = texts(&field.node, document).unwrap_or_default(),
            "gpu" => sandbox.gpu = document.flag(field),
            "publish" => sandbox.publish = ports(&field.node, document),
            _ => document.unknown_key(field, ["enabled", "gpu", "publish"].into_iter().chain(LISTS)),
        }
    }
}

fn paths(node: &Node, document: &mut Document<'_>) -> Vec<String> {
    let paths = texts(node, document).unwrap_or_default();
    let is_pattern =
        |path: &&String| path.trim_end_matches("/**").trim_end_matches("/*").contains(['*', '?']);
    if let Some(bad) = paths.iter().find(is_pattern) {
        let fix = "name a file or a folder, which is opened with all that it holds";
        document.error(&node.range, format!("`{bad}` is a pattern, which the sandbox cannot open"), fix);
    }
    paths
}

fn ports(node: &Node, document: &mut Document<'_>) -> Vec<u16> {
    let port = |item: &Node| match item.value {
        Value::Number(number) => number.to_string().parse().ok().filter(|port| *port > 0),
        _ => None,
    };
    let ports = if let Value::List(items) = &node.value { items.iter().map(port).collect() } else { None };
    ports.unwrap_or_else(|| {
        document.error(
            &node.range,
            "`publish` must be a list of ports",
            "write it as [5432], without quotes",
        );
        Vec::new()
    })
}

pub(super) fn schema() -> Json {
    let mut fields = json!({ "enabled": { "type": "boolean" }, "gpu": { "type": "boolean" } });
    fields["publish"] =
        json!({ "type": "array", "items": { "type": "integer", "minimum": 1, "maximum": u16::MAX } });
    for list in LISTS {
        fields[list] = texts_schema();
    }
    json!({ "anyOf": [{ "type": "boolean" }, closed(fields)] })
}
