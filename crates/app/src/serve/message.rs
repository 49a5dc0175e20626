//! JSON-RPC 2.0 messages, as they come in.

use futures::future::LocalBoxFuture;
use sayso_adapters_fs::condense;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Number, Value, json};

/// The first four are JSON-RPC's own.
#[derive(Debug, Clone, Copy)]
pub(super) enum Code {
    Parse = -32700,
    InvalidRequest = -32600,
    UnknownMethod = -32601,
    InvalidParams = -32602,
    Failed = -32000,
    UnknownSession = -32001,
    UnknownProtocol = -32002,
    Cancelled = -32003,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub code: Code,
    pub message: String,
}

impl Failure {
    pub(super) fn new(code: Code, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

pub(super) enum Message {
    /// Without an id it is a notification, and gets no response.
    Request {
        id: Option<Value>,
        method: String,
        params: Value,
    },
    Response {
        id: Value,
        result: Result<Value, String>,
    },
    Invalid {
        id: Value,
        failure: Failure,
    },
}

/// What can still be read of a line that is too deep or too large, or holds a string that is not Unicode.
#[derive(Deserialize)]
struct Envelope<Id> {
    id: Option<Id>,
    method: Option<IgnoredAny>,
}

/// The id of a line, if that is an `Id`, and whether it has a method.
fn envelope<Id: DeserializeOwned + Into<Value>>(text: &str) -> Option<(Value, Option<IgnoredAny>)> {
    let Envelope::<Id> { id, method } = serde_json::from_str(text).ok()?;
    Some((id?.into(), method))
}

impl Message {
    pub(super) fn parse(line: Result<String, String>) -> Self {
        let invalid = |id, code, why: &str| Self::Invalid { id, failure: Failure::new(code, why) };
        let text = match line {
            Ok(text) => text,
            Err(why) => return invalid(Value::Null, Code::Parse, &why),
        };
        let parsed = condense(&text).map_err(|error| error.to_string()).and_then(|text| {
            serde_json::from_str(&text).map_err(|error| format!("the line is not valid JSON: {error}"))
        });
        let mut fields = match parsed {
            Ok(Value::Object(fields)) => fields,
            Ok(_) => return invalid(Value::Null, Code::InvalidRequest, "a line must hold one JSON object"),
            // Whoever waits for this id must not wait for ever.
            Err(why) => {
                return match envelope::<Number>(&text).or_else(|| envelope::<String>(&text)) {
                    Some((id, None)) => Self::Response { id, result: Err(why) },
                    Some((id, Some(_))) => invalid(id, Code::Parse, &why),
                    None => invalid(Value::Null, Code::Parse, &why),
                };
            }
        };
        let id = fields.remove("id");
        if !matches!(id, None | Some(Value::Null | Value::Number(_) | Value::String(_))) {
            return invalid(Value::Null, Code::InvalidRequest, "\"id\" must be a number or a string");
        }
        let is_current = fields.get("jsonrpc").is_some_and(|version| version == "2.0");
        let error = fields.remove("error").filter(|error| !error.is_null());
        match (fields.remove("method"), error, fields.remove("result"), id) {
            (Some(Value::String(method)), .., id) if is_current => {
                let params = fields.remove("params").filter(|params| !params.is_null());
                Self::Request { id, method, params: params.unwrap_or_else(|| json!({})) }
            }
            (None, Some(error), _, Some(id)) => {
                let why = error["message"].as_str().unwrap_or("the client failed");
                Self::Response { id, result: Err(why.to_owned()) }
            }
            (None, None, Some(result), Some(id)) => Self::Response { id, result: Ok(result) },
            (.., id) => invalid(
                id.unwrap_or_default(),
                Code::InvalidRequest,
                "a request needs \"jsonrpc\": \"2.0\" and a \"method\" that is a string",
            ),
        }
    }
}

/// Reads named parameters. Unknown ones are ignored, so that a newer client works with an older server.
pub(super) fn parameters<T: DeserializeOwned>(params: &Value) -> Result<T, Failure> {
    if !params.is_object() {
        return Err(Failure::new(Code::InvalidParams, "\"params\" must be an object"));
    }
    T::deserialize(params)
        .map_err(|error| Failure::new(Code::InvalidParams, format!("bad parameters: {error}")))
}

/// What a method gives back.
pub(super) enum Reply {
    Now(Value),
    Later { session: String, result: LocalBoxFuture<'static, Value> },
}
