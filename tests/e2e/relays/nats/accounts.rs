//! Credentials, permissions and TLS.

use super::server::{AGENT, PERSON, Server, documented_config};
use super::{CREDENTIALS, Machine, found_nobody, outcome, spawn_inbox};
use crate::support::inbox::wait_until;
use crate::support::scratch::{Scratch, finish};

#[track_caller]
fn assert_fails(arguments: &[&str], credentials: &str, cause: &str) {
    let ran = finish(Scratch::new().sayso(arguments).env(CREDENTIALS, credentials), "");
    assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
    assert!(!ran.stderr.contains("secret"), "{ran:?}");
}

#[test]
fn credentials_in_a_url_or_of_no_known_form_are_refused_unquoted() {
    for url in ["nats://me:secret@127.0.0.1:1", "nats://127.0.0.1:1,tls://secret@127.0.0.1:1"] {
        assert_fails(&["relay", "nats", url], AGENT, "may hold no user");
        assert_fails(&["inbox", "--json", "--nats", url], PERSON, "may hold no user");
    }
    for url in ["", "127.0.0.1:1", "http://127.0.0.1:1", "nats://"] {
        assert_fails(&["relay", "nats", url], AGENT, "must be a URL");
    }
    for credentials in ["secret", ":secret", "me:secret\nmore", "-----BEGIN NATS USER JWT-----\nsecret"] {
        assert_fails(&["relay", "nats", "nats://127.0.0.1:1"], credentials, "credentials are USER:PASSWORD");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn each_side_starts_only_with_an_account_of_its_own_kind() {
    let mut server = Server::start();
    let url = server.url();
    assert_fails(&["inbox", "--json", "--nats", &url], AGENT, "does not let this account answer");
    assert_fails(&["relay", "nats", &url], PERSON, "could approve its own");
    assert_fails(&["relay", "nats", &url], "ci-7:wrong-secret", "does not accept the credentials");
    assert_fails(&["relay", "nats", &url, "--name", "ci-8"], AGENT, "under its name");
    assert_fails(&["relay", "nats", &url.replace("nats:", "tls:")], AGENT, "cannot be reached");
    server.kill();
    assert_fails(&["relay", "nats", &url], AGENT, "cannot be reached");
}

#[test]
#[ignore = "needs nats-server"]
fn an_nkey_signs_in() {
    // The key whose bytes count from 0 to 31.
    const SEED: &str = "SUAAAAICAMCAKBQHBAEQUCYMBUHA6EARCIJRIFIWC4MBSGQ3DQOR4H776Y";
    const PUBLIC: &str = "UAB2CB576PHBBPQ5ODORRZ2LYCMWPZGWGCN2KDK7DXOIMZASKUY3RLKK";
    let server =
        Server::on_loopback(Scratch::new(), &format!("authorization {{ users: [{{ nkey: {PUBLIC} }}] }}"));
    assert!(server.connect(SEED).can_answer());
}

/// Writes `NAME.pem` and `NAME.key`, signed by `ca` unless it is an authority itself.
fn certify(scratch: &Scratch, name: &str, is_authority: bool) -> [String; 2] {
    let mut command = scratch.program("openssl");
    command.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(' '));
    let files = ["pem", "key"].map(|kind| format!("{}/{name}.{kind}", scratch.project().display()));
    command.args(["-subj", &format!("/CN={name}"), "-out", &files[0], "-keyout", &files[1]]);
    if !is_authority {
        command.args("-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE".split(' '));
        command.args(["-addext", "subjectAltName=IP:127.0.0.1"]);
    }
    let ran = finish(&mut command, "");
    assert_eq!(ran.code, 0, "{ran:?}");
    files
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn an_ask_is_answered_over_tls_with_a_certificate_on_each_side() {
    let scratch = Scratch::new();
    let [authority, _] = certify(&scratch, "ca", true);
    let [stranger, _] = certify(&scratch, "stranger", true);
    let [certificate, key] = certify(&scratch, "client", false);
    certify(&scratch, "server", false);
    let config = documented_config().replace("tls {", "tls { ca_file: ca.pem, verify: true,");
    let server = Server::on_loopback(scratch, &config);
    let url = format!("tls://{}", server.address);
    let flags = ["--tls-ca", &authority, "--tls-cert", &certificate, "--tls-key", &key];

    assert_fails(&["relay", "nats", &url, "--tls-ca", &stranger], AGENT, "an authority that is not trusted");
    assert_fails(&["relay", "nats", &url, "--tls-ca", "no-such.pem"], AGENT, "no-such.pem");
    assert_fails(&["relay", "nats", &url, "--tls-ca", &authority], AGENT, "cannot be reached");

    let machine = Machine::with(|scratch| scratch.sayso(&[&["relay", "nats", &url], &flags[..]].concat()));
    let desk = Scratch::new();
    let inbox = spawn_inbox(desk.sayso(&[]), &url, "ada", &flags).answering(|_| "once");
    wait_until("the inbox serves", || !found_nobody(&outcome(machine.gate(&["make all"]))));
    assert_eq!(outcome(machine.gate(&["make all"]))["allowed"], true);
    assert_eq!(inbox.finish(), 2);
}
