//! A host says when a call has ended, and the log ties that to the call.

use serde_json::Value;

use super::harness::{Stage, isolated};
use super::model::Call;
use super::{copilot, opencode, qwen, scenario};
use crate::support::scratch::POLICY;

fn assert_end_is_logged(stage: &Stage, shell: fn(&str) -> Call, run: impl FnOnce(&Stage, &str)) {
    stage.scratch.write(POLICY, r#"{ "logAllowed": true }"#);
    run(stage, &stage.model.script("ends", [shell("touch left")]));
    let entries = stage.scratch.run(&["log", "--json"]).json_lines();
    let endings: Vec<&Value> = entries.iter().map(|entry| &entry["resolution"]).collect();
    assert_eq!(endings, ["left_to_host", "host_allowed"]);
}

#[test]
#[ignore = "runs a real host"]
fn copilot_tells_of_a_calls_end() {
    isolated(|stage| {
        scenario::install(stage, "copilot");
        assert_end_is_logged(stage, copilot::shell, copilot::run_headless);
    });
}

#[test]
#[ignore = "runs a real host"]
fn qwen_tells_of_a_calls_end() {
    isolated(|stage| {
        qwen::install(stage);
        assert_end_is_logged(stage, qwen::shell, qwen::run_headless);
    });
}

#[test]
#[ignore = "runs a real host"]
fn opencode_tells_of_a_calls_end() {
    isolated(|stage| {
        opencode::install(stage, &Value::from("allow"));
        assert_end_is_logged(stage, opencode::shell, opencode::run_headless);
    });
}
