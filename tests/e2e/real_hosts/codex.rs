//! Codex.

use std::process::Command;

use serde_json::json;

use super::harness::{FAKE_KEY, Stage, Talk, isolated, run, wait_until};
use super::model::{Call, call};
use super::scenario::{self, assert_told};

pub(super) const CONFIG: &str = "home/.codex/config.toml";
const OFFLINE: &str = r#"
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
[features]
apps = false
daemon_auto_start = false
daemon_updates = false
plugins = false
remote_plugin = false
unbounded_connection_retries = false
[model_providers.scripted]
name = "scripted"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"#;

fn codex(stage: &Stage) -> Command {
    let mut command =
        stage.command(stage.package("@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"));
    command.env("SCRIPTED_KEY", FAKE_KEY);
    command
}

/// Codex's own sandbox is off, so that only sayso can stop a command.
pub(super) fn exec(stage: &Stage, prompt: &str) -> Command {
    let mut command = codex(stage);
    command.args(["exec", "--skip-git-repo-check", "--json", "--sandbox", "danger-full-access", prompt]);
    command
}

pub(super) fn shell(command: &str) -> Call {
    call("exec_command", json!({ "cmd": command, "login": false, "yield_time_ms": 30_000 }))
}

pub(super) fn configure(stage: &Stage) {
    stage.scratch.write(CONFIG, format!("{OFFLINE}base_url = \"{}/v1\"\n", stage.model.url));
}

fn install_untrusted(stage: &Stage) {
    configure(stage);
    scenario::install(stage, "codex");
}

/// Does what a user does in `/hooks`, with the keys and hashes that Codex itself gives.
fn trust_hooks(stage: &Stage) {
    let mut server = Talk::start(codex(stage).arg("app-server"));
    let client = json!({ "clientInfo": { "name": "sayso-tests", "version": "0" } });
    server.send(&json!({ "id": 1, "method": "initialize", "params": client }));
    server.until(|line| line["id"] == 1);
    server.send(&json!({ "method": "initialized" }));
    server.send(&json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [stage.scratch.project()] } }));
    let listed = server.until(|line| line["id"] == 2);
    server.finish();
    let mut config = stage.scratch.read(CONFIG);
    for hook in listed["result"]["data"][0]["hooks"].as_array().unwrap() {
        config += &format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    stage.scratch.write(CONFIG, config);
}

pub(super) fn install(stage: &Stage) {
    install_untrusted(stage);
    trust_hooks(stage);
}

#[test]
#[ignore = "runs a real host"]
fn rules_allow_and_deny() {
    isolated(|stage| {
        install(stage);
        // Codex has no tool that reads a text file.
        let read = |file: &str| shell(&format!("cat {file}"));
        run(&mut exec(stage, &scenario::rules_script(stage, shell, read)));
        scenario::assert_rules_held(stage);
    });
}

#[test]
#[ignore = "runs a real host"]
fn one_denied_file_stops_a_whole_patch() {
    isolated(|stage| {
        install(stage);
        let patch = |files: &[&str]| {
            let added: String = files.iter().map(|file| format!("*** Add File: {file}\n+new\n")).collect();
            call("apply_patch", json!(format!("*** Begin Patch\n{added}*** End Patch\n")))
        };
        let prompt = stage.model.script("patches", [patch(&["a.txt"]), patch(&["b.txt", "new.secret"])]);
        run(&mut exec(stage, &prompt));
        assert!(stage.has("a.txt") && !stage.has("b.txt") && !stage.has("new.secret"));
        assert_told(stage, "patches", 1, "*.secret");
    });
}

#[test]
#[ignore = "runs a real host"]
fn an_ask_is_approved_once_and_refused_once_in_the_inbox() {
    isolated(|stage| {
        install(stage);
        let mut inbox = Talk::start(stage.command(&stage.binary).args(["inbox", "--json"]));
        wait_until("the inbox serves", || !stage.sayso(&["doctor"]).stdout.contains("not serving"));
        let prompt = stage.model.script("asks", [shell("touch asked.yes"), shell("touch asked.no")]);
        let mut host = Talk::start(&mut exec(stage, &prompt));
        host.close_input();
        for (subject, answer) in [("touch asked.yes", "once"), ("touch asked.no", "deny")] {
            let ask = inbox.until(|line| line["id"].is_string());
            assert_eq!(ask["subject"], subject);
            inbox.send(&json!({ "id": ask["id"], "answer": answer, "reason": "not today" }));
        }
        host.finish();
        assert!(stage.has("asked.yes") && !stage.has("asked.no"));
        assert_told(stage, "asks", 1, "not today");
    });
}

#[test]
#[ignore = "runs a real host"]
fn without_an_inbox_an_ask_is_refused_until_it_is_approved() {
    isolated(|stage| {
        install(stage);
        run(&mut exec(stage, &stage.model.script("first", [shell("touch asked")])));
        assert!(!stage.has("asked"));
        scenario::approve_as_told(stage, &stage.model.result("first", 0));
        run(&mut exec(stage, &stage.model.script("retry", [shell("touch asked"), shell("touch asked")])));
        assert!(stage.has("asked"));
        assert_told(stage, "retry", 1, "sayso approve");
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_broken_policy_lets_nothing_through() {
    isolated(|stage| {
        install(stage);
        scenario::break_policy(stage);
        let calls = ["touch denied", "touch allowed", "touch unnamed"].map(shell);
        run(&mut exec(stage, &stage.model.script("broken", calls)));
        assert!(!stage.has("denied") && !stage.has("allowed") && !stage.has("unnamed"));
        assert_told(stage, "broken", 0, scenario::REASON);
        assert_told(stage, "broken", 2, "sayso approve");
    });
}

#[test]
#[ignore = "runs a real host"]
fn a_missing_binary_lets_nothing_through() {
    isolated(|stage| {
        install(stage);
        scenario::assert_missing_binary_blocks(stage, shell, |prompt| drop(run(&mut exec(stage, prompt))));
    });
}

#[test]
#[ignore = "runs a real host"]
fn doctor_agrees_with_codex_about_trust() {
    isolated(|stage| {
        let doctor = || stage.scratch.run(&["doctor", "codex"]);
        let is_gated = |file: &str| {
            run(&mut exec(stage, &stage.model.script(file, [shell(&format!("touch {file}"))])));
            !stage.has(file)
        };
        install_untrusted(stage);
        assert!(doctor().stdout.contains("is not trusted yet") && !is_gated("denied1"));
        trust_hooks(stage);
        assert!(doctor().code == 0 && is_gated("denied2"));
        // This names another copy of the program.
        stage.scratch.run(&["init", "codex"]);
        assert!(doctor().stdout.contains("has changed since it was trusted") && !is_gated("denied3"));
    });
}
