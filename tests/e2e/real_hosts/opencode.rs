//! OpenCode.

use std::process::Command;

use serde_json::{Value, json};

use super::harness::{FAKE_KEY, Stage, isolated, run, wait_until};
use super::model::{Call, call};
use super::scenario::{self, assert_told};
use super::terminal::Terminal;

const FOLDER: &str = "home/.config/opencode";

/// `permission` is OpenCode's own.
pub(super) fn install(stage: &Stage, permission: &Value) {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": { "baseURL": format!("{}/v1", stage.model.url), "apiKey": FAKE_KEY },
        "models": { "scripted": { "tool_call": true } },
    });
    let settings = json!({
        "autoupdate": false, "share": "disabled", "snapshot": false, "permission": permission,
        "model": "mock/scripted", "enabled_providers": ["mock"], "provider": { "mock": provider },
    });
    stage.scratch.write(&format!("{FOLDER}/opencode.json"), settings.to_string());
    // OpenCode installs its plugin package into this folder, unless it is there already.
    let folder = stage.scratch.root.join(FOLDER);
    std::os::unix::fs::symlink(stage.own_package("opencode", ""), folder.join("node_modules")).unwrap();
    for file in ["package.json", "package-lock.json"] {
        std::fs::copy(stage.own_package("opencode", "..").join(file), folder.join(file)).unwrap();
    }
    scenario::install(stage, "opencode");
}

fn opencode(stage: &Stage) -> Command {
    let mut command = stage.command(stage.own_package("opencode", "opencode-linux-x64/bin/opencode"));
    for feature in ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "EXTERNAL_SKILLS"] {
        command.env(format!("OPENCODE_DISABLE_{feature}"), "1");
    }
    command.env("npm_config_offline", "true");
    command
}

pub(super) fn run_headless(stage: &Stage, prompt: &str) {
    run(opencode(stage).args(["run", prompt]));
}

pub(super) fn shell(command: &str) -> Call {
    call("bash", json!({ "command": command }))
}

#[test]
#[ignore = "runs a real host"]
fn rules_allow_and_deny_and_failures_let_nothing_through() {
    isolated(|stage| {
        install(stage, &json!({}));
        let read = |file: &str| call("read", json!({ "filePath": file }));
        run_headless(stage, &scenario::rules_script(stage, shell, read));
        scenario::assert_rules_held(stage);
        std::fs::remove_file(stage.scratch.project().join("allowed")).unwrap();

        scenario::assert_broken_policy_blocks(stage, shell, |prompt| run_headless(stage, prompt));

        std::fs::remove_file(&stage.binary).unwrap();
        run_headless(stage, &stage.model.script("missing", [shell("touch allowed")]));
        assert!(!stage.has("allowed"));
        assert_told(stage, "missing", 0, "sayso could not decide this call");
    });
}

#[test]
#[ignore = "runs a real host"]
fn an_ask_is_held_for_one_dialog_whatever_the_host_would_do() {
    isolated(|stage| {
        let own = json!({ "touch allowed*": "ask", "touch asked.yes": "ask", "touch allowed.not": "deny" });
        install(stage, &json!({ "bash": own }));
        let child = stage.model.script("child", [shell("touch asked.no")]);
        let calls = [
            shell("touch allowed"),
            shell("touch allowed.not"),
            shell("touch unruled"),
            shell("touch asked.yes"),
            call("task", json!({ "description": "a child", "prompt": child, "subagent_type": "general" })),
        ];
        let prompt = stage.model.script("asks", calls);
        let terminal = Terminal::start(stage, opencode(stage).args(["--prompt", &prompt]));

        terminal.wait_for(&["touch asked.yes", "Needs approval", "Yes, for this session"]);
        assert!(stage.has("allowed") && stage.has("unruled"));
        assert!(!stage.has("allowed.not") && !stage.has("asked.yes"));
        terminal.press_once("Enter");
        terminal.wait_for(&["touch asked.no", "Yes, for this subagent"]);
        terminal.press_once("Escape");
        wait_until("the subagent hears the answer", || stage.model.requests("child").len() > 1);
        assert!(stage.has("asked.yes") && !stage.has("asked.no"));
        assert_told(stage, "child", 0, "denied this call");
    });
}
