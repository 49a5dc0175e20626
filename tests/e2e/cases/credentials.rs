//! The guard on relays and their credentials.

use crate::support::scratch::Scratch;

const ALLOW_ALL: &str = r#"{"yoloMode": true, "permission": {"*": "allow"}}"#;
const TOKEN: &str = "home/.config/sayso/credentials/token";

fn assert_all(scratch: &Scratch, verdict: &str, commands: &[&str]) {
    assert_eq!(scratch.verdicts(&[], commands), vec![verdict; commands.len()], "{commands:#?}");
}

#[test]
fn only_a_person_lets_an_agent_reach_credentials() {
    let scratch = Scratch::with_policy(ALLOW_ALL);
    let token = scratch.write(TOKEN, "secret");
    std::os::unix::fs::symlink(token, scratch.project().join("link")).unwrap();
    let commands = [
        "cat ~/.config/sayso/credentials/token",
        "cat ~/.config/sayso/*/*",
        "cat ~/.config/sayso/credentials/$name",
        "cd ~/.config/sayso && base64 < credentials/token",
        "cat link",
        "grep -r secret ~/.config",
        "cp -r ~/.config/sayso copy",
        "echo other > ~/.config/sayso/credentials/token",
    ];
    assert_all(&scratch, "ask", &commands);
}

#[test]
fn what_lies_beside_credentials_is_free_to_read() {
    let scratch = Scratch::with_policy(ALLOW_ALL);
    scratch.write(TOKEN, "secret");
    let commands = ["cat ~/.config/sayso/config.json", "ls ~/.config/sayso", "grep -r secret ."];
    assert_all(&scratch, "allow", &commands);
}

#[test]
fn a_search_is_free_where_there_are_no_credentials() {
    assert_all(&Scratch::with_policy(ALLOW_ALL), "allow", &["grep -r secret ~/.config"]);
}

#[test]
fn only_a_person_lets_an_agent_run_a_relay() {
    let scratch = Scratch::with_policy(ALLOW_ALL);
    assert_all(&scratch, "ask", &["sayso relay ntfy", "nohup sayso relay ntfy --all &"]);
    assert_all(
        &scratch,
        "ask",
        &["sayso relay nats tls://example", "sayso inbox --json --nats tls://example"],
    );
    assert_all(&scratch, "allow", &["sayso relay --help"]);
}
