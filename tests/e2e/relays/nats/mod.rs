//! The NATS transport, `sayso relay nats` and `sayso inbox --nats`, against a real server.

mod accounts;
mod answers;
#[cfg(target_os = "linux")]
mod fleet;
mod library;
mod raw;
mod relay;
mod server;

use std::process::{Child, Command};

use futures::executor::block_on;
use sayso::authority::GENERAL_INBOX;
use sayso::authority::transport::Transport;
use serde_json::Value;

use self::server::{AGENT, PERSON, Server};
use crate::support::inbox::{Inbox, wait_until};
use crate::support::running::{Running, read_until};
use crate::support::scratch::Scratch;

const CREDENTIALS: &str = "SAYSO_NATS_CREDENTIALS";
const POLICY: &str = r#"{"permission": {"*": "ask", "bash": {
    "deploy *": {"action": "ask", "locked": true}
}}}"#;

/// An agent's machine, with its relay.
struct Machine {
    relay: Running,
    scratch: Scratch,
}

impl Machine {
    fn start(server: &Server, flags: &[&str]) -> Self {
        Self::with(|scratch| scratch.sayso(&[&["relay", "nats", &server.url()], flags].concat()))
    }

    fn with(relay: impl FnOnce(&Scratch) -> Command) -> Self {
        let scratch = Scratch::with_policy(POLICY);
        scratch.write("home/.config/sayso/credentials/nats-relay", format!("{AGENT}\n"));
        let mut relay = Running(relay(&scratch).spawn().unwrap());
        read_until(&mut relay.0.stdout, "Relaying asks");
        Self { relay, scratch }
    }

    fn gate(&self, call: &[&str]) -> Child {
        self.scratch.sayso(&["gate", "--json", "--session", "one"]).args(call).spawn().unwrap()
    }

    fn wait_for_warning(&mut self, text: &str) {
        read_until(&mut self.relay.0.stderr, text);
    }
}

/// Starts `sayso`, as `command` runs it, as the inbox of `person`.
fn spawn_inbox(mut command: Command, url: &str, person: &str, flags: &[&str]) -> Inbox {
    command.args(["inbox", "--json", "--nats", url]).args(flags);
    Inbox::of(command.env(CREDENTIALS, PERSON).env("USER", person).spawn().unwrap())
}

/// Returns once some inbox serves.
fn start_inbox(server: &Server, desk: &Scratch, person: &str) -> Inbox {
    let inbox = spawn_inbox(desk.sayso(&[]), &server.url(), person, &["--withdrawals"]);
    let agent = server.connect(AGENT);
    wait_until("an inbox serves", || block_on(agent.has_server(GENERAL_INBOX)));
    inbox
}

fn outcome(gate: Child) -> Value {
    let output = gate.wait_with_output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn found_nobody(outcome: &Value) -> bool {
    outcome["allowed"] == false && outcome["resolution"] == "confirmation_unavailable"
}

#[track_caller]
fn assert_refused(gate: Child, cause: &str) {
    let outcome = outcome(gate);
    assert!(found_nobody(&outcome) && outcome.to_string().contains(cause), "{outcome:.2000}");
    assert_eq!(outcome["kept"], true);
}
