//! Gemini CLI's commands in the sandbox, when it approves every call by itself.

use std::path::Path;

use sayso_domain::Action;
use serde_json::{Value, json};

use super::replies::decision;
use super::setup::sandboxes_tools;
use crate::confinement::{Launcher, wrapping};
use crate::hosts::User;
use crate::hosts::hook::{Payload, Wrapping, ancestors};

pub(super) struct Wrap;

impl Wrapping for Wrap {
    /// In any other mode it prompts for the added line, whatever a hook says. Ours cannot start inside its own sandbox.
    fn can_wrap(&self, payload: &Payload, root: &Path, user: User) -> bool {
        let is_hooks_shell = |words: &Vec<String>| words.get(1).is_some_and(|word| word == "-c");
        payload.tool() == "run_shell_command"
            && ancestors::command_lines()
                .find(|words| !is_hooks_shell(words))
                .is_some_and(|words| is_yolo(&words))
            && user.environment.get("SANDBOX").is_none()
            && !sandboxes_tools(user.folders, root)
    }

    fn wrap(&self, command: &str, launcher: &Launcher, _user: User) -> String {
        wrapping::explained(&wrapping::by_copy(command, "bash", launcher))
    }

    fn reply(&self, _payload: &Payload, input: Value, verdict: Option<(Action, &str)>) -> Value {
        let mut reply = verdict.map_or_else(|| json!({}), |(action, reason)| decision(action, reason));
        reply["hookSpecificOutput"] = json!({ "hookEventName": "BeforeTool", "tool_input": input });
        reply
    }

    fn output(&self, payload: &Payload) -> Option<(String, bool)> {
        let output = payload.field("tool_response")["llmContent"].as_str()?;
        Some((output.to_owned(), output.contains("\nExit Code: ")))
    }
}

fn is_yolo(words: &[String]) -> bool {
    words.iter().any(|word| matches!(word.as_str(), "-y" | "--yolo" | "--approval-mode=yolo"))
        || words.array_windows().any(|[flag, mode]| flag == "--approval-mode" && mode == "yolo")
}
