//! GitHub Copilot CLI.

use std::process::Command;

use serde_json::json;

use super::harness::{FAKE_KEY, Stage, isolated, run};
use super::model::{Call, LAST_WORDS, call};
use super::scenario::{self, assert_told};
use super::terminal::Terminal;

/// It approves every call by itself, so that only sayso can stop one.
pub(super) fn copilot(stage: &Stage) -> Command {
    let trust = json!({ "trustedFolders": [stage.scratch.project()] });
    stage.scratch.write("home/.copilot/config.json", trust.to_string());
    let mut command = stage.command(stage.own_package("copilot", "@github/copilot-linux-x64/copilot"));
    command
        .envs([("COPILOT_OFFLINE", "true"), ("COPILOT_AUTO_UPDATE", "false"), ("COPILOT_MODEL", "scripted")])
        .env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", stage.model.url))
        .env("COPILOT_PROVIDER_API_KEY", FAKE_KEY)
        // A project's hook finds sayso on PATH.
        .env("PATH", format!("{}:/usr/bin:/bin", stage.binary.parent().unwrap().display()))
        .arg("--allow-all");
    command
}

pub(super) fn run_headless(stage: &Stage, prompt: &str) {
    run(copilot(stage).args(["--prompt", prompt]));
}

pub(super) fn shell(command: &str) -> Call {
    call("bash", json!({ "command": command, "description": "a marker" }))
}

#[test]
#[ignore = "runs a real host"]
fn rules_allow_and_deny_and_failures_let_nothing_through() {
    isolated(|stage| {
        scenario::install(stage, "copilot");
        let view = |file: &str| call("view", json!({ "path": file }));
        run_headless(stage, &scenario::rules_script(stage, shell, view));
        scenario::assert_rules_held(stage);
        std::fs::remove_file(stage.scratch.project().join("allowed")).unwrap();

        scenario::assert_broken_policy_blocks(stage, shell, |prompt| run_headless(stage, prompt));

        std::fs::remove_file(&stage.binary).unwrap();
        run_headless(stage, &stage.model.script("missing", [shell("touch allowed")]));
        assert!(!stage.has("allowed"));
        assert_told(stage, "missing", 0, "Denied by preToolUse hook");
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_projects_claude_code_hook_gates_copilots_tools() {
    isolated(|stage| {
        scenario::install(stage, "copilot");
        stage.sayso(&["init", "copilot", "--uninstall"]);
        stage.sayso(&["init", "claude", "--project"]);
        let search = |file: &str| {
            call(
                "grep",
                json!({ "pattern": "e", "paths": format!("open.txt {file}"), "output_mode": "content" }),
            )
        };
        let prompt = scenario::rules_script(stage, shell, |file| match file {
            "open.txt" => call("view", json!({ "path": file })),
            secret => search(secret),
        });
        run_headless(stage, &prompt);
        scenario::assert_rules_held(stage);
    });
}

#[test]
#[ignore = "runs a real host"]
fn two_hooks_ask_once_and_neither_overrides_the_hosts_deny() {
    isolated(|stage| {
        scenario::install(stage, "copilot");
        stage.sayso(&["init", "claude", "--project"]);
        let rules =
            r#"{"permission": {"bash": {"touch *": "ask", "mkdir *": "ask", "mkdir allowed": "allow"}}}"#;
        stage.scratch.write(crate::support::scratch::POLICY, rules);
        let commands = ["mkdir allowed", "mkdir asked", "touch asked.yes", "touch asked.no"];
        let prompt = stage.model.script("asks", commands.map(shell));
        let arguments = ["--deny-tool", "shell(mkdir)", "--interactive", &prompt];
        let terminal = Terminal::start(stage, copilot(stage).args(arguments));

        terminal.wait_for(&["touch asked.yes", "sayso: Needs approval", "Do you want"]);
        assert!(!stage.has("asked.yes"));
        terminal.press_once("Enter");
        terminal.wait_for(&["touch asked.no", "sayso: Needs approval", "Do you want"]);
        terminal.press_once("Escape");
        terminal.wait_for(&[LAST_WORDS]);
        assert!(stage.has("asked.yes") && !stage.has("asked.no"));
        assert!(!stage.has("allowed") && !stage.has("asked"));
        assert_told(stage, "asks", 1, "--deny-tool shell(mkdir)");
    });
}
