//! A scripted model on loopback. A marker in the user's prompt chooses the script, and each request gets
//! the first call of that script that has no result yet, so a retried request gets the same answer.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::wire::Protocol;

const MARKER: &str = "SCRIPT_";
/// What the model says when its script is over.
pub(super) const LAST_WORDS: &str = "The script is over.";

/// A tool call that the model makes. Under the Responses protocol, a string input makes a custom tool call.
#[derive(Debug, Clone)]
pub(super) struct Call {
    pub tool: String,
    pub input: Value,
}

pub(super) fn call(tool: &str, input: Value) -> Call {
    Call { tool: tool.to_owned(), input }
}

#[derive(Default)]
struct State {
    scripts: BTreeMap<String, Vec<Call>>,
    /// The body of each request, with the script that it chose.
    requests: Vec<(String, Value)>,
    /// What the host reported, by call id.
    results: BTreeMap<String, String>,
}

pub(super) struct Model {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                // A host may hang up at any time.
                std::thread::spawn(move || serve(stream, &state).ok());
            }
        });
        Self { url, state }
    }

    /// Adds a script, and returns the prompt that starts it. `name` is letters and digits.
    pub(super) fn script(&self, name: &str, calls: impl IntoIterator<Item = Call>) -> String {
        assert!(name.chars().all(|letter| letter.is_ascii_alphanumeric()), "{name}");
        self.state.lock().unwrap().scripts.insert(name.to_owned(), calls.into_iter().collect());
        format!("{MARKER}{name}")
    }

    /// The body of every request made for a script, in order.
    pub(super) fn requests(&self, script: &str) -> Vec<Value> {
        let state = self.state.lock().unwrap();
        state.requests.iter().filter(|(name, _)| name == script).map(|(_, body)| body.clone()).collect()
    }

    /// What the model was told about a script's call, counting from 0.
    #[track_caller]
    pub(super) fn result(&self, script: &str, step: usize) -> String {
        let results = self.state.lock().unwrap().results.clone();
        match results.get(&call_id(script, step)) {
            Some(result) => result.clone(),
            None => panic!("call {step} of `{script}` has no result among {results:#?}"),
        }
    }
}

fn call_id(script: &str, step: usize) -> String {
    format!("call_{script}_{step:03}")
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let (path, body) = read_request(&stream)?;
    let (status, kind, content) = match Protocol::of(&path) {
        Some(protocol) => ("200 OK", "text/event-stream", next_turn(protocol, body, state)),
        None if path.to_lowercase().ends_with("tokens") => {
            ("200 OK", "application/json", json!({ "input_tokens": 1, "totalTokens": 1 }).to_string())
        }
        // Gemini's side questions, such as who speaks next, want a JSON object.
        None if path.ends_with(":generateContent") => {
            ("200 OK", "application/json", super::wire::gemini_reply(json!({ "text": "{}" })).to_string())
        }
        None => ("404 Not Found", "application/json", "{}".to_owned()),
    };
    let length = content.len();
    let head = format!("HTTP/1.1 {status}\r\ncontent-type: {kind}\r\ncontent-length: {length}");
    stream.write_all(format!("{head}\r\nconnection: close\r\n\r\n{content}").as_bytes())
}

fn read_request(stream: &TcpStream) -> io::Result<(String, Value)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((path.to_owned(), serde_json::from_slice(&body).unwrap_or_default()))
}

fn next_turn(protocol: Protocol, body: Value, state: &Mutex<State>) -> String {
    let conversation = protocol.read(&body);
    let after_marker = conversation.prompts.rsplit_once(MARKER).map_or("", |(_, rest)| rest);
    let script: String = after_marker.chars().take_while(char::is_ascii_alphanumeric).collect();
    let mut state = state.lock().unwrap();
    let mut next = None;
    for (step, call) in state.scripts.get(&script).cloned().unwrap_or_default().into_iter().enumerate() {
        let id = call_id(&script, step);
        // Gemini adds to the ids that it is given.
        match conversation.results.iter().find(|(reported, _)| reported.contains(&id)) {
            Some((_, result)) => drop(state.results.insert(id, result.clone())),
            None => next = next.or(Some((id, call))),
        }
    }
    // A request for a title or a summary offers no tools.
    let offers_tools = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let next = next.filter(|_| offers_tools || protocol == Protocol::Responses);
    state.requests.push((script, body));
    match next {
        Some((id, call)) => protocol.write(&id, Some(&call)),
        None => protocol.write(&format!("end_{}", state.requests.len()), None),
    }
}
