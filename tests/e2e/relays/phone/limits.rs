//! The limits of a public server: the size of a push, and the rate of requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{POLICY, labels, start_relay};
use crate::support::inbox::wait_until;
use crate::support::running::Running;
use crate::support::scratch::Scratch;

/// What a server with one open topic has been sent. It refuses every withdrawal as over its rate limit.
#[derive(Default)]
struct Seen {
    asks: Vec<Value>,
    withdrawals: usize,
}

fn answer(stream: TcpStream, seen: &Mutex<Seen>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let is_withdrawal = head[0].starts_with("DELETE");
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    seen.lock().unwrap().withdrawals += usize::from(is_withdrawal);
    seen.lock().unwrap().asks.extend(message["actions"][0].is_object().then_some(message));
    write!(&stream, "HTTP/1.0 {} -\r\n\r\n", if is_withdrawal { 429 } else { 200 }).unwrap();
    if head[0].contains("/json") {
        // A subscription stays open until the relay ends.
        reader.read_to_end(&mut body).ok();
    }
}

struct Machine {
    _relay: Running,
    seen: Arc<Mutex<Seen>>,
    scratch: Scratch,
}

impl Machine {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let seen = Arc::new(Mutex::new(Seen::default()));
        let shared = Arc::clone(&seen);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let seen = Arc::clone(&shared);
                std::thread::spawn(move || answer(stream, &seen));
            }
        });
        let scratch = Scratch::with_policy(POLICY);
        let ran = scratch.run(&["relay", "ntfy", "--setup", &url, "--accept-open-topic"]);
        assert_eq!(ran.code, 0, "{ran:?}");
        Self { _relay: start_relay(&scratch), seen, scratch }
    }

    /// The ask waits for as long as the process lives.
    fn ask(&self, command: &str) -> (Running, Value) {
        let count = self.seen.lock().unwrap().asks.len();
        let gate = Running(self.scratch.sayso(&["gate", command]).spawn().unwrap());
        wait_until("a notification", || self.seen.lock().unwrap().asks.len() > count);
        (gate, self.seen.lock().unwrap().asks[count].clone())
    }
}

#[test]
fn an_ask_that_a_push_would_cut_short_can_only_be_refused() {
    let machine = Machine::start();
    assert_eq!(labels(&machine.ask("git push origin main").1), ["Once", "For the session", "Deny"]);
    // The second is short, but JSON writes each of its marks as six bytes.
    for text in ["word ".repeat(90), "<&>".repeat(30)] {
        let (_gate, notification) = machine.ask(&format!("make '{text}'"));
        let message = notification["message"].as_str().unwrap();
        assert!(message.starts_with("Too long") && message.len() < 2000, "{message}");
        assert_eq!(labels(&notification), ["Deny"]);
    }
}

#[test]
fn withdrawals_leave_a_limited_servers_requests_to_new_asks() {
    let machine = Machine::start();
    let gates: Vec<_> = (0..6).map(|number| machine.ask(&format!("make {number}"))).collect();
    let started = Instant::now();
    drop(gates);
    wait_until("a withdrawal", || machine.seen.lock().unwrap().withdrawals > 0);
    std::thread::sleep(Duration::from_secs(5));
    let withdrawals = machine.seen.lock().unwrap().withdrawals as u64;
    assert!(withdrawals <= 6 + started.elapsed().as_secs() / 20, "{withdrawals}");
    machine.ask("make more");
}
