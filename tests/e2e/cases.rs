//! The decision cases in `tests/cases`.

use serde_json::{Value, json};

use crate::scratch::{Scratch, fixture};

const PI_POLICY: &str = "extensions/pi-permission-system/config.json";

/// What went wrong, if the case is not decided as it expects.
fn failure(line: &str) -> Option<String> {
    let scratch = Scratch::new();
    let case: Value = serde_json::from_str(&line.replace("{ROOT}", scratch.root.to_str().unwrap())).unwrap();
    for (field, folder) in [("global", "home/.pi/agent"), ("project", "home/project/.pi")] {
        if let Some(policy) = case.get(field) {
            scratch.write(&format!("{folder}/{PI_POLICY}"), policy.to_string());
        }
    }
    let entries = |field: &str| {
        case[field].as_object().into_iter().flatten().map(|(path, text)| (path, text.as_str().unwrap()))
    };
    entries("files").for_each(|(path, text)| drop(scratch.write(path, text)));
    entries("links")
        .for_each(|(path, target)| std::os::unix::fs::symlink(target, scratch.place(path)).unwrap());

    let input = case["input"].to_string();
    let mut arguments = vec!["check", "--json", "--tool", case["tool"].as_str().unwrap(), "--input", &input];
    arguments.extend((case["trusted"] != false).then_some("--trust-project"));
    arguments.extend(case["agent"].as_str().into_iter().flat_map(|agent| ["--agent", agent]));
    let answer = scratch.run(&arguments).json();
    let right = case["expect"] == answer["decision"]
        || case["expect"].as_array().is_some_and(|all| all.contains(&answer["decision"]));
    (!right).then(|| {
        format!(
            "{} {input}: expected {}, got {} because {}",
            case["id"], case["expect"], answer["decision"], answer["reason"]
        )
    })
}

fn assert_all_pass(file: &str) {
    let cases = fixture(&format!("cases/{file}"));
    let failures: Vec<String> = cases.lines().filter_map(failure).collect();
    assert!(
        cases.lines().count() > 0 && failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

#[test]
fn decides_as_the_reference_does() {
    assert_all_pass("compatible.jsonl");
}

#[test]
fn decides_what_the_reference_gets_wrong() {
    assert_all_pass("beyond.jsonl");
}

#[test]
fn keeps_the_answers_that_were_once_wrong() {
    assert_all_pass("regressions.jsonl");
}

#[test]
fn finds_every_program_in_awkward_scripts_and_no_other() {
    let lines: Vec<Value> = fixture("cases/awkward-shell.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let scripts: Vec<&str> = lines.iter().map(|line| line["input"]["command"].as_str().unwrap()).collect();
    let mut failures = Vec::new();
    for name in ["m", "n"].iter().flat_map(|letter| (1..=9).map(move |digit| format!("{letter}{digit}"))) {
        let policy = json!({ "permission": { "*": "allow", "bash": { format!("{name} *"): "deny" } } });
        let verdicts = Scratch::with_policy(&policy.to_string()).verdicts(&[], &scripts);
        for (script, verdict) in scripts.iter().zip(verdicts) {
            let runs = name.starts_with('m') && script.replace("\\\n", "").contains(&name);
            if runs != (verdict == "deny") {
                failures.push(format!("{script:?} with {name} denied: {verdict}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
