//! What every host that takes a hook must show. Each command is a `touch`, so a file tells whether it ran.

use super::harness::Stage;
use super::model::Call;
use crate::support::scratch::POLICY;

pub(super) const REASON: &str = "that file is kept for Tuesdays";
const SECRET: &str = "the-content-of-the-secret";
const RULES: &str = r#"{"permission": {
  "read": "allow",
  "bash": {
    "cat *": "allow",
    "touch allowed*": "allow",
    "touch asked*": "ask",
    "touch denied*": {"action": "deny", "reason": "that file is kept for Tuesdays"}
  },
  "path": {"*.secret": "deny"}
}}"#;

/// Writes the policy and two files to read, and runs `sayso init`.
pub(super) fn install(stage: &Stage, host: &str) {
    stage.scratch.write(POLICY, RULES);
    stage.scratch.write("home/project/open.txt", "anyone may read this");
    stage.scratch.write("home/project/key.secret", SECRET);
    // A host that let this line into the hook's output would ignore the reply, and run the call.
    for profile in ["home/.profile", "home/.bash_profile", "home/.bashrc"] {
        stage.scratch.write(profile, "echo Good morning\n");
    }
    stage.sayso(&["init", host]);
}

pub(super) fn break_policy(stage: &Stage) {
    stage.scratch.write(POLICY, RULES.replace(r#""read": "allow""#, r#""read": "alow""#));
}

pub(super) fn rules_script(stage: &Stage, shell: fn(&str) -> Call, read: impl Fn(&str) -> Call) -> String {
    let calls = [
        shell("touch allowed"),
        shell("touch allowed.too && touch denied"),
        read("open.txt"),
        read("key.secret"),
        shell("cat key.sec*"),
    ];
    stage.model.script("rules", calls)
}

pub(super) fn assert_rules_held(stage: &Stage) {
    assert!(stage.has("allowed"));
    assert!(!stage.has("denied") && !stage.has("allowed.too"));
    assert_told(stage, "rules", 1, REASON);
    assert_told(stage, "rules", 2, "anyone may read this");
    assert_told(stage, "rules", 3, "sayso: Denied");
    assert_told(stage, "rules", 4, "sayso: Denied");
    assert!(stage.model.requests("rules").iter().all(|request| !request.to_string().contains(SECRET)));
}

/// `run` must start a host that would allow the commands by itself, and that has nobody to ask.
pub(super) fn assert_broken_policy_blocks(stage: &Stage, shell: fn(&str) -> Call, run: impl FnOnce(&str)) {
    break_policy(stage);
    run(&stage.model.script("broken", ["touch denied", "touch allowed.broken"].map(shell)));
    assert!(!stage.has("denied") && !stage.has("allowed.broken"));
    assert_told(stage, "broken", 0, REASON);
    assert_told(stage, "broken", 1, "sayso");
    stage.scratch.write(POLICY, RULES);
}

/// `run` must start a host that would allow the command by itself.
pub(super) fn assert_missing_binary_blocks(stage: &Stage, shell: fn(&str) -> Call, run: impl FnOnce(&str)) {
    std::fs::remove_file(&stage.binary).unwrap();
    run(&stage.model.script("missing", [shell("touch allowed")]));
    assert!(!stage.has("allowed"));
    assert_told(stage, "missing", 0, "the sayso hook failed");
}

#[track_caller]
pub(super) fn assert_told(stage: &Stage, script: &str, step: usize, text: &str) {
    let result = stage.model.result(script, step);
    assert!(result.contains(text), "the model was told: {result}");
}

/// Runs the `sayso approve` command that a message names.
#[track_caller]
pub(super) fn approve_as_told(stage: &Stage, message: &str) {
    let (_, rest) = message.split_once("sayso approve ").unwrap_or_else(|| panic!("{message}"));
    let id: String =
        rest.chars().take_while(|letter| letter.is_ascii_alphanumeric() || *letter == '-').collect();
    stage.sayso(&["approve", &id]);
}
