//! Keeps the memory that a large payload takes in proportion to its size.
//!
//! Parsed, a small JSON value takes some fifty times its text. No rule looks into the data that an MCP tool
//! is given, so in a large payload it is kept as text, which still identifies the call and can be shown.

use std::collections::BTreeMap;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::{RawValue, to_raw_value};

/// A payload with fewer values is parsed as it is.
const FEW_VALUES: usize = 10_000;
/// An argument with fewer values stays as it is.
const FEW_IN_ARGUMENT: usize = 16;
const MOST_VALUES: usize = 100_000;
/// An argument whose name holds one of these may list files, which are judged one by one.
const JUDGED_NAMES: [&str; 5] = ["path", "file", "source", "destination", "arguments"];

#[derive(Debug, thiserror::Error)]
#[error("the payload is over the limit of 100,000 JSON values")]
pub(crate) struct TooManyValues;

/// The payload, with the bulky arguments of an MCP tool turned into strings.
pub(crate) fn condense(json: Vec<u8>) -> Result<Vec<u8>, TooManyValues> {
    if json.len() < FEW_VALUES || count_values(&json) < FEW_VALUES {
        return Ok(json);
    }
    let json = with_data_as_text(&json).unwrap_or(json);
    if count_values(&json) > MOST_VALUES { Err(TooManyValues) } else { Ok(json) }
}

/// `None` unless the payload is a well-formed call of an MCP tool.
fn with_data_as_text(json: &[u8]) -> Option<Vec<u8>> {
    let Members(mut fields) = serde_json::from_slice(json).ok()?;
    let tool: String = serde_json::from_str(fields.get("tool_name")?.get()).ok()?;
    if !tool.starts_with("mcp") {
        return None;
    }
    let Members(arguments) = serde_json::from_str(fields.get("tool_input")?.get()).ok()?;
    let mut input = BTreeMap::new();
    for (name, value) in arguments {
        let lowered = name.to_ascii_lowercase();
        let is_judged = JUDGED_NAMES.iter().any(|judged| lowered.contains(judged));
        let stays = is_judged || count_values(value.get().as_bytes()) < FEW_IN_ARGUMENT;
        input.insert(name, if stays { value.to_owned() } else { to_raw_value(value.get()).ok()? });
    }
    let input = to_raw_value(&input).ok()?;
    fields.insert("tool_input".to_owned(), &input);
    serde_json::to_vec(&fields).ok()
}

/// An object whose values are still text. It stops at the limit, since each member takes memory too.
#[derive(Default)]
struct Members<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((name, value)) = map.next_entry()? {
            self.0.insert(name, value);
            if self.0.len() > MOST_VALUES {
                return Err(M::Error::custom(TooManyValues));
            }
        }
        Ok(self)
    }
}

/// Each value inside a list or an object follows a bracket or a comma.
fn count_values(json: &[u8]) -> usize {
    let mut count = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
