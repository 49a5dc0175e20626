//! In each real host a script deletes untracked work, the model is told, and `sayso undo` brings the work back.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::harness::{Stage, isolated, run};
use super::model::{Call, call};
use super::{claude, codex, copilot, gemini, opencode, pi, qwen, scenario};
use crate::support::scratch::POLICY;

fn set_up(stage: &Stage, is_confined: bool) {
    stage
        .scratch
        .write(POLICY, json!({ "extends": ["preset:standard"], "sandbox": is_confined }).to_string());
    stage.scratch.write("home/project/notes/idea.md", "a week of work");
    let script = stage.scratch.write("home/project/reset", "#!/bin/sh\nrm -r notes\n");
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
}

fn assert_work_comes_back(stage: &Stage, shell: fn(&str) -> Call, run: impl FnOnce(&Stage, &str)) {
    run(stage, &stage.model.script("mess", [shell("./reset")]));
    assert!(!stage.has("notes"), "{}", stage.model.result("mess", 0));
    let requests = serde_json::to_string(&stage.model.requests("mess")).unwrap();
    for told in ["`./reset` deleted `notes/idea.md`", "sayso undo "] {
        assert!(requests.contains(told), "no {told} after: {}", stage.model.result("mess", 0));
    }
    stage.sayso(&["undo", "--yes"]);
    assert_eq!(stage.scratch.read("home/project/notes/idea.md"), "a week of work");
}

/// `run` must start a host that has nobody to ask, and that does not allow the script by itself.
fn assert_no_store_means_no_allow(stage: &Stage, shell: fn(&str) -> Call, run: impl FnOnce(&Stage, &str)) {
    std::fs::remove_dir_all(stage.scratch.root.join("home/.local/state/sayso/changes")).unwrap();
    stage.scratch.write("home/.local/state/sayso/changes", "not a folder");
    run(stage, &stage.model.script("unsafe", [shell("./reset")]));
    assert!(stage.has("notes/idea.md"), "{}", stage.model.result("unsafe", 0));
}

#[test]
#[ignore = "runs a real host"]
fn claude_confined() {
    isolated(|stage| {
        set_up(stage, true);
        stage.sayso(&["init", "claude"]);
        let start = |stage: &Stage, prompt: &str| drop(run(claude::claude(stage).arg(prompt)));
        assert_work_comes_back(stage, claude::shell, start);
        assert_no_store_means_no_allow(stage, claude::shell, start);
    });
}

#[test]
#[ignore = "runs a real host"]
fn claude_unconfined() {
    isolated(|stage| {
        set_up(stage, false);
        stage.sayso(&["init", "claude"]);
        assert_work_comes_back(stage, claude::shell, claude::run_permissive);
    });
}

#[test]
#[ignore = "runs a real host"]
fn codex_confined() {
    isolated(|stage| {
        codex::install(stage);
        set_up(stage, true);
        let never_asks = ["--config", r#"approval_policy="never""#];
        let start = |stage: &Stage, prompt: &str| drop(run(codex::exec(stage, prompt).args(never_asks)));
        assert_work_comes_back(stage, codex::shell, start);
        assert_no_store_means_no_allow(stage, codex::shell, start);
        scenario::assert_told(stage, "unsafe", 0, "cannot be undone");
    });
}

#[test]
#[ignore = "runs a real host"]
fn pi_confined() {
    isolated(|stage| {
        pi::install(stage);
        std::fs::remove_dir_all(stage.scratch.root.join("home/.pi/agent/extensions/pi-permission-system"))
            .unwrap();
        set_up(stage, true);
        let shell = |command: &str| call("bash", json!({ "command": command }));
        let start = |stage: &Stage, prompt: &str| drop(run(pi::pi(stage).args(["-p", prompt])));
        assert_work_comes_back(stage, shell, start);
        assert_no_store_means_no_allow(stage, shell, start);
        scenario::assert_told(stage, "unsafe", 0, "cannot be undone");
    });
}

#[test]
#[ignore = "runs a real host"]
fn gemini_unconfined() {
    isolated(|stage| {
        gemini::install(stage);
        set_up(stage, true);
        assert_work_comes_back(stage, gemini::shell, gemini::run_headless);
        let start = |stage: &Stage, prompt: &str| {
            drop(run(gemini::gemini_in(stage, "auto_edit").args(["-p", prompt])))
        };
        assert_no_store_means_no_allow(stage, gemini::shell, start);
    });
}

#[test]
#[ignore = "runs a real host"]
fn copilot_unconfined() {
    isolated(|stage| {
        scenario::install(stage, "copilot");
        set_up(stage, false);
        assert_work_comes_back(stage, copilot::shell, copilot::run_headless);
    });
}

#[test]
#[ignore = "runs a real host"]
fn qwen_unconfined() {
    isolated(|stage| {
        qwen::install(stage);
        set_up(stage, false);
        assert_work_comes_back(stage, qwen::shell, qwen::run_headless);
    });
}

#[test]
#[ignore = "runs a real host"]
fn opencode_unconfined() {
    isolated(|stage| {
        opencode::install(stage, &Value::from("allow"));
        set_up(stage, false);
        assert_work_comes_back(stage, opencode::shell, opencode::run_headless);
    });
}
