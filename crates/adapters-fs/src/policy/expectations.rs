//! A team's expected decisions: `.sayso/tests.json`.

use std::io;
use std::path::Path;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, parse_to_ast};
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::{Action, Source, ToolCall, closest};

use super::json::STRICT;
use super::json::plain;
use crate::files::read_text;

const FIELDS: [&str; 7] = ["name", "command", "tool", "input", "expect", "agent", "cwd"];

/// A call, and the verdict that it should get.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expectation {
    /// What the test is about, if it says.
    pub name: Option<String>,
    /// The call. Its folder, if it has one, is relative to the project root.
    pub call: ToolCall,
    /// The agent that makes it.
    pub agent: Option<String>,
    /// The verdict.
    pub expected: Action,
    /// Where the test is written.
    pub source: Source,
}

/// Reads `{"tests": [...]}`, or the list alone. Any mistake is an error, so that no test is silently left out.
pub fn read_expectations(path: &Path) -> io::Result<Vec<Expectation>> {
    let text = read_text(path, MAX_POLICY_BYTES)?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let source =
        |at: usize| Source::new(path.display().to_string(), line_ends.partition_point(|&end| end < at) + 1);
    let invalid =
        |at: usize, why: String| io::Error::new(io::ErrorKind::InvalidData, format!("{}: {why}", source(at)));

    let parsed = parse_to_ast(&text, &CollectOptions::default(), &STRICT)
        .map_err(|error| invalid(error.range().start, format!("this is not valid JSON: {}", error.kind())))?;
    let tests = match &parsed.value {
        Some(Value::Object(root)) => {
            check_keys(root, &["tests", "$schema"]).map_err(|why| invalid(root.start(), why.to_string()))?;
            root.get_array("tests")
        }
        other => other.as_ref().and_then(Value::as_array),
    };
    let tests = tests.filter(|tests| !tests.elements.is_empty()).ok_or_else(|| {
        invalid(
            0,
            r#"there are no tests: write {"tests": [{"command": "ls", "expect": "allow"}]}"#.to_owned(),
        )
    })?;
    let read = |test: &Value<'_>| {
        expectation(test, source(test.start())).map_err(|why| invalid(test.start(), why.to_string()))
    };
    tests.elements.iter().map(read).collect()
}

/// What is wrong with one test, or with the object around them.
#[derive(Debug, thiserror::Error)]
enum BadTest {
    #[error("unknown key `{key}` ({hint})")]
    UnknownKey { key: String, hint: String },
    #[error("`{0}` is given twice")]
    RepeatedKey(String),
    #[error("a test is an object")]
    NotAnObject,
    #[error("`{0}` must be a string")]
    NotText(&'static str),
    #[error("a test has either a `command`, or a `tool` with its `input`")]
    NoCall,
    #[error(r#"a test needs an `expect` of "allow", "ask" or "deny""#)]
    NoVerdict,
}

fn check_keys(object: &Object<'_>, known: &[&str]) -> Result<(), BadTest> {
    for (at, key) in object.properties.iter().map(|field| field.name.as_str()).enumerate() {
        if !known.contains(&key) {
            let hint = closest(key, known.iter().copied()).map_or_else(
                || format!("the keys are {}", known.join(", ")),
                |meant| format!("did you mean `{meant}`?"),
            );
            return Err(BadTest::UnknownKey { key: key.to_owned(), hint });
        }
        if object.properties[..at].iter().any(|earlier| earlier.name.as_str() == key) {
            return Err(BadTest::RepeatedKey(key.to_owned()));
        }
    }
    Ok(())
}

fn expectation(test: &Value<'_>, source: Source) -> Result<Expectation, BadTest> {
    let test = test.as_object().ok_or(BadTest::NotAnObject)?;
    check_keys(test, &FIELDS)?;
    let text = |key: &'static str| {
        let text =
            |field: &jsonc_parser::ast::ObjectProp<'_>| Some(field.value.as_string_lit()?.value.to_string());
        test.get(key).map(|field| text(field).ok_or(BadTest::NotText(key))).transpose()
    };
    let mut call = match (text("command")?, text("tool")?, test.get("input")) {
        (Some(command), None, None) => ToolCall::shell(command),
        (None, Some(tool), input) => {
            ToolCall::new(tool, input.map_or_else(|| serde_json::json!({}), |it| plain(&it.value)))
        }
        _ => return Err(BadTest::NoCall),
    };
    call.cwd = text("cwd")?;
    let expected = text("expect")?.as_deref().and_then(Action::from_word);
    let expected = expected.ok_or(BadTest::NoVerdict)?;
    Ok(Expectation { name: text("name")?, call, agent: text("agent")?, expected, source })
}
