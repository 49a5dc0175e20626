//! Keeps the memory that a large payload takes in proportion to its size.
//!
//! Parsed, a small JSON value takes some fifty times its text. No rule looks into the data that an MCP tool
//! is given, so in a large payload it is kept as text, which still identifies the call and can be shown.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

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
    let fields = members(json, 0)?;
    let field = |wanted: &str| fields.iter().find(|field| field.name == wanted);
    let (tool, _) = next_value::<String>(json, field("tool_name")?.value.start)?;
    if !tool.starts_with("mcp") {
        return None;
    }
    let mut condensed = Vec::with_capacity(json.len());
    let mut copied = 0;
    for argument in members(json, field("tool_input")?.value.start)? {
        let name = argument.name.to_ascii_lowercase();
        let text = &json[argument.value.clone()];
        if count_values(text) < FEW_IN_ARGUMENT || JUDGED_NAMES.iter().any(|judged| name.contains(judged)) {
            continue;
        }
        condensed.extend(&json[copied..argument.value.start]);
        serde_json::to_writer(&mut condensed, std::str::from_utf8(text).ok()?).ok()?;
        copied = argument.value.end;
    }
    condensed.extend(&json[copied..]);
    Some(condensed)
}

struct Member {
    name: String,
    value: Range<usize>,
}

/// The members of the first object at or after `start`, if it has some and they are not too many.
fn members(json: &[u8], start: usize) -> Option<Vec<Member>> {
    let after = |mark: u8, at: usize| {
        let rest = json[at..].trim_ascii_start().strip_prefix(&[mark])?;
        Some(json.len() - rest.trim_ascii_start().len())
    };
    let mut members = Vec::new();
    let mut next = Some(after(b'{', start)?);
    while let Some(at) = next {
        let (name, name_end) = next_value(json, at)?;
        let value_start = after(b':', name_end)?;
        let (IgnoredAny, value_end) = next_value(json, value_start)?;
        members.push(Member { name, value: value_start..value_end });
        if members.len() > MOST_VALUES {
            return None;
        }
        next = after(b',', value_end);
    }
    Some(members)
}

/// The value at `start`, and where it ends.
fn next_value<T: DeserializeOwned>(json: &[u8], start: usize) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(&json[start..]).into_iter();
    let value = values.next()?.ok()?;
    Some((value, start + values.byte_offset()))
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
