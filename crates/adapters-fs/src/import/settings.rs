//! Reading a file of JSON with comments, in its written order.

use std::io;
use std::path::Path;

use jsonc_parser::{CollectOptions, parse_to_ast};
use sayso_domain::limits::MAX_POLICY_BYTES;
use serde_json::Value;

use crate::policy::json::{STRICT, plain};

pub(super) fn invalid(path: &Path, why: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("cannot read {}: {why}", path.display()))
}

pub(super) fn read_text(path: &Path) -> io::Result<String> {
    crate::files::read_text(path, MAX_POLICY_BYTES)
}

pub(super) fn read_object(path: &Path) -> io::Result<Value> {
    let text = read_text(path)?;
    let parsed =
        parse_to_ast(&text, &CollectOptions::default(), &STRICT).map_err(|error| invalid(path, error))?;
    parsed
        .value
        .as_ref()
        .map(plain)
        .filter(Value::is_object)
        .ok_or_else(|| invalid(path, "it is not a JSON object"))
}

/// The members of an object. Anything else has none.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The items of a list that holds only strings.
pub(super) fn texts(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}
