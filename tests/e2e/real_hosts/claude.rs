//! Claude Code.

use std::process::Command;

use serde_json::json;

use super::harness::{FAKE_KEY, Stage, Talk, isolated, run};
use super::model::{Call, call};
use super::scenario::{self, assert_told};
use crate::support::scratch::POLICY;

pub(super) fn claude(stage: &Stage) -> Command {
    claude_in(stage, "manual")
}

pub(super) fn claude_in(stage: &Stage, mode: &str) -> Command {
    let mut command = stage.command(stage.package("@anthropic-ai/claude-code-linux-x64/claude"));
    command
        .envs([("ANTHROPIC_BASE_URL", stage.model.url.as_str()), ("ANTHROPIC_API_KEY", FAKE_KEY)])
        .envs([("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("DISABLE_AUTOUPDATER", "1")])
        .env("CLAUDE_CODE_TMPDIR", stage.scratch.root.join("tmp"))
        .args(["--permission-mode", mode, "--print"]);
    command
}

/// With its own permission for every command, so that only sayso can stop one.
pub(super) fn run_permissive(stage: &Stage, prompt: &str) {
    run(claude(stage).args([prompt, "--allowedTools", "Bash"]));
}

pub(super) fn shell(command: &str) -> Call {
    call("Bash", json!({ "command": command }))
}

#[test]
#[ignore = "runs a real host"]
fn rules_allow_and_deny() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        let read = |file: &str| call("Read", json!({ "file_path": file }));
        // Left to itself, Claude Code would ask about each `touch`, and nobody is there.
        run(claude(stage).arg(scenario::rules_script(stage, shell, read)));
        scenario::assert_rules_held(stage);
    });
}

#[test]
#[ignore = "runs a real host"]
fn an_ask_is_approved_once_and_refused_once_in_the_hosts_prompt() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        let prompt = stage.model.script("asks", [shell("touch asked.yes"), shell("touch asked.no")]);
        let mut host = Talk::start(
            claude(stage)
                .args(["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"])
                .args(["--permission-prompt-tool", "stdio", "--allowedTools", "Bash"]),
        );
        host.send(&json!({ "type": "user", "message": { "role": "user", "content": prompt } }));
        for behavior in ["allow", "deny"] {
            let asked = host.until(|line| line["type"] == "control_request" || line["type"] == "result");
            assert!(asked["request"].to_string().contains("sayso approve"), "{asked}");
            let answer = json!({
                "behavior": behavior,
                "updatedInput": asked["request"]["input"],
                "message": "not today",
            });
            let response =
                json!({ "subtype": "success", "request_id": asked["request_id"], "response": answer });
            host.send(&json!({ "type": "control_response", "response": response }));
        }
        host.until(|line| line["type"] == "result");
        assert!(stage.has("asked.yes") && !stage.has("asked.no"));
        assert_told(stage, "asks", 1, "not today");
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_subagent_is_gated() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        let task = stage.model.script("child", [shell("touch allowed"), shell("touch denied")]);
        let input = json!({
            "description": "child", "prompt": task,
            "subagent_type": "general-purpose", "run_in_background": false,
        });
        run_permissive(stage, &stage.model.script("parent", [call("Agent", input)]));
        assert!(stage.has("allowed") && !stage.has("denied"));
        assert_told(stage, "child", 1, scenario::REASON);
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_broken_policy_lets_nothing_through() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        scenario::break_policy(stage);
        let calls = ["touch denied", "touch allowed", "touch unnamed"].map(shell);
        run_permissive(stage, &stage.model.script("broken", calls));
        assert!(!stage.has("denied") && !stage.has("allowed") && !stage.has("unnamed"));
        assert_told(stage, "broken", 0, scenario::REASON);
        assert_told(stage, "broken", 2, "sayso approve");
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_missing_binary_lets_nothing_through_until_the_hook_is_removed() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        scenario::assert_missing_binary_blocks(stage, shell, |prompt| run_permissive(stage, prompt));
        stage.scratch.run(&["init", "claude", "--uninstall"]);
        run_permissive(stage, &stage.model.script("free", [shell("touch denied")]));
        assert!(stage.has("denied"));
    });
}

#[test]
#[ignore = "runs a real host, and needs zsh"]
fn what_only_zsh_would_run_is_not_allowed() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        let rules = json!({ "bash": { "*": "ask", "echo *": "allow", "ls *": "allow" }, "path": "allow" });
        stage.scratch.write(POLICY, json!({ "permission": rules }).to_string());
        let settings = stage.scratch.write("home/project/.claude/settings.json", "{}");
        let commands = [
            "echo shell=$0",
            "echo x >! .claude/settings.json",
            "functions[ls]='touch denied.function'; ls",
            "echo *(e:'touch denied.glob':)",
        ];
        let prompt = stage.model.script("zsh", commands.map(shell));
        run(claude(stage).env("SHELL", "/usr/bin/zsh").args([&prompt, "--allowedTools", "Bash"]));
        assert_told(stage, "zsh", 0, "/zsh");
        assert_eq!(std::fs::read_to_string(settings).unwrap(), "{}");
        assert!(!stage.has("denied.function") && !stage.has("denied.glob"));
        (1..commands.len()).for_each(|step| assert_told(stage, "zsh", step, "sayso: "));
    });
}
