//! Copilot CLI's commands in the sandbox, when it approves every call by itself.

use std::path::Path;

use sayso_domain::Action;
use serde_json::{Value, json};

use super::replies::pre_tool_use;
use crate::confinement::{Launcher, wrapping};
use crate::hosts::User;
use crate::hosts::hook::{Payload, Wrapping, ancestors};

pub(super) struct Wrap;

impl Wrapping for Wrap {
    /// Otherwise it prompts for the added line, since an allow of ours would override its own deny rules.
    fn can_wrap(&self, payload: &Payload, _root: &Path, _user: User) -> bool {
        payload.tool() == "bash" && ancestors::command_lines().any(|words| allows_all(&words))
    }

    fn wrap(&self, command: &str, launcher: &Launcher, _user: User) -> String {
        wrapping::by_restart(command, launcher)
    }

    fn reply(&self, payload: &Payload, input: Value, verdict: Option<(Action, &str)>) -> Value {
        let said = verdict.and_then(|(action, reason)| pre_tool_use(payload, action, reason));
        let mut reply = said.unwrap_or_else(|| json!({}));
        reply["modifiedArgs"] = input;
        reply
    }

    fn output(&self, payload: &Payload) -> Option<(String, bool)> {
        let output = payload.field("toolResult")["textResultForLlm"].as_str()?;
        Some((output.to_owned(), !output.trim_end().ends_with("exit code 0>")))
    }
}

fn allows_all(words: &[String]) -> bool {
    let has = |flag: &str| words.iter().any(|word| word == flag);
    has("--allow-all") || has("--yolo") || (has("--allow-all-tools") && has("--allow-all-paths"))
}
