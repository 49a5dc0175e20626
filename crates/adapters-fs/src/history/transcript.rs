//! The transcripts of Claude Code and Pi. Both put a call in one message and its result in a later one.

use std::collections::VecDeque;

use sayso_domain::ToolCall;
use serde_json::Value;

use super::{PastCall, Vocabulary, text};

const MOST_UNANSWERED: usize = 128;
const LONGEST_KEPT_ARGUMENT: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Transcript {
    /// The folder in which the session began.
    root: Option<String>,
    session: Option<String>,
    /// Calls by id, until their results say whether the user refused them.
    unanswered: VecDeque<(String, PastCall)>,
}

impl Transcript {
    pub(super) fn calls(&mut self, mut line: Value) -> Vec<PastCall> {
        let cwd = text(&line, "cwd");
        let session = text(&line, "sessionId");
        if cwd.is_some() && (self.root.is_none() || line["type"] == "session" || session != self.session) {
            (self.root, self.session) = (cwd.clone(), session);
        }
        let mut message = line.get_mut("message").map(Value::take).unwrap_or_default();
        if message["role"] == "toolResult" {
            let refused = message["isError"] == true && says_refused(&message["content"]);
            return self.answer(&message["toolCallId"], refused).into_iter().collect();
        }
        let Some(Value::Array(blocks)) = message.get_mut("content").map(Value::take) else {
            return Vec::new();
        };
        // Without a person to ask, Claude Code calls its own refusal the user's.
        let rejected =
            line["toolDenialKind"] == "user-rejected" && line["permissionDecision"]["source"] != "config";
        let call = |block: Value| match block["type"].as_str()? {
            "tool_use" => self.begin(block, "input", Vocabulary::Claude, cwd.clone()),
            "toolCall" => self.begin(block, "arguments", Vocabulary::Native, self.root.clone()),
            "tool_result" => {
                let refused = block["is_error"] == true && (rejected || says_refused(&block["content"]));
                self.answer(&block["tool_use_id"], refused)
            }
            _ => None,
        };
        blocks.into_iter().filter_map(call).collect()
    }

    fn begin(
        &mut self,
        mut block: Value,
        input: &str,
        vocabulary: Vocabulary,
        cwd: Option<String>,
    ) -> Option<PastCall> {
        let mut call =
            ToolCall::new(text(&block, "name")?, block.get_mut(input).map(Value::take).unwrap_or_default());
        call.cwd = cwd;
        if let Some(id) = text(&block, "id") {
            // A file's content plays no part in a decision.
            let texts = call.input.as_object().into_iter().flatten().filter_map(|(name, value)| {
                Some((name.clone(), Value::from(format!("{:.LONGEST_KEPT_ARGUMENT$}", value.as_str()?))))
            });
            let mut kept = ToolCall::new(&call.tool, texts.take(8).collect::<serde_json::Map<_, _>>().into());
            kept.cwd.clone_from(&call.cwd);
            self.unanswered.truncate(MOST_UNANSWERED);
            self.unanswered.push_front((id, PastCall::new(kept, vocabulary, self.root.clone())));
        }
        Some(PastCall::new(call, vocabulary, self.root.clone()))
    }

    fn answer(&mut self, id: &Value, refused: bool) -> Option<PastCall> {
        let at = self.unanswered.iter().position(|(known, _)| id == known)?;
        let (_, past) = self.unanswered.remove(at)?;
        refused.then_some(PastCall { is_new: false, refused, ..past })
    }
}

/// Hosts and their permission extensions say so only in words.
fn says_refused(content: &Value) -> bool {
    let text = content.as_str().or_else(|| content[0]["text"].as_str()).unwrap_or_default();
    let start = format!("{text:.400}").to_lowercase();
    let by_user = |verb: &str| {
        [format!("user {verb}"), format!("{verb} by user"), format!("{verb} by the user")]
            .iter()
            .any(|it| start.contains(it))
    };
    start.contains("user doesn't want")
        || ["denied", "refused", "rejected", "declined", "blocked"].into_iter().any(by_user)
}
