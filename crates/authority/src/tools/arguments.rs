//! Takes the declared arguments out of a call.

use sayso_domain::ToolCall;
use serde_json::Value;

use crate::ports::PortError;

/// A shell would not run a program of one of these names unless the name is quoted.
const RESERVED_WORDS: [&str; 20] = [
    "case", "coproc", "do", "done", "elif", "else", "end", "esac", "fi", "for", "foreach", "function", "if",
    "in", "repeat", "select", "then", "time", "until", "while",
];

/// Why a call does not fit what its tool was declared to be. Such a call is blocked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadArguments {
    #[error("`{tool}` needs a `{argument}` argument")]
    Missing { tool: String, argument: String },
    #[error("the `{argument}` argument of `{tool}` must be {expected}")]
    WrongType { tool: String, argument: String, expected: &'static str },
    #[error("the input of `{tool}` must be a JSON object")]
    NotAnObject { tool: String },
    #[error("the paths of `{tool}` are not known: {cause}")]
    UnknownFiles { tool: String, cause: PortError },
}

/// The arguments of one call that have not been taken yet.
pub(super) struct Arguments<'a> {
    tool: &'a str,
    rest: Value,
}

impl<'a> Arguments<'a> {
    pub(super) fn of(call: &'a ToolCall) -> Self {
        Self { tool: &call.tool, rest: call.input.clone() }
    }

    fn take(&mut self, name: &str) -> Result<Option<Value>, BadArguments> {
        let value = match &mut self.rest {
            rest @ (Value::Object(_) | Value::Array(_)) if name.starts_with('/') => {
                rest.pointer_mut(name).map(Value::take)
            }
            Value::Object(fields) => fields.remove(name),
            Value::Null => None,
            _ => return Err(BadArguments::NotAnObject { tool: self.tool.to_owned() }),
        };
        Ok(value.filter(|value| !value.is_null()))
    }

    pub(super) fn optional_text(&mut self, name: &str) -> Result<Option<String>, BadArguments> {
        match self.take(name)? {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(self.wrong_type(name, "a string")),
        }
    }

    pub(super) fn text(&mut self, name: &str) -> Result<String, BadArguments> {
        self.optional_text(name)?.ok_or_else(|| self.missing(name))
    }

    /// A command's text. A list of words becomes the text that runs just those words.
    pub(super) fn command(&mut self, name: &str) -> Result<String, BadArguments> {
        let text = match self.take(name)?.ok_or_else(|| self.missing(name))? {
            Value::String(text) => Some(text),
            Value::Array(words) if !words.is_empty() => {
                let quote = |(at, word): (usize, &Value)| Some(quoted(word.as_str()?, at == 0));
                words.iter().enumerate().map(quote).collect::<Option<Vec<_>>>().map(|words| words.join(" "))
            }
            _ => None,
        };
        text.ok_or_else(|| self.wrong_type(name, "a string, or a list of one or more strings"))
    }

    /// Those that were not declared, if there are any.
    pub(super) fn others(self) -> Option<Value> {
        let is_empty = self.rest.is_null() || self.rest.as_object().is_some_and(|fields| fields.is_empty());
        (!is_empty).then_some(self.rest)
    }

    fn missing(&self, name: &str) -> BadArguments {
        BadArguments::Missing { tool: self.tool.to_owned(), argument: name.to_owned() }
    }

    fn wrong_type(&self, name: &str, expected: &'static str) -> BadArguments {
        BadArguments::WrongType { tool: self.tool.to_owned(), argument: name.to_owned(), expected }
    }
}

fn quoted(word: &str, is_program: bool) -> String {
    let is_plain = |char: char| char.is_ascii_alphanumeric() || "-_./:,+@=".contains(char);
    let is_syntax =
        if is_program { word.contains('=') || RESERVED_WORDS.contains(&word) } else { word.starts_with('=') };
    if !word.is_empty() && !is_syntax && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
