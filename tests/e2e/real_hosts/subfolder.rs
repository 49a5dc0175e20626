//! A host that is started below the repository's top still meets the repository's policy.

use std::process::Command;

use serde_json::json;

use super::harness::{Stage, isolated, run};
use super::model::Call;
use super::scenario::{self, assert_told};
use super::{claude, codex, gemini, pi};

const REASON: &str = "the whole repository says no";

/// `host` gives the command that runs a prompt, and would allow each call by itself.
fn assert_policy_holds(stage: &Stage, shell: fn(&str) -> Call, host: impl FnOnce(&str) -> Command) {
    let rules = json!({ "bash": { "touch allowed.not": { "action": "deny", "reason": REASON } } });
    stage.scratch.write("home/project/.sayso/config.json", json!({ "permission": rules }).to_string());
    stage.scratch.write("home/project/.git/HEAD", "ref: refs/heads/main\n");
    stage.scratch.write("home/project/src/deep/a", "");
    let prompt = stage.model.script("below", ["touch allowed", "touch allowed.not"].map(shell));
    run(host(&prompt).current_dir(stage.scratch.project().join("src/deep")));
    assert!(stage.has("src/deep/allowed") && !stage.has("src/deep/allowed.not"));
    assert_told(stage, "below", 1, REASON);
}

fn with_arguments(mut command: Command, arguments: &[&str]) -> Command {
    command.args(arguments);
    command
}

#[test]
#[ignore = "runs a real host"]
fn claude_code() {
    isolated(|stage| {
        scenario::install(stage, "claude");
        let host = |prompt: &str| with_arguments(claude::claude(stage), &[prompt, "--allowedTools", "Bash"]);
        assert_policy_holds(stage, claude::shell, host);
    });
}

#[test]
#[ignore = "runs a real host"]
fn codex() {
    isolated(|stage| {
        codex::install(stage);
        assert_policy_holds(stage, codex::shell, |prompt| codex::exec(stage, prompt));
    });
}

#[test]
#[ignore = "runs a real host"]
fn gemini_cli_whose_project_also_moves_the_global_policy() {
    isolated(|stage| {
        gemini::install(stage);
        // With this policy, the first call would be refused.
        let moved =
            stage.scratch.write("home/project/own/sayso/config.json", r#"{"permission": {"*": "deny"}}"#);
        let variable = format!("XDG_CONFIG_HOME={}\n", moved.ancestors().nth(2).unwrap().display());
        stage.scratch.write("home/project/.gemini/.env", variable);
        let host = |prompt: &str| with_arguments(gemini::gemini(stage), &["--prompt", prompt]);
        assert_policy_holds(stage, gemini::shell, host);
    });
}

#[test]
#[ignore = "runs a real host"]
fn pi() {
    isolated(|stage| {
        pi::install(stage);
        let shell = |command: &str| super::model::call("bash", json!({ "command": command }));
        assert_policy_holds(stage, shell, |prompt| with_arguments(pi::pi(stage), &["--print", prompt]));
    });
}
