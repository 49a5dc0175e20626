//! A real ntfy server on loopback, and a scripted phone.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::inbox::wait_until;
use crate::support::running::Running;

pub(super) const RELAY_TOKEN: &str = "tk_relay000000000000000000000000";
pub(super) const PHONE_TOKEN: &str = "tk_phone000000000000000000000000";
/// What the phone gives as its address, in a header. When two accounts make requests from one address at
/// the same moment, ntfy 2.21 sometimes refuses one that it should allow.
const PHONE_ADDRESS: &str = "127.0.0.2";
/// No test signs in with a password.
const PASSWORD_HASH: &str = "$2a$10$iVEzzg1nTuam9g8f.M0F6ebXdXD8sn.9lrBQxZa.9JVeJCC0zEBtm";

pub(super) struct Server {
    address: String,
    folder: tempfile::TempDir,
    process: Option<Running>,
}

impl Server {
    /// The accounts are those of docs/relays.md. Topics that start with `open` are everyone's.
    pub(super) fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let folder = tempfile::tempdir().unwrap();
        let config = format!(
            "listen-http: {address}
cache-file: cache.db
auth-file: auth.db
auth-default-access: deny-all
visitor-request-limit-exempt-hosts: 127.0.0.1,{PHONE_ADDRESS}
behind-proxy: true
auth-users: ['relay:{PASSWORD_HASH}:user', 'phone:{PASSWORD_HASH}:user']
auth-tokens: ['relay:{RELAY_TOKEN}', 'phone:{PHONE_TOKEN}']
auth-access:
  - relay:asks:write-only
  - relay:asks-answers:read-only
  - phone:asks:read-only
  - everyone:asks-answers:write-only
  - everyone:open*:read-write
"
        );
        std::fs::write(folder.path().join("server.yml"), config).unwrap();
        let mut server = Self { address, folder, process: None };
        server.resume();
        server
    }

    pub(super) fn kill(&mut self) {
        self.process = None;
    }

    pub(super) fn resume(&mut self) {
        let installed = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../ntfy/bin/ntfy");
        let mut command = Command::new(std::env::var_os("SAYSO_NTFY").map_or(installed, PathBuf::from));
        command.env_clear().env("HOME", self.folder.path()).current_dir(self.folder.path());
        command.args(["serve", "--config", "server.yml", "--log-level", "error"]).stdin(Stdio::null());
        let mut process = Running(command.spawn().expect("run .ci/install-ntfy first"));
        wait_until("ntfy listens", || {
            assert!(process.0.try_wait().unwrap().is_none(), "ntfy ended");
            TcpStream::connect(&self.address).is_ok()
        });
        self.process = Some(process);
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// HTTP/1.0, so that the body comes in one piece.
    fn request(&self, line: &str, token: Option<&str>, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let token = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
        let headers = format!("{token}X-Forwarded-For: {PHONE_ADDRESS}\r\nContent-Length: {}", body.len());
        write!(stream, "{line} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
    }

    pub(super) fn status_of_reading_asks(&self, token: Option<&str>) -> u16 {
        self.request("GET /asks/json?poll=1", token, "").0
    }

    /// All that the phone has been sent.
    pub(super) fn events(&self) -> Vec<Value> {
        let (status, body) = self.request("GET /asks/json?poll=1", Some(PHONE_TOKEN), "");
        assert_eq!(status, 200, "{body}");
        body.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Waits for the notification whose text holds `text`.
    pub(super) fn notification(&self, text: &str) -> Value {
        self.event(text, |event| event["message"].as_str().is_some_and(|message| message.contains(text)))
    }

    pub(super) fn wait_for_withdrawal(&self, notification: &Value) {
        self.event("a withdrawal", |event| {
            event["event"] == "message_delete" && event["sequence_id"] == notification["sequence_id"]
        });
    }

    fn event(&self, what: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let mut found = None;
        wait_until(what, || {
            found = self.events().into_iter().find(&matches);
            found.is_some()
        });
        found.unwrap()
    }

    pub(super) fn press(&self, notification: &Value, label: &str) {
        let buttons = notification["actions"].as_array().unwrap();
        let button = buttons.iter().find(|button| button["label"] == label).unwrap();
        assert_eq!(button["url"], format!("{}/asks-answers", self.url()));
        self.post_answer(button["body"].as_str().unwrap());
    }

    pub(super) fn post_answer(&self, body: &str) {
        assert_eq!(self.request("POST /asks-answers", None, body).0, 200);
    }
}
