//! Reading a file of JSON with comments, in its written order.

use std::io;
use std::path::Path;

use jsonc_parser::{CollectOptions, ast, parse_to_ast};
use sayso_domain::limits::MAX_POLICY_BYTES;
use serde_json::Value;

use super::ordered::Json;
use crate::policy::json::STRICT;

pub(super) fn invalid(path: &Path, why: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("cannot read {}: {why}", path.display()))
}

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    crate::files::read_text(path, MAX_POLICY_BYTES)
}

pub(super) fn read_object(path: &Path) -> io::Result<Json> {
    let text = read_text(path)?;
    let parsed =
        parse_to_ast(&text, &CollectOptions::default(), &STRICT).map_err(|error| invalid(path, error))?;
    parsed
        .value
        .as_ref()
        .map(Json::from)
        .filter(|value| matches!(value, Json::Map(_)))
        .ok_or_else(|| invalid(path, "it is not a JSON object"))
}

/// As in JavaScript, a repeated key keeps its first place and its last value.
pub(crate) fn plain(value: &ast::Value<'_>) -> Value {
    match value {
        ast::Value::StringLit(text) => text.value.as_ref().into(),
        ast::Value::NumberLit(number) => number.value.parse().map_or(Value::Null, Value::Number),
        ast::Value::BooleanLit(boolean) => boolean.value.into(),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => array.elements.iter().map(plain).collect(),
        ast::Value::Object(object) => Value::Object(
            object.properties.iter().map(|it| (it.name.as_str().to_owned(), plain(&it.value))).collect(),
        ),
    }
}
