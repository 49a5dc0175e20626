//! A relay and its inboxes, as processes on separate scratch machines.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::raw::Raw;
use super::server::{PERSON, Server};
use super::{Machine, assert_refused, outcome, start_inbox};
use crate::support::running::Running;
use crate::support::scratch::Scratch;

const LOG: &str = "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl";

#[test]
#[ignore = "needs nats-server"]
fn a_person_answers_and_the_grant_stays_where_the_ask_was_made() {
    let server = Server::start();
    let machine = Machine::start(&server, &[]);
    let desk = Scratch::with_policy(r#"{"yoloMode": true, "permission": {"*": "allow"}}"#);
    let mut inbox = start_inbox(&server, &desk, "grace");

    let gate = machine.gate(&["make all"]);
    let ask = inbox.next();
    assert_eq!(ask["subject"], "make all");
    assert_eq!(ask["notes"][0], "Sent by ci-7, through NATS");
    inbox.answer(&ask, "project");
    assert_eq!(outcome(gate)["settlement"]["name"], "grace");
    assert_eq!(machine.scratch.verdicts(&[], &["make all", "ninja"]), ["allow", "ask"]);
    assert_eq!(machine.scratch.run(&["log", "--json"]).json_lines().last().unwrap()["person"], "grace");
    assert!(machine.scratch.run(&["log"]).stdout.contains("by grace"));
    assert!(desk.read(LOG).contains(r#""name":"grace""#));
    assert!(!desk.root.join("home/.local/state/sayso/grants.json").exists());

    // An answer that comes together with the end of the input is still sent.
    let gate = machine.gate(&["ninja"]);
    let ask = inbox.next();
    inbox.send(&json!({ "id": ask["id"], "answer": "deny", "reason": "not today" }));
    assert_eq!(inbox.finish(), 0);
    let denied = outcome(gate);
    assert_eq!(denied["resolution"], "user_denied");
    assert_eq!(denied["settlement"]["reason"], "not today");
}

#[test]
#[ignore = "needs nats-server"]
fn with_nobody_listening_an_ask_is_refused_and_not_denied() {
    let mut server = Server::start();
    let mut machine = Machine::start(&server, &[]);
    assert_refused(machine.gate(&["make early"]), "no inbox is connected");

    let desk = Scratch::new();
    let mut inbox = start_inbox(&server, &desk, "ada");
    let gate = machine.gate(&["make waiting"]);
    inbox.next();
    drop(inbox);
    assert_refused(gate, "no inbox is connected");

    server.kill();
    machine.wait_for_warning("connection to NATS was lost");
    assert_refused(machine.gate(&["make late"]), "server cannot be reached");
}

#[test]
#[ignore = "needs nats-server"]
fn the_ask_of_an_inbox_that_dies_goes_to_another() {
    let server = Server::start();
    let machine = Machine::start(&server, &[]);
    let desk = Scratch::new();
    let mut first = start_inbox(&server, &desk, "ada");
    let gate = machine.gate(&["make all"]);
    let ask = first.next();

    let mut listener = Raw::connect(&server, PERSON);
    listener.subscribe("sayso.v1.reply.ada.>");
    let mut second = start_inbox(&server, &desk, "grace");
    // An inbox finds itself when it starts to serve.
    listener.receive("found");
    drop(first);

    assert_eq!(second.next(), ask);
    second.answer(&ask, "once");
    assert_eq!(outcome(gate)["settlement"]["name"], "grace");
}

#[test]
#[ignore = "needs nats-server"]
fn an_ask_leaves_the_inbox_when_its_agent_or_its_relay_ends() {
    let server = Server::start();
    let desk = Scratch::new();
    let mut inbox = start_inbox(&server, &desk, "ada");
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let machine = Machine::start(&server, &[]);
        let gate = Running(machine.gate(&["make all"]));
        let ask = inbox.next();
        match signal {
            Some(signal) => kill_process(Pid::from_child(&machine.relay.0), signal).unwrap(),
            None => drop(gate),
        }
        assert_eq!(inbox.next(), json!({ "withdrawn": ask["id"] }));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn guarded_locked_and_oversized_asks_stay_on_the_machine() {
    let server = Server::start();
    let desk = Scratch::new();
    let inbox = start_inbox(&server, &desk, "ada").answering(|_| "once");
    let calls = ["deploy now", "touch .sayso/config.json"];

    let machine = Machine::start(&server, &[]);
    for call in calls {
        assert_refused(machine.gate(&[call]), "on its own machine only");
    }
    let machine = Machine::start(&server, &["--include-guarded"]);
    for call in calls {
        assert_eq!(outcome(machine.gate(&[call]))["allowed"], true);
    }
    assert_eq!(inbox.finish(), calls.len());

    let small = Server::on_loopback(Scratch::new(), "max_payload: 4096");
    let machine = Machine::start(&small, &["--accept-open-server"]);
    assert_refused(machine.gate(&[&format!("make {}", "x".repeat(5000))]), "the NATS server takes");
}

#[test]
#[ignore = "needs nats-server"]
fn what_leaves_the_machine_is_masked_and_stays_text() {
    let server = Server::start();
    let machine = Machine::start(&server, &[]);
    let desk = Scratch::new();
    let mut inbox = start_inbox(&server, &desk, "ada");
    let mut listener = Raw::connect(&server, PERSON);
    listener.subscribe("sayso.v1.hold.>");

    let write = json!({ "path": "notes.txt", "content": "API_KEY=hunter3\n" }).to_string();
    let calls: [&[&str]; 3] = [
        &["API_KEY=hunter1 make secret --token hunter2"],
        &["curl https://me:hunter4@example.invalid/"],
        &["--tool", "write", "--input", &write],
    ];
    for call in calls {
        let gate = machine.gate(call);
        let sent = listener.receive("offer").body;
        assert!(!sent.contains("hunter"), "{sent}");
        let ask = inbox.next();
        inbox.answer(&ask, "once");
        assert_eq!(outcome(gate)["allowed"], true);
    }

    let command = "make '\u{1b}[2K\r\nPUB sayso.v1.reply.ci-7.a.1 0\r\n\r\n'";
    let _gate = Running(machine.gate(&[command]));
    assert_eq!(inbox.next()["subject"], command);
}
