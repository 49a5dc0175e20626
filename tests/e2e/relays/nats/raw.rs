//! A client that speaks NATS by hand, to send what sayso never would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::server::Server;

pub(super) struct Raw(BufReader<TcpStream>);

pub(super) struct Received {
    pub reply: String,
    pub head: Value,
    pub body: String,
}

impl Raw {
    pub(super) fn connect(server: &Server, account: &str) -> Self {
        let stream = TcpStream::connect(&server.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut raw = Self(BufReader::new(stream));
        let (user, password) = account.split_once(':').unwrap();
        raw.line();
        assert!(
            raw.command(&format!("CONNECT {}", json!({ "user": user, "pass": password, "verbose": false })))
        );
        raw
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.0.read_line(&mut line).unwrap(), 0, "the server hung up");
        line
    }

    fn write(&mut self, text: &str) {
        self.0.get_mut().write_all(format!("{text}\r\n").as_bytes()).unwrap();
    }

    /// Whether the server permits it. Messages that arrive meanwhile are lost.
    pub(super) fn command(&mut self, command: &str) -> bool {
        self.write(&format!("{command}\r\nPING"));
        let mut is_permitted = true;
        loop {
            match self.line() {
                line if line.starts_with("PONG") => return is_permitted,
                line => is_permitted &= !line.starts_with("-ERR"),
            }
        }
    }

    pub(super) fn subscribe(&mut self, subject: &str) -> bool {
        self.command(&format!("SUB {subject} {subject}"))
    }

    /// `subjects` is the subject, and perhaps the reply's after a space.
    pub(super) fn publish(&mut self, subjects: &str, payload: &str) {
        self.write(&publication(subjects, payload));
    }

    /// The next message whose `type` is `kind`.
    pub(super) fn receive(&mut self, kind: &str) -> Received {
        loop {
            let line = self.line();
            let words: Vec<&str> = line.split_whitespace().collect();
            let (reply, size) = match words[..] {
                ["MSG", _, _, reply, size] => (reply, size),
                ["MSG", _, _, size] => ("", size),
                _ => continue,
            };
            let mut payload = vec![0; size.parse().unwrap()];
            self.0.read_exact(&mut payload).unwrap();
            let payload = String::from_utf8(payload).unwrap();
            let (head, body) = payload.split_once('\n').unwrap_or((&payload, ""));
            let head: Value = serde_json::from_str(head).unwrap_or_default();
            if head["type"] == kind {
                return Received { reply: reply.to_owned(), head, body: body.to_owned() };
            }
        }
    }
}

pub(super) fn publication(subjects: &str, payload: &str) -> String {
    format!("PUB {subjects} {}\r\n{payload}", payload.len())
}

/// A person's ruling on the ask with this digest.
pub(super) fn settled(digest: &Value, ruling: &str) -> String {
    let head = json!({ "type": "settled", "digest": digest, "again": false });
    format!("{head}\n{}", json!({ "version": 1, "ruling": ruling, "by": "person" }))
}
