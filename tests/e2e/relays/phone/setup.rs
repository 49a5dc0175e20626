//! `sayso relay ntfy --setup`, and the file that it saves.

use std::os::unix::fs::PermissionsExt;

use super::server::{PHONE_TOKEN, RELAY_TOKEN, Server};
use super::{set_up, start_relay};
use crate::support::scratch::{Scratch, fixture};

const SAVED: &str = "home/.config/sayso/credentials/ntfy.json";

#[test]
#[ignore = "needs ntfy"]
fn set_up_sends_a_test_and_saves_a_token_that_cannot_approve() {
    let scratch = Scratch::new();
    let server = Server::start();
    let token = scratch.write("token", format!("\u{feff}{RELAY_TOKEN}\r\n"));

    let ran = set_up(&scratch, &server, "", &["--topic", "asks", "--token-file", token.to_str().unwrap()]);

    assert!(ran.code == 0 && ran.stdout.contains("This machine's token cannot"), "{ran:?}");
    assert!(!ran.stdout.contains(RELAY_TOKEN));
    assert_eq!(server.events()[0]["title"], "sayso is set up");
    assert_eq!(scratch.place(SAVED).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(server.status_of_reading_asks(Some(RELAY_TOKEN)), 403);
    assert_eq!(server.status_of_reading_asks(None), 403);
}

#[test]
#[ignore = "needs ntfy"]
fn set_up_refuses_accounts_that_are_unsafe_or_cannot_work() {
    let scratch = Scratch::new();
    let server = Server::start();
    for (token, topic, cause) in [
        (RELAY_TOKEN, "open", "--accept-open-topic"),
        (PHONE_TOKEN, "asks", "could approve its own asks"),
        ("tk_wrong000000000000000000000000", "asks", "does not accept the token"),
        (RELAY_TOKEN, "other", "does not let this token read the topic other-answers"),
        (RELAY_TOKEN, "a/b", "a topic has"),
        ("two words", "asks", "one ntfy access token"),
    ] {
        let ran = set_up(&scratch, &server, token, &["--topic", topic]);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{cause}: {ran:?}");
        assert!(!scratch.place(SAVED).exists());
    }
    let ran = set_up(&scratch, &server, "", &["--topic", "open", "--accept-open-topic"]);
    assert!(ran.code == 0 && ran.stdout.contains("ANYONE"), "{ran:?}");
}

#[test]
#[ignore = "needs ntfy"]
fn saved_settings_of_version_1_open_and_are_checked_at_every_start() {
    let scratch = Scratch::new();
    let server = Server::start();
    let saved = |accepts: bool| {
        let sample = fixture("fixtures/v1/ntfy.json").replace("{SERVER}", &server.url());
        sample.replace(r#""acceptOpenTopic": true"#, &format!(r#""acceptOpenTopic": {accepts}"#))
    };
    scratch.write(SAVED, saved(false));
    assert!(scratch.run(&["relay", "ntfy"]).stderr.contains("--accept-open-topic"));
    scratch.write(SAVED, saved(true).replace("\"version\": 1", "\"version\": 2"));
    assert!(scratch.run(&["relay", "ntfy"]).stderr.contains("has version 2"));
    scratch.write(SAVED, saved(true));
    start_relay(&scratch);
}

#[test]
fn there_is_no_default_server_and_no_password_in_an_argument() {
    let scratch = Scratch::new();
    let ran = scratch.run(&["relay", "ntfy"]);
    assert!(ran.code == 2 && ran.stderr.contains("--setup URL"), "{ran:?}");

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    for server in [format!("{address}"), format!("http://me:pw@{address}"), format!("http://{address}?a=b")] {
        let ran = scratch.run(&["relay", "ntfy", "--setup", &server]);
        assert!(ran.code == 2 && ran.stderr.contains("must be a URL"), "{ran:?}");
    }
}
