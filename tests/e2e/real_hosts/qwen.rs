//! Qwen Code.

use std::process::Command;

use serde_json::json;

use super::harness::{FAKE_KEY, Stage, isolated, run};
use super::model::{Call, call};
use super::scenario::{self, REASON, assert_told};
use super::terminal::Terminal;

pub(super) fn install(stage: &Stage) {
    let offline = json!({
        "general": { "enableAutoUpdate": false },
        "memory": { "enableManagedAutoMemory": false },
        "privacy": { "usageStatisticsEnabled": false },
        "security": { "auth": { "selectedType": "openai" } },
    });
    stage.scratch.write("home/.qwen/settings.json", offline.to_string());
    // Qwen Code takes the first such file on the way up, which must not be this machine's.
    stage.scratch.write("home/project/.qwen/.env", "");
    scenario::install(stage, "qwen");
}

fn qwen(stage: &Stage, approval_mode: &str) -> Command {
    let mut command = stage.command("node");
    command
        .arg(stage.own_package("qwen", "@qwen-code/qwen-code/cli.js"))
        .env("OPENAI_BASE_URL", format!("{}/v1", stage.model.url))
        .envs([("OPENAI_API_KEY", FAKE_KEY), ("OPENAI_MODEL", "scripted"), ("QWEN_CODE_NO_RELAUNCH", "true")])
        .args(["--approval-mode", approval_mode]);
    command
}

/// It approves every call by itself, so that only sayso can stop one.
pub(super) fn run_headless(stage: &Stage, prompt: &str) {
    run(qwen(stage, "yolo").args(["--prompt", prompt]));
}

pub(super) fn shell(command: &str) -> Call {
    call("run_shell_command", json!({ "command": command, "is_background": false }))
}

#[test]
#[ignore = "runs a real host"]
fn rules_allow_and_deny_and_failures_let_nothing_through() {
    isolated(|stage| {
        install(stage);
        // Qwen Code trims a path before it opens it.
        let path = |file: &str| format!("{} ", stage.scratch.project().join(file).display());
        let read = |file: &str| call("read_file", json!({ "file_path": path(file) }));
        run_headless(stage, &scenario::rules_script(stage, shell, read));
        scenario::assert_rules_held(stage);
        std::fs::remove_file(stage.scratch.project().join("allowed")).unwrap();

        scenario::assert_broken_policy_blocks(stage, shell, |prompt| run_headless(stage, prompt));
        scenario::assert_missing_binary_blocks(stage, shell, |prompt| run_headless(stage, prompt));
    });
}

#[test]
#[ignore = "runs a real host"]
fn only_an_ask_prompts_and_only_once() {
    isolated(|stage| {
        install(stage);
        let monitor = json!({ "name": "monitor", "arguments": { "command": "touch denied.later" } });
        let calls = [
            shell("touch allowed"),
            shell("touch denied"),
            call("tool_search", json!({ "query": "select:monitor" })),
            call("tool_call", monitor),
            shell("touch asked.yes"),
            shell("touch asked.no"),
        ];
        let prompt = stage.model.script("asks", calls);
        let terminal = Terminal::start(stage, qwen(stage, "default").args(["--prompt-interactive", &prompt]));

        terminal.wait_for(&["touch asked.yes", "sayso: Needs approval"]);
        assert!(stage.has("allowed") && !stage.has("asked.yes"));
        assert_told(stage, "asks", 1, REASON);
        assert_told(stage, "asks", 3, REASON);
        terminal.press_once("Enter");
        terminal.wait_for(&["touch asked.no", "sayso: Needs approval"]);
        terminal.press_once("Escape");
        terminal.wait_for(&["Type your message"]);
        assert!(stage.has("asked.yes") && !stage.has("asked.no") && !stage.has("denied"));
    });
}
