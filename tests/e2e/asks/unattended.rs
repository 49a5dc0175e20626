//! A night's run with nobody to ask, and the morning after.

use serde_json::{Value, json};

use crate::support::inbox::{Inbox, wait_until};
use crate::support::scratch::{Scratch, finish, fixture};

const STATE: &str = "home/.local/state/sayso";

fn gate_in(scratch: &Scratch, folder: &str, command: &str) -> Value {
    let mut gate = scratch.sayso(&["gate", "--json", command]);
    finish(gate.env("SAYSO_UNATTENDED", "1").current_dir(scratch.root.join(folder)), "").json()
}

fn gate(scratch: &Scratch, command: &str) -> Value {
    gate_in(scratch, "home/project", command)
}

fn listed(scratch: &Scratch) -> Vec<Value> {
    scratch.run(&["approve", "--list", "--json"]).json().as_array().unwrap().clone()
}

fn kept_files(scratch: &Scratch) -> Vec<String> {
    let files = std::fs::read_dir(scratch.root.join(STATE).join("asks")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn asks_are_refused_past_an_open_inbox_and_listed_with_repeats_folded() {
    let scratch = Scratch::with_policy(r#"{ "permission": { "bash": "ask" } }"#);
    scratch.write("home/project/.git/HEAD", "ref: refs/heads/night\n");
    let inbox = Inbox::start(&scratch, &["--all"]);
    for command in ["npm install a", "npm install b", "npm install a"] {
        let refusal = gate(&scratch, command);
        assert_eq!(refusal["resolution"], "confirmation_unavailable");
        assert_eq!(refusal["kept"], true);
    }
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": scratch.project(),
        "tool_name": "Bash",
        "tool_input": { "command": "make" },
    });
    let reply = finish(scratch.sayso(&["hook", "claude"]).env("SAYSO_UNATTENDED", "1"), payload.to_string());
    assert_eq!(reply.json()["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_eq!(inbox.finish(), 0);

    let summary = |ask: &Value| json!([ask["subject"], ask["times"], ask["branch"]]);
    assert_eq!(
        listed(&scratch).iter().map(summary).collect::<Value>(),
        json!([["make", 1, "night"], ["npm install a", 2, "night"], ["npm install b", 1, "night"]])
    );
    assert!(scratch.run(&["approve", "--list"]).stdout.contains("2 times, branch night"));

    let id = listed(&scratch)[1]["id"].clone();
    assert_eq!(scratch.run(&["approve", id.as_str().unwrap(), "--for", "project"]).code, 0);
    assert_eq!(listed(&scratch).len(), 1, "the grant settles both installs");
}

#[test]
fn the_inbox_answers_kept_asks_and_takes_new_ones() {
    let scratch = Scratch::new();
    gate(&scratch, "make a");
    let mut inbox = Inbox::start(&scratch, &["--kept"]);
    let first = inbox.next();
    inbox.answer(&first, "once");
    wait_until("the answer is recorded", || listed(&scratch).is_empty());
    assert_eq!(gate(&scratch, "make a")["resolution"], "user_approved");
    gate(&scratch, "make b");
    let second = inbox.next();
    assert_eq!(second["subject"], "make b");
    inbox.answer(&second, "deny");
    assert_eq!(inbox.finish(), 0);
    assert_eq!(listed(&scratch), [] as [Value; 0]);
    assert_eq!(gate(&scratch, "make b")["allowed"], false);
}

#[test]
fn a_bare_approve_keeps_to_this_checkout() {
    let scratch = Scratch::new();
    scratch.write("home/project/.git/HEAD", "");
    scratch.write("home/project/package/.sayso/config.json", "{}");
    scratch.write("home/project/tree/.git", "gitdir: ../.git/worktrees/tree");
    gate_in(&scratch, "home/project/tree", "terraform destroy");
    let refused = scratch.run(&["approve", "--for", "always"]);
    assert!(refused.code != 0 && refused.stderr.contains("approve --list"), "{refused:?}");

    gate_in(&scratch, "home/project/package", "make docs");
    gate_in(&scratch, "home/project/tree", "terraform destroy");
    assert!(scratch.run(&["approve", "--for", "always"]).stdout.contains("make docs"));
    assert_eq!(scratch.verdicts(&[], &["make docs", "terraform destroy"]), ["allow", "ask"]);
}

#[test]
fn a_secret_is_not_kept_and_its_grant_is_saved_by_the_retry() {
    let scratch = Scratch::new();
    let command = r#"curl -H "Authorization: Bearer Zq9FAKEVALUE" h"#;
    gate(&scratch, command);
    scratch.run(&["gate", "--tool", "deploy", "--input", r#"{ "token": "Zq9FAKEVALUE" }"#]);
    scratch.run(&["gate", "--tool", "write", "--input", r#"{ "path": "a", "content": "Zq9FAKEVALUE" }"#]);
    let kept = kept_files(&scratch);
    assert!(kept.len() == 3 && !kept.concat().contains("Zq9FAKEVALUE"), "{kept:?}");

    let id = listed(&scratch)[2]["id"].clone();
    assert_eq!(scratch.run(&["approve", id.as_str().unwrap(), "--for", "project"]).code, 0);
    let resolutions = [(); 2].map(|()| gate(&scratch, command)["resolution"].clone());
    assert_eq!(resolutions, ["user_approved_for_session", "session_approved"]);
}

#[test]
fn a_kept_ask_is_small_however_long_its_call() {
    let scratch = Scratch::new();
    let command = format!("python3 -c '{}'", "é".repeat(50_000));
    gate(&scratch, &command);
    assert!(kept_files(&scratch)[0].len() < 16 << 10);
    scratch.run(&["approve"]);
    assert_eq!(gate(&scratch, &command)["allowed"], true);
}

#[test]
fn a_looping_agent_fills_no_disk_and_pushes_out_no_other_ask() {
    use sayso::authority::ports::{AskRegister, Unanswered};
    let scratch = Scratch::new();
    let asks = sayso::adapters_fs::FileAsks::new(&scratch.root.join(STATE));
    for number in 0..1300_u64 {
        let mut ask = sayso::Ask::default();
        ask.id = format!("ask-{number}");
        ask.identity = if number == 0 { "rare" } else { "looping" }.to_owned();
        ask.created_at = std::time::Duration::from_secs(number);
        asks.keep(Unanswered { ask: &ask, is_shown_by_host: false }).unwrap();
    }
    assert!(kept_files(&scratch).len() < 1000);
    let unanswered: Vec<_> = asks.unanswered().unwrap().into_iter().map(|ask| (ask.id, ask.times)).collect();
    assert_eq!(unanswered, [("ask-1299".to_owned(), 1299), ("ask-0".to_owned(), 1)]);
}

#[test]
fn the_stored_samples_are_listed_and_spent() {
    let scratch = Scratch::new();
    for name in ["asks/5f0c1e.json", "asks/8b21d4.json"] {
        scratch.write(&format!("{STATE}/{name}"), fixture(&format!("fixtures/v1/{name}")));
    }
    let asks = listed(&scratch);
    let detailed = asks.iter().find(|ask| ask["id"] == "8b21d4").unwrap();
    assert_eq!(json!([asks.len(), detailed["times"], detailed["host"]]), json!([2, 3, "codex"]));

    let id = gate(&scratch, "make a")["ask"].clone();
    let kept: Value =
        serde_json::from_str(&scratch.read(&format!("{STATE}/asks/{}.json", id.as_str().unwrap()))).unwrap();
    let approval = format!("{STATE}/approvals/{}", kept["fingerprint"].as_str().unwrap());
    scratch.write(&approval, fixture("fixtures/v1/approval.json"));
    assert_eq!(gate(&scratch, "make a")["for"], "project");
}

#[test]
fn an_unreadable_folder_of_asks_does_not_pass_for_an_empty_one() {
    let scratch = Scratch::new();
    scratch.write(&format!("{STATE}/asks"), "");
    assert_eq!(gate(&scratch, "make")["kept"], false);
    let ran = scratch.run(&["approve", "--list"]);
    assert!(ran.code != 0 && ran.stderr.contains("sayso/asks"), "{ran:?}");
}

#[test]
fn an_ask_that_a_host_showed_leaves_the_list_when_its_call_ends() {
    for (event, id) in
        [("PostToolUse", Some("t")), ("PostToolUseFailure", None), ("PermissionDenied", Some("t"))]
    {
        let scratch = Scratch::with_policy(r#"{"permission": {"*": "ask"}}"#);
        let hook = |event: &str, command: &str| {
            let payload = json!({
                "session_id": "s", "cwd": scratch.project(), "hook_event_name": event, "tool_name": "Bash",
                "tool_input": { "command": command }, "tool_use_id": id.map(|id| format!("{id} {command}")),
            });
            scratch.run_with_input(&["hook", "claude"], payload.to_string());
        };
        hook("PreToolUse", "git push");
        // The note is as version 1 wrote it.
        let note =
            scratch.root.join("home/.local/state/sayso/shown").read_dir().unwrap().next().unwrap().unwrap();
        let sample = crate::support::scratch::fixture("fixtures/v1/shown.json");
        std::fs::write(note.path(), sample.replace("{ASK}", listed(&scratch)[0]["id"].as_str().unwrap()))
            .unwrap();
        hook("PreToolUse", "npm publish");
        hook(event, "git push");
        let left: Vec<Value> = listed(&scratch).iter().map(|ask| ask["subject"].clone()).collect();
        assert_eq!(left, ["npm publish"], "{event}");
        assert_eq!(scratch.run(&["approve", "--for", "project"]).code, 0);
    }
}
