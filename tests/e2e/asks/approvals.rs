//! Asks that nobody answered, and approving their retries.

use serde_json::{Value, json};

use crate::support::scratch::{Scratch, fixture};

const STATE: &str = "home/.local/state/sayso";

fn gate(scratch: &Scratch, tool: &str, input: &Value) -> Value {
    scratch.run(&["gate", "--json", "--tool", tool, "--input", &input.to_string()]).json()
}

fn approve(scratch: &Scratch, refusal: &Value) {
    let ran = scratch.run(&["approve", refusal["ask"].as_str().unwrap()]);
    assert_eq!(ran.code, 0, "{ran:?}");
}

#[test]
fn a_one_time_approval_admits_the_approved_call_and_no_other() {
    let policy =
        r#"{ "shellTools": { "exec": { "commandArgument": "cmd", "workdirArgument": "workdir" } } }"#;
    let edit = json!({ "path": ".sayso/config.json", "oldText": "// a comment", "newText": "" });
    let exec = json!({ "cmd": "make clean", "workdir": "a" });
    let cases = [
        ("edit", &edit, "oldText", json!("\"rm *\": \"deny\"")),
        ("edit", &edit, "replace_all", json!(true)),
        ("exec", &exec, "workdir", json!("b")),
        ("exec", &exec, "env", json!({ "CC": "./x" })),
        ("bash", &json!({ "command": "make" }), "user", json!("root")),
        ("write", &json!({ "path": "a", "content": "x" }), "append", json!(true)),
        ("read", &json!({ "path": "a", "limit": 1 }), "limit", json!(1000)),
        ("mcp__db__run", &json!({ "rows": [1, 2] }), "rows", json!([2, 1])),
    ];
    for (tool, approved, argument, value) in cases {
        let scratch = Scratch::with_policy(policy);
        approve(&scratch, &gate(&scratch, tool, approved));
        let mut other = approved.clone();
        other[argument] = value;
        let allowed =
            [&other, approved, approved].map(|input| gate(&scratch, tool, input)["allowed"] == true);
        assert_eq!(allowed, [false, true, false], "{tool} with another {argument}");
    }
}

#[test]
fn a_retry_may_give_its_arguments_in_another_order() {
    let scratch = Scratch::new();
    let gate = |input: &str| scratch.run(&["gate", "--json", "--tool", "deploy", "--input", input]).json();
    approve(&scratch, &gate(r#"{"a":1,"b":{"c":2,"d":3}}"#));
    assert_eq!(gate(r#"{"b":{"d":3,"c":2},"a":1}"#)["resolution"], "user_approved");
}

#[test]
fn an_approval_lapses_when_any_file_of_the_call_leads_elsewhere() {
    let scratch = Scratch::with_policy(r#"{ "permission": { "path": "allow" } }"#);
    let link = scratch.project().join("target");
    std::os::unix::fs::symlink(scratch.write("home/project/a", ""), &link).unwrap();
    let call = json!({ "command": "rm ./target; cat ./target" });
    approve(&scratch, &gate(&scratch, "bash", &call));
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(scratch.write("home/project/b", ""), &link).unwrap();
    assert_eq!(gate(&scratch, "bash", &call)["allowed"], false);
}

#[test]
fn a_command_that_version_one_kept_can_be_approved_once() {
    use sha2::{Digest, Sha256};
    let scratch = Scratch::new();
    let project = scratch.project();
    let shown = json!([project, project, "bash", "make deploy", [], ""]).to_string();
    let mut kept: Value = serde_json::from_str(&fixture("fixtures/v1/asks/5f0c1e.json")).unwrap();
    kept["fingerprint"] =
        Sha256::digest(shown).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into();
    scratch.write(&format!("{STATE}/asks/5f0c1e.json"), kept.to_string());
    let steps: [&[&str]; 3] = [&["approve", "5f0c1e"], &["gate", "make deploy"], &["gate", "make deploy"]];
    assert_eq!(steps.map(|arguments| scratch.run(arguments).code), [0, 0, 1]);
}
