//! Gemini CLI.

use std::process::Command;

use serde_json::json;

use super::harness::{FAKE_KEY, Stage, isolated, run};
use super::model::{Call, call};
use super::scenario::{self, assert_told};
use super::terminal::Terminal;

pub(super) fn install(stage: &Stage) {
    let offline = json!({
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        "privacy": { "usageStatisticsEnabled": false },
        "security": { "auth": { "selectedType": "gemini-api-key" } },
    });
    stage.scratch.write("home/.gemini/settings.json", offline.to_string());
    // Gemini CLI takes the first such file on the way up, which must not be this machine's.
    stage.scratch.write("home/project/.gemini/.env", "");
    scenario::install(stage, "gemini");
}

/// It approves every call by itself, so that only sayso can stop one.
pub(super) fn gemini(stage: &Stage) -> Command {
    gemini_in(stage, "yolo")
}

pub(super) fn gemini_in(stage: &Stage, mode: &str) -> Command {
    let mut command = stage.node("@google/gemini-cli/bundle/gemini.js");
    command
        .envs([("GOOGLE_GEMINI_BASE_URL", stage.model.url.as_str()), ("GEMINI_API_KEY", FAKE_KEY)])
        .envs([("GEMINI_CLI_TRUST_WORKSPACE", "true"), ("GEMINI_CLI_NO_RELAUNCH", "true")])
        .args(["--model", "gemini-2.5-pro", "--approval-mode", mode]);
    command
}

pub(super) fn run_headless(stage: &Stage, prompt: &str) {
    run(gemini(stage).args(["--prompt", prompt]));
}

fn open_screen<'a>(stage: &'a Stage, prompt: &str) -> Terminal<'a> {
    Terminal::start(stage, gemini(stage).args(["--prompt-interactive", prompt]))
}

fn wait_for_prompt(terminal: &Terminal, command: &str) {
    terminal.wait_for(&[command, "Allow once", "sayso: Needs approval"]);
}

pub(super) fn shell(command: &str) -> Call {
    call("run_shell_command", json!({ "command": command }))
}

#[test]
#[ignore = "runs a real host"]
fn rules_allow_and_deny() {
    isolated(|stage| {
        install(stage);
        // Gemini CLI strips the `@` after the hook has seen the path.
        let read = |file: &str| call("read_file", json!({ "file_path": format!("@{file}") }));
        run_headless(stage, &scenario::rules_script(stage, shell, read));
        scenario::assert_rules_held(stage);
    });
}

#[test]
#[ignore = "runs a real host"]
fn an_ask_is_approved_once_and_refused_once_in_the_hosts_prompt() {
    isolated(|stage| {
        install(stage);
        let prompt = stage.model.script("asks", [shell("touch asked.yes"), shell("touch asked.no")]);
        let terminal = open_screen(stage, &prompt);
        wait_for_prompt(&terminal, "touch asked.yes");
        assert!(!stage.has("asked.yes"));
        terminal.press_until("Enter", "touch asked.no");
        wait_for_prompt(&terminal, "touch asked.no");
        terminal.press_until("Escape", "Request cancelled");
        assert!(stage.has("asked.yes") && !stage.has("asked.no"));
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_broken_policy_lets_nothing_through() {
    isolated(|stage| {
        install(stage);
        scenario::break_policy(stage);
        let prompt = stage.model.script("broken", ["touch denied", "touch allowed"].map(shell));
        let terminal = open_screen(stage, &prompt);
        wait_for_prompt(&terminal, "touch allowed");
        assert!(!stage.has("denied") && !stage.has("allowed"));
        assert_told(stage, "broken", 0, scenario::REASON);
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_missing_binary_lets_nothing_through() {
    isolated(|stage| {
        install(stage);
        scenario::assert_missing_binary_blocks(stage, shell, |prompt| run_headless(stage, prompt));
    });
}
