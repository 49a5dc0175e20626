//! Calls with their right decisions. This module runs the files in `tests/cases`.

mod credentials;
mod layers;
mod limits;
mod presets;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::scratch::{Scratch, finish, fixture};

const PI_POLICY: &str = "extensions/pi-permission-system/config.json";

/// Writes the case's policies, files and links.
fn lay_out(scratch: &Scratch, case: &Value) {
    for (field, folder) in [("global", "home/.pi/agent"), ("project", "home/project/.pi")] {
        if let Some(policy) = case.get(field) {
            scratch.write(&format!("{folder}/{PI_POLICY}"), policy.to_string());
        }
    }
    if let Some(tree) = case["tree"].as_str() {
        let files: Vec<String> = serde_json::from_str(&fixture(&format!("cases/{tree}.json"))).unwrap();
        files.iter().for_each(|file| drop(scratch.write(&format!("home/project/{file}"), "")));
    }
    let entries = |field: &str| {
        case[field].as_object().into_iter().flatten().map(|(path, text)| (path, text.as_str().unwrap()))
    };
    entries("files").for_each(|(path, text)| drop(scratch.write(path, text)));
    entries("links")
        .for_each(|(path, target)| std::os::unix::fs::symlink(target, scratch.place(path)).unwrap());
}

fn flags(case: &Value) -> Vec<&str> {
    let mut flags = Vec::new();
    flags.extend((case["trusted"] != false).then_some("--trust-project"));
    flags.extend(case["agent"].as_str().into_iter().flat_map(|agent| ["--agent", agent]));
    flags.extend(case["preset"].as_str().into_iter().flat_map(|preset| ["--preset", preset]));
    flags
}

/// The folder that the call is made in.
fn start(scratch: &Scratch, case: &Value) -> PathBuf {
    let folder = case["start"].as_str().map_or(scratch.project(), |start| scratch.project().join(start));
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The `decision` and `reason` of `sayso check`.
fn checked(scratch: &Scratch, case: &Value) -> Value {
    let input = case["input"].to_string();
    let mut command = scratch.sayso(&["check", "--json", "--tool", case["tool"].as_str().unwrap()]);
    command.args(["--input", &input]).args(flags(case)).current_dir(start(scratch, case));
    command.args((case["confined"] == true).then_some("--confined"));
    finish(&mut command, "").json()
}

/// The same of `sayso hook`, where silence is the decision `none`.
fn hooked(scratch: &Scratch, host: &str, case: &Value) -> Value {
    let folder = start(scratch, case);
    let payload = json!({
        "hook_event_name": if host == "gemini" { "BeforeTool" } else { "PreToolUse" },
        "session_id": "case",
        "cwd": folder,
        "permission_mode": case["mode"].as_str().unwrap_or("default"),
        "tool_name": case["tool"],
        "tool_input": case["input"],
    });
    let mut command = scratch.sayso(&["hook", host]);
    command.args(flags(case)).env(format!("{}_PROJECT_DIR", host.to_uppercase()), &folder);
    let ran = finish(command.current_dir(&folder), payload.to_string());
    assert_eq!(ran.code, 0, "{}: {ran:?}", case["id"]);
    if ran.stdout.is_empty() {
        return json!({ "decision": "none" });
    }
    let reply = ran.json();
    match reply.get("hookSpecificOutput") {
        Some(said) => {
            json!({ "decision": said["permissionDecision"], "reason": said["permissionDecisionReason"] })
        }
        None => reply,
    }
}

/// What went wrong, if the case is not decided as it expects.
fn failure(line: &str) -> Option<String> {
    let scratch = Scratch::outside_temporary_folders();
    let case: Value = serde_json::from_str(&line.replace("{ROOT}", scratch.root.to_str().unwrap())).unwrap();
    lay_out(&scratch, &case);
    let answer = match case["host"].as_str() {
        Some(host) => hooked(&scratch, host, &case),
        None => checked(&scratch, &case),
    };
    let right = case["expect"] == answer["decision"]
        || case["expect"].as_array().is_some_and(|all| all.contains(&answer["decision"]));
    (!right).then(|| {
        format!(
            "{} {}: expected {}, got {} because {}",
            case["id"], case["input"], case["expect"], answer["decision"], answer["reason"]
        )
    })
}

pub(crate) fn assert_all_pass(file: &str) {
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
fn lets_through_nothing_that_a_real_shell_program_or_host_would_abuse() {
    assert_all_pass("faults.jsonl");
}

#[test]
fn the_standard_preset_is_quiet_and_tight() {
    assert_all_pass("standard.jsonl");
}

#[test]
fn an_allow_is_earned() {
    assert_all_pass("effects.jsonl");
}

#[test]
fn what_is_not_known_is_left_to_the_host_and_the_rest_is_not() {
    assert_all_pass("earned.jsonl");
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
