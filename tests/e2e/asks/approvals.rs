//! Asks that nobody answered, and approving their retries.

use serde_json::{Value, json};

use crate::support::scratch::Scratch;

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
