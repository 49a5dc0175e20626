//! Reading a file of JSON with comments, in its written order.

use std::io;
use std::path::Path;

use jsonc_parser::{CollectOptions, parse_to_ast};
use sayso_domain::limits::MAX_POLICY_BYTES;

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
