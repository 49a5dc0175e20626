//! A hook decides a large payload as it would a small one, or refuses it by a stated limit.

use serde_json::{Value, json};

use crate::support::scratch::{Ran, Scratch};

const POLICY: &str = r#"{"permission": {"*": "allow", "mcp": {"*": "allow", "crm:*": "ask"},
    "path": {"*.env": "deny"}}}"#;

fn rows(count: usize) -> Value {
    (0..count).map(|number| json!({ "id": number, "note": "a \"quoted\\\" [text], {" })).collect()
}

fn hook(scratch: &Scratch, tool: &str, input: &Value) -> Ran {
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "tool_input": input,
        "tool_name": tool,
        "cwd": scratch.project(),
    });
    scratch.run_with_input(&["hook", "claude"], format!("{payload:#}"))
}

fn said(ran: &Ran, field: &str) -> String {
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran.json()["hookSpecificOutput"][field].as_str().unwrap().to_owned()
}

#[test]
fn the_files_beside_bulky_data_are_judged() {
    let scratch = Scratch::with_policy(POLICY);
    let decision = |input: Value| said(&hook(&scratch, "mcp__db__load", &input), "permissionDecision");
    let mut paths = vec!["a"; 50];
    assert_eq!(decision(json!({ "rows": rows(40_000), "paths": paths })), "allow");
    paths.push(".env");
    assert_eq!(decision(json!({ "rows": rows(5000), "paths": paths })), "deny");
    assert_eq!(decision(json!({ "rows": rows(5000), "path": ".env", "more": rows(50) })), "deny");
}

#[test]
fn an_approval_covers_only_the_same_bulky_data() {
    let scratch = Scratch::with_policy(POLICY);
    let input = json!({ "rows": rows(5000) });
    let reason = said(&hook(&scratch, "mcp__crm__load", &input), "permissionDecisionReason");
    let id = reason.split("sayso approve ").nth(1).unwrap().split_whitespace().next().unwrap();
    assert_eq!(scratch.run(&["approve", id]).code, 0);

    let mut other = input.clone();
    other["rows"][4999]["id"] = json!(0);
    assert_eq!(said(&hook(&scratch, "mcp__crm__load", &other), "permissionDecision"), "ask");
    assert_eq!(said(&hook(&scratch, "mcp__crm__load", &input), "permissionDecision"), "allow");
}

#[test]
fn too_many_values_to_judge_are_refused() {
    let scratch = Scratch::with_policy(POLICY);
    let many = json!({ "paths": vec![""; 100_001] });
    for (tool, input) in [("mcp__db__load", &many), ("Other", &json!({ "rows": rows(40_000) }))] {
        let ran = hook(&scratch, tool, input);
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains("limit of 100,000 JSON values"), "{}", ran.stderr);
    }
}

#[test]
fn a_batch_and_serve_have_the_hooks_limits_and_go_on_afterwards() {
    let scratch = Scratch::with_policy(POLICY);
    let calls = [
        json!({ "tool": "other", "input": { "rows": rows(40_000) } }),
        json!({ "tool": "mcp__db__load", "input": { "rows": rows(40_000) } }),
        json!({ "tool": "mcp__db__load", "input": { "rows": rows(40_000), "path": ".env" } }),
    ];
    let batch: String = calls.iter().map(|call| format!("{call}\n")).collect();
    let answers = scratch.run_with_input(&["check", "--batch"], batch).json_lines();
    assert!(answers[0]["error"].as_str().unwrap().contains("limit of 100,000 JSON values"));
    assert_eq!(answers[1..], [json!({ "decision": "allow" }), json!({ "decision": "deny" })]);

    let request = |id: Value, method: &str, mut params: Value| {
        params["session"] = json!("s");
        format!("{}\n", json!({ "jsonrpc": "2.0", "params": params, "method": method, "id": id }))
    };
    let mut requests = request(json!(0), "session/start", json!({}));
    requests.extend(
        [json!("first"), json!(2), json!(3)]
            .into_iter()
            .zip(calls)
            .map(|(id, call)| request(id, "check", call)),
    );
    let replies = scratch.run_with_input(&["serve"], requests).json_lines();
    assert!(replies[1]["id"] == "first" && replies[1]["error"].to_string().contains("limit of 100,000"));
    assert_eq!([&replies[2]["result"]["decision"], &replies[3]["result"]["decision"]], ["allow", "deny"]);
}

#[test]
fn arguments_that_come_as_json_in_a_string_are_limited_too() {
    let scratch = Scratch::with_policy(POLICY);
    let arguments = json!({ "rows": rows(40_000) }).to_string();
    let payload =
        json!({ "sessionId": "s", "cwd": scratch.project(), "toolName": "other", "toolArgs": arguments });
    let ran = scratch.run_with_input(&["hook", "copilot"], payload.to_string());
    assert!(ran.code == 2 && ran.stderr.contains("limit of 100,000 JSON values"), "{}", ran.stderr);
}
