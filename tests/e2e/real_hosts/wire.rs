//! The four model protocols, as far as a scripted model needs them.

use serde_json::{Value, json};

use super::model::{Call, LAST_WORDS};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    /// OpenAI chat completions, for Pi.
    Chat,
    /// Anthropic Messages, for Claude Code.
    Messages,
    /// OpenAI Responses, for Codex.
    Responses,
    Gemini,
}

#[derive(Default)]
pub(super) struct Conversation {
    /// Everything that the user said.
    pub prompts: String,
    /// Each tool result, with its call id.
    pub results: Vec<(String, String)>,
}

impl Protocol {
    pub(super) fn of(path: &str) -> Option<Self> {
        let endings = [
            ("/chat/completions", Self::Chat),
            ("/messages", Self::Messages),
            ("/responses", Self::Responses),
            (":streamGenerateContent", Self::Gemini),
        ];
        endings.into_iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, protocol)| protocol)
    }

    pub(super) fn read(self, body: &Value) -> Conversation {
        let (turns, parts, id, result) = match self {
            Self::Chat => ("messages", "content", "/tool_call_id", "/content"),
            Self::Messages => ("messages", "content", "/tool_use_id", "/content"),
            Self::Responses => ("input", "content", "/call_id", "/output"),
            Self::Gemini => ("contents", "parts", "/functionResponse/id", "/functionResponse/response"),
        };
        let mut conversation = Conversation::default();
        for turn in items(&body[turns]) {
            for item in items(&turn[parts]).iter().chain([turn]) {
                if let Some((id, result)) = item.pointer(id).zip(item.pointer(result)) {
                    conversation.results.push((text(id), text(result)));
                }
            }
            if turn["role"] == "user" {
                let said = items(&turn[parts]).iter().map(|part| &part["text"]).chain([&turn[parts]]);
                conversation.prompts.extend(said.filter_map(Value::as_str).flat_map(|said| [said, "\n"]));
            }
        }
        conversation
    }

    /// The event stream of one turn: a call, or else the model's last words.
    pub(super) fn write(self, id: &str, call: Option<&Call>) -> String {
        let unnamed = |event: &Value| format!("data: {event}\n\n");
        let named = |event: &Value| format!("event: {}\n{}", text(&event["type"]), unnamed(event));
        match self {
            Self::Chat => chat(id, call).iter().map(unnamed).collect::<String>() + "data: [DONE]\n\n",
            Self::Messages => messages(id, call).iter().map(named).collect(),
            Self::Responses => responses(id, call).iter().map(named).collect(),
            Self::Gemini => unnamed(&gemini_reply(match call {
                Some(call) => json!({ "functionCall": { "id": id, "name": call.tool, "args": call.input } }),
                None => json!({ "text": LAST_WORDS }),
            })),
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The strings in a value, one a line.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join("\n"),
        Value::Object(block) if block.contains_key("text") => text(&block["text"]),
        Value::Object(fields) => fields.values().map(text).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

fn chat(id: &str, call: Option<&Call>) -> [Value; 2] {
    let (delta, finish) = match call {
        Some(call) => {
            let function = json!({ "name": call.tool, "arguments": call.input.to_string() });
            let calls = json!([{ "index": 0, "id": id, "type": "function", "function": function }]);
            (json!({ "role": "assistant", "tool_calls": calls }), "tool_calls")
        }
        None => (json!({ "role": "assistant", "content": LAST_WORDS }), "stop"),
    };
    [json!({ "index": 0, "delta": delta }), json!({ "index": 0, "delta": {}, "finish_reason": finish })]
        .map(|choice| json!({ "id": id, "object": "chat.completion.chunk", "choices": [choice] }))
}

fn messages(id: &str, call: Option<&Call>) -> [Value; 6] {
    let (block, delta, stop) = match call {
        Some(call) => (
            json!({ "type": "tool_use", "id": id, "name": call.tool, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call.input.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": LAST_WORDS }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant",
        "model": "scripted", "content": [], "usage": usage,
    });
    [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn responses(id: &str, call: Option<&Call>) -> [Value; 3] {
    let item = match call {
        Some(Call { tool, input: Value::String(input) }) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": tool, "input": input })
        }
        Some(Call { tool, input }) => {
            json!({ "type": "function_call", "call_id": id, "name": tool, "arguments": input.to_string() })
        }
        None => {
            let content = json!([{ "type": "output_text", "text": LAST_WORDS }]);
            json!({ "type": "message", "role": "assistant", "id": id, "content": content })
        }
    };
    [
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id } }),
    ]
}

pub(super) fn gemini_reply(part: Value) -> Value {
    json!({ "candidates": [{ "finishReason": "STOP", "content": { "role": "model", "parts": [part] } }] })
}
