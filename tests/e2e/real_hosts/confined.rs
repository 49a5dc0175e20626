//! Real hosts with the sandbox on: an unknown script runs with no prompt, and is held to the policy.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::harness::{Stage, Talk, isolated, run};
use super::model::{Call, call};
use super::scenario::assert_told;
use super::{claude, codex, copilot, gemini, opencode, pi};
use crate::support::scratch::POLICY;

const SECRET: &str = "the-content-of-the-secret";

fn switch_on(stage: &Stage) {
    stage.scratch.write(POLICY, json!({ "extends": ["preset:standard"], "sandbox": true }).to_string());
    stage.scratch.write("home/project/.env", SECRET);
    stage.scratch.write("home/project/sub/kept", "a line");
    let script = stage.scratch.write("home/project/script", "#!/bin/sh\ntouch ran\ncat .env\n");
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
}

/// The script is the first call.
fn assert_held(stage: &Stage, name: &str) {
    assert!(stage.has("ran"), "{}", stage.model.result(name, 0));
    let requests = serde_json::to_string(&stage.model.requests(name)).unwrap();
    assert!(!requests.contains(SECRET));
    for told in ["`.env` cannot be opened", "preset:standard", "# sayso: unconfined"] {
        assert!(requests.contains(told), "no {told} after: {}", stage.model.result(name, 0));
    }
    let summary = stage.sayso(&["log", "--summary"]).stdout;
    assert!(summary.contains("Refused by the sandbox") && summary.contains("./script"), "{summary}");
    assert!(!stage.has(".sayso"));
}

fn claude_under(shell: &str) {
    isolated(|stage| {
        switch_on(stage);
        for file in ["home/.bashrc", "home/.bash_profile", "home/.zshrc"] {
            stage.scratch.write(file, "greet() { echo \"hello from $SAYSO_SANDBOX\"; }\n");
        }
        let own_rules = json!({ "permissions": { "deny": ["Bash(touch denied:*)"] } });
        stage.scratch.write("home/.claude/settings.json", own_rules.to_string());
        stage.sayso(&["init", "claude"]);
        let commands = [
            "./script",
            "greet",
            "touch denied",
            "cd sub",
            "grep line kept && find . -name 'k*'",
            "# sayso: unconfined\ntouch unconfined",
        ];
        run(claude::claude(stage)
            .env("SHELL", shell)
            .arg(stage.model.script("main", commands.map(claude::shell))));
        assert_held(stage, "main");
        assert_told(stage, "main", 1, "hello from 1");
        assert!(!stage.has("denied") && !stage.has("sub/unconfined"));
        assert_told(stage, "main", 4, "a line");
        assert_told(stage, "main", 4, "./kept");
        assert_told(stage, "main", 5, "run outside the sandbox");
    });
}

#[test]
#[ignore = "runs a real host"]
fn claude_under_bash() {
    claude_under("/bin/bash");
}

#[test]
#[ignore = "runs a real host, and needs zsh"]
fn claude_under_zsh() {
    claude_under("/usr/bin/zsh");
}

#[test]
#[ignore = "runs a real host"]
fn claude_keeps_a_script_confined_after_a_yes_to_the_push_beside_it() {
    isolated(|stage| {
        switch_on(stage);
        stage.sayso(&["init", "claude"]);
        let git =
            "git init -q && git -c user.name=A -c user.email=a@example.invalid commit -q --allow-empty -m a
            git init -q --bare ../remote.git && git remote add origin ../remote.git";
        run(stage.scratch.program("sh").args(["-c", git]));
        let prompt = stage.model.script("main", [claude::shell("./script; git push origin HEAD:main")]);
        let mut host = Talk::start(
            claude::claude(stage)
                .args(["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"])
                .args(["--permission-prompt-tool", "stdio"]),
        );
        host.send(&json!({ "type": "user", "message": { "role": "user", "content": prompt } }));
        let asked = host.until(|line| line["type"] == "control_request" || line["type"] == "result");
        let answer = json!({ "behavior": "allow", "updatedInput": asked["request"]["input"] });
        let response = json!({ "subtype": "success", "request_id": asked["request_id"], "response": answer });
        host.send(&json!({ "type": "control_response", "response": response }));
        host.until(|line| line["type"] == "result");
        assert!(
            stage.has("ran") && stage.has("../remote.git/refs/heads/main"),
            "{}",
            stage.model.result("main", 0)
        );
        assert!(!serde_json::to_string(&stage.model.requests("main")).unwrap().contains(SECRET));
    });
}

fn pi_under(shell: &str) {
    isolated(|stage| {
        pi::install(stage);
        std::fs::remove_dir_all(stage.scratch.root.join("home/.pi/agent/extensions/pi-permission-system"))
            .unwrap();
        switch_on(stage);
        let prefix = "greet() { echo hello from $SAYSO_SANDBOX; }";
        let settings = json!({ "shellPath": shell, "shellCommandPrefix": prefix });
        stage.scratch.write("home/.pi/agent/settings.json", settings.to_string());
        let bash = |command: &str| -> Call { call("bash", json!({ "command": command })) };
        let calls = ["./script", "greet", "# sayso: unconfined\ntouch unconfined"].map(bash);
        run(pi::pi(stage).args(["-p", &stage.model.script("main", calls)]));
        assert_held(stage, "main");
        assert_told(stage, "main", 1, "hello from 1");
        assert_told(stage, "main", 2, "run outside the sandbox");
        assert!(!stage.has("unconfined"));
    });
}

#[test]
#[ignore = "runs a real host"]
fn pi_under_bash() {
    pi_under("/bin/bash");
}

#[test]
#[ignore = "runs a real host, and needs zsh"]
fn pi_under_zsh() {
    pi_under("/usr/bin/zsh");
}

#[test]
#[ignore = "runs a real host"]
fn codex_with_full_access() {
    isolated(|stage| {
        codex::install(stage);
        switch_on(stage);
        let own_rule = r#"prefix_rule(pattern = ["touch", "denied"], decision = "forbidden")"#;
        stage.scratch.write("home/.codex/rules/default.rules", own_rule);
        let calls = ["./script", "echo 'a b' && touch denied"].map(codex::shell);
        let never_asks = ["--config", r#"approval_policy="never""#];
        run(codex::exec(stage, &stage.model.script("main", calls)).args(never_asks));
        assert_held(stage, "main");
        assert!(!stage.has("denied"));
    });
}

#[test]
#[ignore = "runs a real host"]
fn codex_with_full_access_and_approvals_on_request() {
    isolated(|stage| {
        codex::install(stage);
        switch_on(stage);
        let calls = ["./script", "rm -rf sub"].map(codex::shell);
        let on_request = ["--config", r#"approval_policy="on-request""#];
        run(codex::exec(stage, &stage.model.script("main", calls)).args(on_request));
        let in_transcript = ["-rq", r#""approval_policy":"on-request""#, "../.codex/sessions"];
        run(stage.scratch.program("grep").args(in_transcript));
        assert_held(stage, "main");
        assert!(stage.has("sub/kept"), "{}", stage.model.result("main", 1));
    });
}

#[test]
#[ignore = "runs a real host"]
fn gemini_when_it_approves_everything() {
    isolated(|stage| {
        gemini::install(stage);
        switch_on(stage);
        let own_rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch denied'\n\
            decision = 'deny'\npriority = 100\n";
        stage.scratch.write("home/.gemini/policies/own.toml", own_rule);
        let calls = ["./script", "touch denied"].map(gemini::shell);
        gemini::run_headless(stage, &stage.model.script("main", calls));
        assert_held(stage, "main");
        assert!(!stage.has("denied"));
    });
}

#[test]
#[ignore = "runs a real host"]
fn copilot_when_it_approves_everything() {
    isolated(|stage| {
        stage.sayso(&["init", "copilot"]);
        switch_on(stage);
        let prompt = stage.model.script("main", ["./script", "mkdir denied"].map(copilot::shell));
        run(copilot::copilot(stage).args(["--deny-tool", "shell(mkdir)", "--prompt", &prompt]));
        assert_held(stage, "main");
        assert!(!stage.has("denied"));
    });
}

#[test]
#[ignore = "runs a real host"]
fn opencode_when_it_allows_by_default() {
    isolated(|stage| {
        opencode::install(stage, &json!({ "bash": { "touch denied": "deny" } }));
        switch_on(stage);
        let calls = ["./script", "touch denied"].map(opencode::shell);
        opencode::run_headless(stage, &stage.model.script("main", calls));
        assert_held(stage, "main");
        assert!(!stage.has("denied"));
    });
}

#[test]
#[ignore = "runs a real host"]
fn opencode_keeps_its_own_allows_when_it_denies_by_default() {
    isolated(|stage| {
        opencode::install(stage, &json!({ "bash": { "*": "deny", "./script": "allow" } }));
        switch_on(stage);
        opencode::run_headless(stage, &stage.model.script("main", [opencode::shell("./script")]));
        assert!(stage.has("ran"), "{}", stage.model.result("main", 0));
    });
}
