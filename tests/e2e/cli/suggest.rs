//! `suggest`, its histories and its edits.

use serde_json::{Value, json};

use crate::cli::workbench::{LOG, batch, logged};
use crate::support::scratch::{POLICY, Scratch};

const APPLY: [&str; 4] = ["suggest", "-", "--apply", "--yes"];

fn patterns(report: &Value) -> Vec<&str> {
    report["suggestions"].as_array().unwrap().iter().map(|it| it["pattern"].as_str().unwrap()).collect()
}

fn history() -> String {
    batch(&["go vet a", "go vet b"])
}

#[test]
fn apply_changes_nothing_but_the_new_lines() {
    let table = [
        (
            concat!(
                "{\n  \"permission\": {\n    \"bash\": {\n",
                "      \"*\": \"ask\", // careful\n\n      // Never.\n",
                "      \"rm *\": \"deny\"\n    }\n  }\n}\n",
            ),
            concat!(
                "{\n  \"permission\": {\n    \"bash\": {\n",
                "      \"*\": \"ask\", // careful\n      \"go vet *\": \"allow\",\n\n",
                "      // Never.\n      \"rm *\": \"deny\"\n    }\n  }\n}\n",
            ),
        ),
        (
            "\u{feff}{\"permission\": {\"bash\": {\r\n\t\"ls\": \"allow\" // a, b\r\n}}}",
            concat!(
                "{\"permission\": {\"bash\": {\r\n\t\"ls\": \"allow\", // a, b\r\n",
                "\t\"go vet *\": \"allow\"\r\n}}}",
            ),
        ),
        (
            r#"{"permission": {"bash": "ask"}}"#,
            r#"{"permission": {"bash": {"*": "ask", "go vet *": "allow"}}}"#,
        ),
        (
            r#"{"permission": {"read": "allow",}}"#,
            r#"{"permission": {"read": "allow", "bash": {"go vet *": "allow"},}}"#,
        ),
        (
            "{\n    \"yoloMode\": false\n}\n",
            concat!(
                "{\n    \"yoloMode\": false,\n    \"permission\": {\n",
                "        \"bash\": {\n            \"go vet *\": \"allow\"\n        }\n",
                "    }\n}\n",
            ),
        ),
    ];
    for (before, after) in table {
        let scratch = Scratch::with_policy(before);
        for _ in 0..2 {
            let ran = scratch.run_with_input(&APPLY, history());
            assert_eq!((ran.code, scratch.read(POLICY).as_str()), (0, after), "{ran:?}");
        }
    }
}

#[test]
fn apply_makes_a_missing_file_and_saves_utf_8() {
    let scratch = Scratch::new();
    let ran = scratch.run_with_input(&APPLY, history());
    assert!(ran.code == 0 && ran.stderr.contains("denies nothing"), "{ran:?}");
    assert_eq!(scratch.verdicts(&[], &["go vet c"]), ["allow"]);

    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let file = scratch.write(POLICY, wide("\u{feff}{\"permission\": {\"bash\": {}}}"));
    assert_eq!(scratch.run_with_input(&APPLY, history()).code, 0);
    assert_eq!(std::fs::read(file).unwrap(), b"{\"permission\": {\"bash\": {\"go vet *\": \"allow\"}}}");
}

#[test]
fn the_promised_counts_are_what_the_edited_policy_gives() {
    let scratch = Scratch::with_policy(
        r#"{"permission": {"bash": {"*": "ask", "cat *": "allow", "* --secret *": "deny"}}}"#,
    );
    let commands = [
        "make lint",
        "make lint && go vet",
        "go vet ./...",
        "go vet --secret a",
        "cat ~/lib/a.rs",
        "cat ~/lib/b.rs",
        "gh api repos/a/b",
        "gh api repos/a/c",
        "gh api repos/a/b --method DELETE",
        "gh api repos/a/b -f c=d",
        "rm a",
    ];
    let report = scratch.run_with_input(&[&APPLY[..], &["--json"]].concat(), batch(&commands)).json();
    assert_eq!([&report["promptsBefore"], &report["promptsAfter"]], [10, 3]);
    assert_eq!(
        scratch.verdicts(&[], &commands).join(" "),
        "allow allow allow deny allow allow allow allow ask ask ask"
    );
    assert_eq!(scratch.run(&["lint"]).code, 0);
}

#[test]
fn apply_asks_about_each_rule() {
    let scratch = Scratch::with_policy("{}");
    scratch.write("home/project/calls", history() + &batch(&["make a"; 3]));
    let ran = scratch.run_with_input(&["suggest", "calls", "--apply"], "y\n");
    assert_eq!((ran.code, scratch.read(POLICY).as_str()), (2, "{}"), "one answer is missing");
    assert_eq!(scratch.run_with_input(&["suggest", "calls", "--apply"], "n\ny\n").code, 0);
    assert_eq!(scratch.verdicts(&[], &["make a", "go vet"]), ["ask", "allow"]);
}

#[test]
fn a_failed_apply_leaves_the_file_as_it_was() {
    let scratch = Scratch::with_policy(r#"{"permission": {"bash": "aks"}}"#);
    let fails = |cause: &str| {
        let before = scratch.read(POLICY);
        let ran = scratch.run_with_input(&APPLY, history());
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
        assert_eq!(scratch.read(POLICY), before);
    };
    fails("invalid");
    let file = scratch.write(POLICY, "{}");
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&file, permissions).unwrap();
    fails("read-only");
    assert_eq!(std::fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn an_edit_made_while_apply_asks_is_not_lost() {
    use std::io::{Read, Write};
    let scratch = Scratch::with_policy("{}");
    scratch.write("home/project/calls", history());
    let mut child = scratch.sayso(&["suggest", "calls", "--apply"]).spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    scratch.write(POLICY, "{ /* mine */ }");
    child.stdin.take().unwrap().write_all(b"y\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(scratch.read(POLICY), "{ /* mine */ }");
}

#[test]
fn a_trusted_project_file_stays_trusted() {
    let scratch = Scratch::new();
    scratch.write("home/project/.sayso/config.json", r#"{"permission": {"bash": {"ls": "allow"}}}"#);
    let apply = || scratch.run_with_input(&[&APPLY[..], &["--project"]].concat(), history()).code;
    assert_eq!(apply(), 2);
    assert_eq!((scratch.run(&["trust"]).code, apply()), (0, 0));
    assert!(scratch.read("home/project/.sayso/config.json").contains("go vet *"));
    assert_eq!(scratch.verdicts(&[], &["ls", "go vet"]), ["allow", "allow"]);
}

#[test]
fn an_ask_counts_once_and_only_a_persons_no_is_a_refusal() {
    let scratch = Scratch::new();
    let ask = |day, command, event, how| {
        logged(day, "waiting", command, json!({}))
            + &logged(day, event, command, json!({ "resolution": how }))
    };
    let lines = [
        ask(1, "go vet a", "approved", "approved"),
        ask(2, "go vet b", "denied", "timed_out"),
        ask(3, "git merge a", "approved", "approved"),
        ask(4, "git merge b", "approved", "approved"),
        ask(5, "git merge c", "denied", "denied_with_reason"),
    ];
    scratch.write(LOG, lines.concat());
    let report = scratch.run(&["suggest", "--json"]).json();
    assert_eq!((&report["promptsBefore"], patterns(&report)), (&json!(5), vec!["go vet *"]));
}

#[test]
fn transcripts_are_found_and_judged_in_their_own_projects() {
    let scratch = Scratch::with_policy(r#"{"permission": {"read": "allow"}}"#);
    let claude = |role: &str, block: Value| {
        let message = json!({ "role": role, "content": [block] });
        json!({ "type": role, "sessionId": "one", "cwd": "/srv/other", "message": message })
    };
    let used = |id: &str, name: &str, input: Value| {
        claude("assistant", json!({ "type": "tool_use", "id": id, "name": name, "input": input }))
    };
    let pi = |id: &str, command: &str| {
        let call =
            json!({ "type": "toolCall", "id": id, "name": "bash", "arguments": { "command": command } });
        json!({ "type": "message", "message": { "role": "assistant", "content": [call] } })
    };
    let write = |path: &str, lines: &[Value]| {
        scratch.write(path, lines.iter().map(|line| format!("{line}\n")).collect::<String>())
    };
    let refusal = "The user doesn't want to proceed with this tool use.";
    write(
        "home/.claude/projects/-srv-other/one.jsonl",
        &[
            json!({ "type": "queue-operation" }),
            used("1", "Read", json!({ "file_path": "/srv/other/a.rs" })),
            used("2", "Bash", json!({ "command": "go vet /srv/other/a" })),
            used("3", "Bash", json!({ "command": "git merge a" })),
            claude(
                "user",
                json!({ "type": "tool_result", "tool_use_id": "3", "is_error": true, "content": refusal }),
            ),
        ],
    );
    write(
        "home/.pi/agent/sessions/--srv-third--/2026_two.jsonl",
        &[
            json!({ "type": "session", "id": "two", "cwd": "/srv/third" }),
            pi("1", "go vet /srv/third/b"),
            pi("2", "git merge b"),
            pi("3", "git merge c"),
        ],
    );
    // The log repeats one session's call, and holds another session's.
    let log = logged(1, "waiting", "go vet", json!({ "sessionId": "two" }))
        + &logged(2, "waiting", "go vet", json!({ "sessionId": "three" }));
    scratch.write(LOG, log);

    let report = scratch.run(&["suggest", "--json"]).json();
    assert_eq!(report["history"], json!({ "files": 3, "calls": 7, "skippedLines": 0 }));
    assert_eq!([&report["promptsBefore"], &report["promptsAfter"]], [6, 3]);
    assert_eq!(patterns(&report), ["go vet *"]);
}

#[test]
fn what_is_given_a_command_is_never_proposed() {
    let commands = [
        "cross-env CI=1 jest",
        "dotenv -- jest",
        "with-env A=1 jest",
        "vaulted run dev -- npm",
        "mytool test",
    ];
    let calls =
        ["a", "b"].map(|last| commands.map(|command| batch(&[&format!("{command} {last}")])).concat());
    let report =
        Scratch::with_policy("{}").run_with_input(&["suggest", "-", "--json"], calls.concat()).json();
    assert_eq!(patterns(&report), ["mytool test *"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_call_that_the_sandbox_lets_run_is_no_prompt() {
    let lines = |program: &str, more: Value| {
        (1..4)
            .map(|day| logged(day, "allowed", &format!("{program} status"), more.clone()))
            .collect::<String>()
    };
    let log = lines("shipit", json!({ "sessionId": "a", "confined": true }))
        + &lines("frob", json!({ "sessionId": "b" }))
        + &lines("gated", json!({}));
    for (is_on, prompts) in [(true, 6), (false, 11)] {
        let scratch =
            Scratch::with_policy(&json!({ "extends": ["preset:standard"], "sandbox": is_on }).to_string());
        scratch.write("home/history", log.clone() + &batch(&["twiddle a", "twiddle b"]));
        let report = scratch.run(&["suggest", "--json", "../history"]).json();
        assert_eq!(report["promptsBefore"], prompts, "{report}");
    }
}
