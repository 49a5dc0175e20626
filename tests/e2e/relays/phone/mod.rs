//! `sayso relay ntfy`, against a real server.

mod limits;
mod server;
mod setup;

use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use self::server::{RELAY_TOKEN, Server};
use crate::support::running::{Running, read_until};
use crate::support::scratch::{Ran, Scratch, finish};

const POLICY: &str = r#"{"permission": {"*": "ask", "bash": {
    "git push *": {"action": "ask", "reason": "pushes are reviewed"},
    "deploy *": {"action": "ask", "locked": true}
}}}"#;
const DROPPED: &str = "an answer was dropped";

fn set_up(scratch: &Scratch, server: &Server, token: &str, flags: &[&str]) -> Ran {
    let mut command = scratch.sayso(&["relay", "ntfy", "--setup", &server.url()]);
    finish(command.args(flags).env("SAYSO_NTFY_TOKEN", token), "")
}

fn start_relay(scratch: &Scratch) -> Running {
    let mut relay = Running(scratch.sayso(&["relay", "ntfy"]).spawn().unwrap());
    read_until(&mut relay.0.stdout, "Relaying asks");
    relay
}

struct Machine {
    relay: Running,
    server: Server,
    scratch: Scratch,
}

impl Machine {
    fn start(flags: &[&str]) -> Self {
        let scratch = Scratch::with_policy(POLICY);
        let server = Server::start();
        let ran = set_up(&scratch, &server, RELAY_TOKEN, &[&["--topic", "asks"], flags].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
        Self { relay: start_relay(&scratch), server, scratch }
    }

    fn gate(&self, call: &[&str]) -> Child {
        let mut command = self.scratch.sayso(&["gate", "--json", "--session", "one", "--agent", "builder"]);
        command.args(call).spawn().unwrap()
    }

    fn wait_for_warning(&mut self, text: &str) {
        read_until(&mut self.relay.0.stderr, text);
    }
}

fn outcome(gate: Child) -> Value {
    let output = gate.wait_with_output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn labels(notification: &Value) -> Vec<&str> {
    let buttons = notification["actions"].as_array().unwrap();
    buttons.iter().map(|button| button["label"].as_str().unwrap()).collect()
}

fn assert_nobody_was_asked(outcome: &Value) {
    assert_eq!(outcome["allowed"], false, "{outcome}");
    assert_eq!(outcome["resolution"], "confirmation_unavailable", "{outcome}");
}

#[test]
#[ignore = "needs ntfy"]
fn each_button_answers_its_own_ask_and_the_notification_is_withdrawn() {
    let machine = Machine::start(&[]);
    let server = &machine.server;
    let [push, make, build] = ["git push origin", "make all", "ninja all"].map(|call| machine.gate(&[call]));

    let notification = server.notification("$ git push origin");
    assert_eq!(notification["title"], "builder in project asks to use bash");
    assert_eq!(labels(&notification), ["Once", "For the session", "Deny"]);
    for text in ["session one", "home/project", "pushes are reviewed", "For the session, this would allow"] {
        assert!(notification["message"].as_str().unwrap().contains(text), "{text}: {notification}");
    }
    server.press(&server.notification("$ make all"), "Deny");
    server.press(&server.notification("$ ninja all"), "For the session");
    server.press(&notification, "Once");

    let pushed = outcome(push);
    assert_eq!(pushed["allowed"], true);
    assert!(pushed["settlement"].to_string().contains("\"ntfy\""), "{pushed}");
    assert_eq!(outcome(make)["resolution"], "user_denied");
    assert_eq!(outcome(build)["for"], "session");
    server.wait_for_withdrawal(&notification);
    let calls = ["ninja all", "git push origin"];
    assert_eq!(machine.scratch.verdicts(&["--session", "one"], &calls), ["allow", "ask"]);
    assert_eq!(machine.scratch.verdicts(&["--session", "two"], &calls), ["ask", "ask"]);
}

#[test]
#[ignore = "needs ntfy"]
fn a_replayed_late_or_guessed_ticket_does_nothing() {
    let mut machine = Machine::start(&[]);
    let first = machine.gate(&["make first"]);
    let used = machine.server.notification("make first");
    machine.server.press(&used, "Once");
    assert_eq!(outcome(first)["allowed"], true);

    let abandoned = Running(machine.gate(&["make abandoned"]));
    let late = machine.server.notification("make abandoned");
    drop(abandoned);
    machine.server.wait_for_withdrawal(&late);

    let second = machine.gate(&["make second"]);
    let waiting = machine.server.notification("make second");
    for (notification, label) in [(&used, "Once"), (&used, "For the session"), (&late, "Once")] {
        machine.server.press(notification, label);
        machine.wait_for_warning(DROPPED);
    }
    let sequence = waiting["sequence_id"].as_str().unwrap();
    for guess in ["once", &"0".repeat(32), sequence, &"<".repeat(4000)] {
        machine.server.post_answer(guess);
        machine.wait_for_warning(DROPPED);
    }
    machine.server.press(&waiting, "Deny");
    machine.server.press(&waiting, "Once");
    assert_eq!(outcome(second)["resolution"], "user_denied");
}

#[test]
#[ignore = "needs ntfy"]
fn what_leaves_the_machine_is_masked_text_and_only_a_whole_ask_can_be_approved() {
    let machine = Machine::start(&[]);
    let write = |content: String| json!({ "path": "notes.txt", "content": content }).to_string();
    let many_lines = write(format!("{}last line\n", "x\n".repeat(60)));
    let large_file = write("large é\n".repeat(900));
    let long_command = format!("make long {}", "é".repeat(3000));
    let cases: [(&[&str], &str, bool); 5] = [
        (&["API_KEY=hunter1 make secret --token hunter2"], "make secret", true),
        (&["make '\u{202e}\u{1b}[2K'"], r"\u{202e}\u{1b}[2K", true),
        (&["--tool", "write", "--input", &many_lines], "+last line", true),
        (&["--tool", "write", "--input", &large_file], "+large", false),
        (&[&long_command], "make long", false),
    ];
    for (call, text, fits) in cases {
        let gate = machine.gate(call);
        let notification = machine.server.notification(text);
        assert!(!notification.to_string().contains("hunter"), "{notification}");
        assert_eq!(labels(&notification) != ["Deny"], fits, "{notification}");
        machine.server.press(&notification, "Deny");
        assert_eq!(outcome(gate)["resolution"], "user_denied");
    }
}

#[test]
#[ignore = "needs ntfy"]
fn guarded_and_locked_asks_leave_the_machine_only_by_choice() {
    let calls = ["deploy now", "touch .sayso/config.json"];
    let machine = Machine::start(&[]);
    for call in calls {
        let refused = outcome(machine.gate(&[call]));
        assert_nobody_was_asked(&refused);
        assert_eq!(refused["kept"], true);
    }
    assert_eq!(machine.server.events().len(), 1, "only the test is sent");

    let machine = Machine::start(&["--include-guarded"]);
    for call in calls {
        let gate = machine.gate(&[call]);
        let notification = machine.server.notification(call);
        assert_eq!(labels(&notification), ["Once", "Deny"]);
        machine.server.press(&notification, "Once");
        assert_eq!(outcome(gate)["allowed"], true);
    }
}

#[test]
#[ignore = "needs ntfy"]
fn a_waiting_ask_outlives_the_server_and_a_new_one_is_refused_meanwhile() {
    let mut machine = Machine::start(&[]);
    let waiting = machine.gate(&["make before"]);
    let notification = machine.server.notification("make before");

    machine.server.kill();
    machine.wait_for_warning("connection to ntfy was lost");
    assert_nobody_was_asked(&outcome(machine.gate(&["make meanwhile"])));

    // The answer is given before the relay can connect again.
    let relay = Pid::from_child(&machine.relay.0);
    kill_process(relay, Signal::STOP).unwrap();
    machine.server.resume();
    machine.server.press(&notification, "Once");
    kill_process(relay, Signal::CONT).unwrap();
    assert_eq!(outcome(waiting)["allowed"], true);
}

#[test]
#[ignore = "needs ntfy"]
fn a_relay_that_is_stopped_withdraws_its_notifications() {
    let mut machine = Machine::start(&[]);
    let gate = machine.gate(&["make all"]);
    let notification = machine.server.notification("make all");

    kill_process(Pid::from_child(&machine.relay.0), Signal::TERM).unwrap();

    assert!(machine.relay.0.wait().unwrap().success());
    machine.server.wait_for_withdrawal(&notification);
    assert_nobody_was_asked(&outcome(gate));
}
