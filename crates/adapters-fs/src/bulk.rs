//! Keeps the memory that a large payload takes in proportion to its size.
//!
//! Parsed, a small JSON value takes some fifty times its text. No rule looks into the data that an MCP tool
//! is given, so in a large payload it is kept as text, which still identifies the call and can be shown.

use std::borrow::Cow;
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
/// The fields that hold a call's tool and its arguments, in a hook's payload and elsewhere.
const CALL_FIELDS: [(&str, &str); 2] = [("tool_name", "tool_input"), ("tool", "input")];

/// A payload that would take too much memory to parse.
#[derive(Debug, thiserror::Error)]
#[error("the payload is over the limit of 100,000 JSON values")]
pub struct TooManyValues;

/// The payload, with the bulky arguments of an MCP tool turned into strings.
///
/// It may be a hook's payload, a batch line or a request to `serve`.
pub fn condense(json: &str) -> Result<Cow<'_, str>, TooManyValues> {
    if json.len() < FEW_VALUES || has_fewer(json, FEW_VALUES) {
        return Ok(Cow::Borrowed(json));
    }
    // Any other call is refused without being parsed.
    let may_be_mcp = json.contains("\"mcp");
    let shorter = may_be_mcp.then(|| call_as_text(json).or_else(|| request_as_text(json))).flatten();
    let json = shorter.map_or(Cow::Borrowed(json), Cow::Owned);
    if has_fewer(&json, MOST_VALUES + 1) { Ok(json) } else { Err(TooManyValues) }
}

fn request_as_text(json: &str) -> Option<String> {
    let Members(mut fields) = serde_json::from_str(json).ok()?;
    let params = RawValue::from_string(call_as_text(fields.get("params")?.get())?).ok()?;
    fields.insert("params".to_owned(), &params);
    serde_json::to_string(&fields).ok()
}

/// `None` unless `json` is a well-formed call of an MCP tool.
fn call_as_text(json: &str) -> Option<String> {
    let Members(mut fields) = serde_json::from_str(json).ok()?;
    let (tool_field, input_field) = CALL_FIELDS.into_iter().find(|(tool, _)| fields.contains_key(*tool))?;
    let tool: String = serde_json::from_str(fields[tool_field].get()).ok()?;
    if !tool.starts_with("mcp") {
        return None;
    }
    let Members(arguments) = serde_json::from_str(fields.get(input_field)?.get()).ok()?;
    let mut input = BTreeMap::new();
    for (name, value) in arguments {
        let lowered = name.to_ascii_lowercase();
        let is_judged = JUDGED_NAMES.iter().any(|judged| lowered.contains(judged));
        let stays = is_judged || has_fewer(value.get(), FEW_IN_ARGUMENT);
        input.insert(name, if stays { value.to_owned() } else { to_raw_value(value.get()).ok()? });
    }
    let input = to_raw_value(&input).ok()?;
    fields.insert(input_field.to_owned(), &input);
    serde_json::to_string(&fields).ok()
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

/// Whether it has fewer values than `limit`. Each value inside a list or an object follows a bracket or a comma.
fn has_fewer(json: &str, limit: usize) -> bool {
    let mut count = 0;
    let mut in_string = false;
    let mut bytes = json.bytes();
    while count < limit
        && let Some(byte) = bytes.next()
    {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count < limit
}
