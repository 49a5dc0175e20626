//! The hook that runs after a call says in the log how it ended, and can fail nothing.

use serde_json::{Value, json};

use crate::cli::setup::{HOOKED, init, read_json};
use crate::support::scratch::{Ran, Scratch, finish};

const LOG: &str = "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl";
const DEFERS: &str =
    r#"{"logAllowed": true, "permission": {"bash": {"*": {"action": "ask", "defer": true}}}}"#;

/// Runs the command that `init` wrote in `file` for `event`.
fn run_hook(scratch: &Scratch, file: &str, event: &str, payload: &str) -> Ran {
    let hook = read_json(scratch, file)["hooks"][event][0]["hooks"][0]["command"].clone();
    finish(scratch.program("sh").args(["-c", hook.as_str().unwrap()]), payload)
}

#[test]
fn the_log_says_how_a_call_that_was_left_to_the_host_ended() {
    let [claude, codex, gemini] = HOOKED;
    for ((host, file, before), after, resolution) in [
        (claude, "PostToolUse", "host_allowed"),
        (claude, "PostToolUseFailure", "host_allowed"),
        (claude, "PermissionDenied", "host_denied"),
        (codex, "PostToolUse", "host_allowed"),
        (gemini, "AfterTool", "host_allowed"),
    ] {
        let scratch = Scratch::with_policy(DEFERS);
        init(&scratch, &[host]);
        for (event, command) in [(before, "make"), (after, "make other"), (after, "make"), (after, "make")] {
            let payload = json!({
                "session_id": "one", "cwd": scratch.project(), "hook_event_name": event, "reason": "risky",
                "tool_name": if host == "gemini" { "run_shell_command" } else { "Bash" },
                "tool_input": { "command": command },
            });
            assert_eq!(run_hook(&scratch, file, event, &payload.to_string()).stdout, "");
        }
        let lines: Vec<Value> = scratch.read(LOG).lines().map(|line| line.parse().unwrap()).collect();
        let lines: Vec<&Value> = lines.iter().filter(|line| line["event"] != "call.failed").collect();
        let [left, ended] = lines.as_slice() else { panic!("{after}: {lines:#?}") };
        assert_eq!(ended["resolution"], resolution);
        assert_eq!(ended["requestId"], left["requestId"]);
        assert_eq!(ended["host"], host);
        assert_eq!(ended["denialReason"] == "risky", resolution == "host_denied");
    }
}

#[test]
fn a_failure_after_a_call_withholds_nothing() {
    let scratch = Scratch::with_policy(DEFERS);
    for ((host, file, _), event) in HOOKED.into_iter().zip(["PostToolUse", "PostToolUse", "AfterTool"]) {
        init(&scratch, &[host]);
        let ran = run_hook(&scratch, file, event, "not JSON");
        assert!(ran.code == 0 && ran.stdout.is_empty() && ran.stderr.is_empty(), "{ran:?}");
    }
}
