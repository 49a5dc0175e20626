//! Forwarding, grants and the log, between real processes.

mod approvals;
mod evidence;
mod ports;
mod store;
mod terminal;
mod unattended;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Child;

use serde_json::{Value, json};

use crate::support::inbox::{Inbox, MAILBOX, wait_until};
use crate::support::scratch::{Scratch, fixture};

const LOG: &str = "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl";

fn gate(scratch: &Scratch, parent: &str, arguments: &[&str]) -> Child {
    scratch
        .sayso(&[&["gate", "--json"], arguments].concat())
        .env("SAYSO_PARENT_SESSION", parent)
        .spawn()
        .unwrap()
}

fn outcome(child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(i32::from(outcome["allowed"] != true)));
    outcome
}

fn resolution(child: Child) -> String {
    outcome(child)["resolution"].as_str().unwrap().to_owned()
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn letters(scratch: &Scratch, address: &str) -> Vec<PathBuf> {
    ["requests", "responses"]
        .iter()
        .flat_map(|folder| files_below(&scratch.root.join(format!("{MAILBOX}/sessions/{address}/{folder}"))))
        .collect()
}

#[test]
fn fifty_children_each_get_their_own_answers() {
    let scratch = Scratch::new();
    let inbox = Inbox::start(&scratch, &["--session", "p"])
        .answering(|ask| if ask["subject"].as_str().unwrap().ends_with("yes") { "once" } else { "deny" });
    std::thread::scope(|scope| {
        for child in 0..50 {
            let scratch = &scratch;
            scope.spawn(move || {
                for ask in 0..20 {
                    let command =
                        format!("make {child}-{ask}-{}", if (child + ask) % 2 == 0 { "yes" } else { "no" });
                    let expected = if command.ends_with("yes") {
                        "Approved by the user".to_owned()
                    } else {
                        format!("The user denied this call: {command}")
                    };
                    assert_eq!(outcome(gate(scratch, "p", &[&command]))["reason"], expected);
                }
            });
        }
    });
    assert_eq!(letters(&scratch, "p"), [] as [PathBuf; 0]);
    assert_eq!(inbox.finish(), 1000);
    assert!(scratch.read(LOG).lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
}

#[test]
fn a_killed_parent_is_never_the_users_denial() {
    let scratch = Scratch::new();
    let mut parent = Inbox::start(&scratch, &["--session", "p"]);
    let child = gate(&scratch, "p", &["make"]);
    parent.next();
    parent.child.kill().unwrap();
    assert_eq!(resolution(child), "confirmation_unavailable");
    assert_eq!(letters(&scratch, "p"), [] as [PathBuf; 0]);

    let inbox = Inbox::start(&scratch, &[]).answering(|_| "once");
    assert_eq!(resolution(gate(&scratch, "p", &["make"])), "user_approved");
    assert_eq!(inbox.finish(), 1);
}

#[test]
fn a_killed_childs_prompt_is_withdrawn() {
    let scratch = Scratch::new();
    let mut parent = Inbox::start(&scratch, &["--session", "p", "--withdrawals"]);
    let mut child = gate(&scratch, "p", &["make"]);
    let ask = parent.next();
    let request = &letters(&scratch, "p")[0];
    assert_eq!(
        [request, request.parent().unwrap()]
            .map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );
    child.kill().unwrap();
    assert_eq!(parent.next(), json!({ "withdrawn": ask["id"] }));
    wait_until("the request is removed", || letters(&scratch, "p").is_empty());
    child.wait().unwrap();
}

#[test]
fn an_unanswered_ask_times_out_and_is_withdrawn() {
    let scratch = Scratch::with_policy(r#"{"forwardingTimeoutMs": 1}"#);
    let parent = Inbox::start(&scratch, &["--session", "p"]);
    assert_eq!(resolution(gate(&scratch, "p", &["make"])), "prompt_unanswered");
    assert_eq!(letters(&scratch, "p"), [] as [PathBuf; 0]);
    parent.finish();
}

#[test]
fn with_nobody_to_ask_the_cause_is_logged() {
    let scratch = Scratch::new();
    assert_eq!(
        resolution(scratch.sayso(&["gate", "--json", "make"]).env("PI_IS_SUBAGENT", "1").spawn().unwrap()),
        "confirmation_unavailable"
    );
    assert!(
        scratch
            .read(LOG)
            .contains("SAYSO_PARENT_SESSION, PI_AGENT_ROUTER_PARENT_SESSION_ID, PI_SUBAGENT_PARENT_SESSION")
    );
}

#[test]
fn bad_requests_are_dropped_and_the_others_served() {
    let scratch = Scratch::new();
    let request = |id: &str, to: &str| {
        json!({ "id": id, "targetSessionId": to, "requesterSessionId": "c", "message": "?" }).to_string()
    };
    for (name, content) in [
        ("torn", "{".to_owned()),
        ("astray", request("astray", "q")),
        ("a.b", request("a.b", "p")),
        ("escape", request("../../x", "p")),
    ] {
        scratch.write(&format!("{MAILBOX}/sessions/p/requests/{name}.json"), content);
    }
    let parent = Inbox::start(&scratch, &["--session", "p"]).answering(|_| "once");
    assert_eq!(resolution(gate(&scratch, "p", &["make"])), "user_approved");
    assert_eq!((letters(&scratch, "p").len(), parent.finish()), (0, 1));
    assert_eq!(scratch.read(LOG).matches("a forwarded request was dropped").count(), 4);
}

#[test]
fn an_answer_that_cannot_be_written_is_retried_without_asking_again() {
    let scratch = Scratch::new();
    let mut parent = Inbox::start(&scratch, &["--session", "p"]);
    let child = gate(&scratch, "p", &["make"]);
    let ask = parent.next();
    let responses = scratch.root.join(format!("{MAILBOX}/sessions/p/responses"));
    std::fs::remove_dir(&responses).unwrap();
    std::fs::write(&responses, "").unwrap();
    parent.answer(&ask, "once");
    wait_until("the failure is logged", || scratch.read(LOG).contains("will be tried again"));
    std::fs::remove_file(&responses).unwrap();
    assert_eq!((resolution(child), parent.finish()), ("user_approved".to_owned(), 0));
}

#[test]
fn two_servers_answer_each_ask_once() {
    let scratch = Scratch::new();
    let servers = [(); 2].map(|()| Inbox::start(&scratch, &["--session", "p"]).answering(|_| "once"));
    let children: Vec<Child> = (0..40).map(|_| gate(&scratch, "p", &["make"])).collect();
    assert!(children.into_iter().map(resolution).all(|resolution| resolution == "user_approved"));
    assert_eq!(servers.map(Inbox::finish).iter().sum::<usize>(), 40);
}

#[test]
fn a_chain_names_the_real_requester() {
    let scratch = Scratch::new();
    let mut root = Inbox::start(&scratch, &["--session", "root"]);
    let middle = Inbox::start_below(&scratch, &["--session", "middle"], "root");
    let child = gate(&scratch, "middle", &["--session", "leaf", "--agent", "tester", "make"]);
    let ask = root.next();
    assert_eq!((&ask["session"], &ask["agent"]), (&json!("leaf"), &json!("tester")));
    root.answer(&ask, "session");
    // The answer is sent even though the input closes straight after it.
    assert_eq!(root.finish(), 0);
    assert_eq!((outcome(child)["allowed"].clone(), middle.finish()), (json!(true), 0));
    assert_eq!(
        ["leaf", "middle"].map(|session| scratch.run(&["check", "--session", session, "make"]).code),
        [0, 3]
    );
}

#[test]
fn a_new_grant_settles_the_asks_that_wait_in_other_processes() {
    let scratch = Scratch::new();
    let mut inbox = Inbox::start(&scratch, &[]);
    let children = ["git checkout a", "git switch b"].map(|command| gate(&scratch, "", &[command]));
    let (first, _) = (inbox.next(), inbox.next());
    inbox.send(&json!({ "id": first["id"], "answer": "project", "patterns": ["one", "too many"] }));
    inbox.send(&json!({ "id": first["id"], "answer": "project", "patterns": ["git *"] }));
    assert!(children.map(outcome).iter().all(|outcome| outcome["allowed"] == true));
    assert_eq!(
        ["home/project", "outside"].map(|folder| scratch
            .run(&["check", "--cwd", scratch.root.join(folder).to_str().unwrap(), "git switch c"])
            .code),
        [0, 3]
    );
    assert_eq!(scratch.run(&["check", "git push"]).code, 3, "the grant covers no other effect");

    let id = scratch.run(&["grants", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(
        [
            scratch.run(&["grants", "revoke", "nope"]).code,
            scratch.run(&["grants", "revoke", &id]).code,
            scratch.run(&["check", "git switch c"]).code
        ],
        [2, 0, 3]
    );
}

#[test]
fn twenty_processes_saving_grants_lose_none() {
    let scratch = Scratch::new();
    let ids: Vec<Value> = (0..20)
        .map(|number| outcome(gate(&scratch, "", &[&format!("tool{number}")]))["ask"].clone())
        .collect();
    let savers: Vec<Child> = ids
        .iter()
        .map(|id| scratch.sayso(&["approve", id.as_str().unwrap(), "--for", "always"]).spawn().unwrap())
        .collect();
    assert!(savers.into_iter().all(|saver| saver.wait_with_output().unwrap().status.success()));
    assert_eq!(scratch.run(&["grants", "--json"]).json().as_array().unwrap().len(), 20);
}

#[test]
fn stores_that_cannot_be_written_warn_and_the_decision_stands() {
    let scratch = Scratch::new();
    scratch.write("home/.local/state/sayso/logs", "not a folder");
    scratch.write("home/.local/state/sayso/grants.json", "torn");
    let inbox = Inbox::start(&scratch, &[]).answering(|_| "always");
    let ran = scratch.run(&["gate", "--json", "make"]);
    assert_eq!(ran.json()["resolution"], "user_approved");
    assert!(ran.stderr.contains("the review log was not written"), "{ran:?}");
    assert_eq!(scratch.read("home/.local/state/sayso/grants.json"), "torn");
    inbox.finish();
}

#[test]
fn the_log_masks_secrets_escapes_marks_and_rotates() {
    let scratch = Scratch::with_policy(r#"{"permission":{"*":"deny"}}"#);
    let command = "API_KEY=hunter1 curl --token hunter2 -u me:hunter3 -H 'Authorization: Bearer hunter4' \
        https://me:hunter5@x.test/\u{202e}";
    scratch.run(&["gate", command]);
    scratch.run(&["gate", "--tool", "login", "--input", r#"{"auth":{"password":"hunter6"}}"#]);
    let log = scratch.read(LOG);
    assert!(
        log.contains("x.test")
            && log.contains("permission_request.blocked")
            && !log.contains("hunter")
            && !log.contains('\u{202e}'),
        "{log}"
    );
    std::fs::File::options().append(true).open(scratch.root.join(LOG)).unwrap().set_len(16 << 20).unwrap();
    ["a", "b"].iter().for_each(|command| drop(scratch.run(&["gate", command])));
    assert_eq!(
        (scratch.read(LOG).lines().count(), scratch.read(&format!("{LOG}.1")).starts_with(&log)),
        (1, true)
    );
}

#[test]
fn what_version_one_stored_still_opens() {
    let scratch = Scratch::new();
    let stored = |name: &str| {
        fixture(&format!("fixtures/v1/{name}")).replace("{ROOT}", scratch.root.to_str().unwrap())
    };
    for name in ["grants.json", "trust.json", "asks/5f0c1e.json"] {
        scratch.write(&format!("home/.local/state/sayso/{name}"), stored(name));
    }
    scratch.write("home/project/.sayso/config.json", stored("config.json"));
    scratch.write(LOG, stored("review.jsonl"));
    assert_eq!(scratch.run(&["approve", "5f0c1e", "--for", "project"]).code, 0);
    let commands = ["just lint", "cargo doc", "rm *.o", "rm a.o", "expired", "make deploy"];
    assert_eq!(
        scratch.verdicts(&["--session", "old"], &commands),
        ["allow", "allow", "allow", "ask", "ask", "allow"]
    );

    let request = scratch.write(&format!("{MAILBOX}/sessions/p/requests/7a9d.json"), stored("request.json"));
    let sender = std::fs::File::open(request).unwrap();
    sender.lock().unwrap();
    let parent = Inbox::start(&scratch, &["--session", "p"]);
    let response = format!("{MAILBOX}/sessions/p/responses/7a9d.json");
    wait_until("the request is answered from the grants", || scratch.root.join(&response).exists());
    assert_eq!(
        (
            serde_json::from_str::<Value>(&scratch.read(&response)).unwrap()["approved"].clone(),
            parent.finish()
        ),
        (json!(true), 0)
    );
}

#[test]
fn a_child_of_pi_permission_system_is_put_to_a_person() {
    let scratch = Scratch::with_policy(r#"{"permission":{"*":"allow"}}"#);
    let mut parent = Inbox::start(&scratch, &["--session", "p"]);
    let (folder, id) = (
        "home/.pi/agent/sessions/permission-forwarding/sessions/p",
        format!("1798184700000-k3j2h1g0-{}", std::process::id()),
    );
    let request = json!({
        "id": id, "createdAt": 1_798_184_700_000_u64,
        "requesterSessionId": "c", "targetSessionId": "p", "requesterAgentName": "unknown",
        "message": "May it run make?", "source": "tool_call", "surface": "bash", "value": "make",
        "sessionApproval": { "surface": "bash", "patterns": ["make"] },
    });
    std::fs::rename(
        scratch.write("request", request.to_string()),
        scratch.place(&format!("{folder}/requests/{id}.json")),
    )
    .unwrap();
    let ask = parent.next();
    assert_eq!((&ask["subject"], &ask["grants"][0]["pattern"]), (&json!("make"), &json!("make")));
    parent.answer(&ask, "session");
    parent.finish();
    let response: Value =
        serde_json::from_str(&scratch.read(&format!("{folder}/responses/{id}.json"))).unwrap();
    assert_eq!(
        (&response["approved"], &response["state"], &response["responderSessionId"]),
        (&json!(true), &json!("approved_for_session"), &json!("p"))
    );
}

#[test]
fn revoking_everything_withdraws_a_one_time_approval() {
    let scratch = Scratch::with_policy(r#"{ "permission": { "*": "ask" } }"#);
    let steps: [&[&str]; 4] =
        [&["gate", "make"], &["approve"], &["grants", "revoke", "--all"], &["gate", "make"]];
    assert_eq!(steps.map(|arguments| scratch.run(arguments).code), [1, 0, 0, 1]);
}

#[test]
fn a_gate_without_a_session_promises_no_session_grant() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["gate", "make"]).stdout.contains("--for project or always"));
    let _inbox = Inbox::start(&scratch, &[]).answering(|_| "session");
    let ran = scratch.run(&["gate", "make"]);
    assert!(ran.code == 0 && ran.stderr.contains("nothing is remembered"), "{ran:?}");
    assert_eq!(scratch.run(&["gate", "--session", "s", "make"]).stderr, "");
}
