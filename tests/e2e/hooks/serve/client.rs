//! A client of a real `sayso serve` process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::scratch::Scratch;

/// Only a server that hangs meets this.
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Client {
    child: Child,
    messages: Receiver<Value>,
    last_id: u64,
}

/// `base` with the fields of `more`.
pub(super) fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

pub(super) fn shell(command: &str) -> Value {
    json!({ "tool": "bash", "input": { "command": command } })
}

impl Client {
    pub(super) fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (stdout, (sender, messages)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            let mut lines = BufReader::new(stdout).lines();
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        Self { child, messages, last_id: 0 }
    }

    /// A server that has the session `s`, started with `params`.
    pub(crate) fn with_session(scratch: &Scratch, params: Value) -> Self {
        let mut client = Self::start(&mut scratch.sayso(&["serve"]));
        client.call("session/start", params);
        client
    }

    pub(super) fn send(&mut self, line: impl std::fmt::Display) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    pub(crate) fn next(&mut self) -> Value {
        self.messages.recv_timeout(TIME_LIMIT).unwrap()
    }

    /// Sends a request, in the session `s` unless it names another, and returns its id.
    pub(crate) fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let params = with(json!({ "session": "s" }), params);
        self.send(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The next message, which must be the result of the request `id`.
    #[track_caller]
    pub(super) fn result(&mut self, id: u64) -> Value {
        let message = self.next();
        assert!(message["id"] == id && message.get("result").is_some(), "{message}");
        message["result"].clone()
    }

    #[track_caller]
    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.result(id)
    }

    /// The next message, which must be of `method`.
    #[track_caller]
    pub(super) fn expect(&mut self, method: &str) -> Value {
        let message = self.next();
        assert_eq!(message["method"], method, "{message}");
        message
    }

    pub(super) fn reply(&mut self, request: &Value, result: Value) {
        self.send(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
    }

    /// Gates a call that must lead to one request of `method`, and gives that `reply`.
    #[track_caller]
    pub(super) fn gate_replying(&mut self, call: Value, method: &str, reply: Value) -> Value {
        let id = self.begin("gate", call);
        let request = self.expect(method);
        self.reply(&request, reply);
        self.result(id)
    }

    /// Closes the server's input, and returns what it still sends.
    pub(super) fn finish(mut self) -> Vec<Value> {
        self.child.stdin = None;
        assert!(self.child.wait().unwrap().success());
        self.messages.iter().collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
