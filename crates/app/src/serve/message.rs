//! JSON-RPC 2.0 messages, as they come in.

use futures::future::LocalBoxFuture;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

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

/// What can still be read of a line that is too deep, or holds a string that is not Unicode.
#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    id: Value,
    method: Option<IgnoredAny>,
}

impl Message {
    pub(super) fn parse(line: Result<String, String>) -> Self {
        let invalid = |id, code, why: &str| Self::Invalid { id, failure: Failure::new(code, why) };
        let text = match line {
            Ok(text) => text,
            Err(why) => return invalid(Value::Null, Code::Parse, &why),
        };
        let mut fields = match serde_json::from_str(&text) {
            Ok(Value::Object(fields)) => fields,
            Ok(_) => return invalid(Value::Null, Code::InvalidRequest, "a line must hold one JSON object"),
            Err(error) => {
                let why = format!("the line is not valid JSON: {error}");
                return match serde_json::from_str(&text) {
                    Ok(Envelope { id, method: None }) if !id.is_null() => {
                        Self::Response { id, result: Err(why) }
                    }
                    Ok(Envelope { id, .. }) => invalid(id, Code::Parse, &why),
                    Err(_) => invalid(Value::Null, Code::Parse, &why),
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
