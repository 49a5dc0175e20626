//! A running `sayso inbox --json`, for tests to answer through.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdin, ChildStdout};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::scratch::Scratch;

pub(crate) const MAILBOX: &str = "home/.local/state/sayso/permission-forwarding";

/// Waits for something that is sure to happen. The bound only keeps a failure from hanging.
pub(crate) fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("never happened: {what}");
}

pub(crate) struct Inbox {
    pub child: Child,
    input: Arc<Mutex<Option<ChildStdin>>>,
    lines: Option<Lines<BufReader<ChildStdout>>>,
    answerer: Option<JoinHandle<usize>>,
}

impl Inbox {
    /// Returns once it is serving.
    pub(crate) fn start(scratch: &Scratch, flags: &[&str]) -> Self {
        Self::start_below(scratch, flags, "")
    }

    pub(crate) fn start_below(scratch: &Scratch, flags: &[&str], parent: &str) -> Self {
        let child = scratch
            .sayso(&[&["inbox", "--json"], flags].concat())
            .env("SAYSO_PARENT_SESSION", parent)
            .spawn()
            .unwrap();
        let address = match flags {
            ["--session", id, ..] => id,
            ["--all", ..] => "sayso-inbox-all",
            _ => "sayso-inbox",
        };
        let heartbeat = scratch.root.join(format!("{MAILBOX}/serving/{address}.json"));
        wait_until("the inbox serves", || {
            std::fs::read_to_string(&heartbeat)
                .is_ok_and(|beat| beat.contains(&format!("\"pid\":{},", child.id())))
        });
        Self::of(child)
    }

    /// Takes over the standard input and output of an inbox that has been started.
    pub(crate) fn of(mut child: Child) -> Self {
        let (input, output) = (child.stdin.take(), child.stdout.take().unwrap());
        Self {
            child,
            input: Arc::new(Mutex::new(input)),
            lines: Some(BufReader::new(output).lines()),
            answerer: None,
        }
    }

    pub(crate) fn next(&mut self) -> Value {
        serde_json::from_str(&self.lines.as_mut().unwrap().next().unwrap().unwrap()).unwrap()
    }

    pub(crate) fn send(&self, line: &Value) {
        writeln!(self.input.lock().unwrap().as_mut().unwrap(), "{line}").unwrap();
    }

    pub(crate) fn answer(&self, ask: &Value, answer: &str) {
        self.send(&json!({ "id": ask["id"], "answer": answer }));
    }

    /// Answers every ask from now on. A denial gives the ask's subject as its reason.
    pub(crate) fn answering(mut self, choose: fn(&Value) -> &'static str) -> Self {
        let (lines, input) = (self.lines.take().unwrap(), Arc::clone(&self.input));
        let answer = move |line: std::io::Result<String>| {
            let ask: Value = serde_json::from_str(&line.unwrap()).unwrap();
            writeln!(
                input.lock().unwrap().as_mut().unwrap(),
                "{}",
                json!({ "id": ask["id"], "answer": choose(&ask), "reason": ask["subject"] })
            )
            .unwrap();
        };
        self.answerer = Some(std::thread::spawn(move || lines.map(answer).fold(0, |count, ()| count + 1)));
        self
    }

    /// Closes its input, and returns how many asks it showed that were not taken with `next`.
    pub(crate) fn finish(mut self) -> usize {
        self.input.lock().unwrap().take();
        let shown = self
            .answerer
            .take()
            .map_or_else(|| self.lines.take().unwrap().count(), |answerer| answerer.join().unwrap());
        assert!(self.child.wait().unwrap().success());
        shown
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
