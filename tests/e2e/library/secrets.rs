//! The log, the relays, the sandbox and `reveal` agree on what is a secret.

use std::sync::Arc;

use sayso::{Action, Answer, Layer, SessionBuilder, ToolCall};

use super::records::Transcript;
use super::{Answering, ROOT, verdict};
use crate::support::scratch::{Scratch, finish};

const MARK: &str = "Zq9FAKEVALUE";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Known {
    ByName,
    /// `reveal` cannot see the value of an inherited variable.
    ByValue,
    Harmless,
}

const CASES: &[(&str, &str, Known)] = &[
    ("GITHUB_TOKEN", "§", Known::ByName),
    ("SENTRY_DSN", "https://§@errors.test/1", Known::ByName),
    ("SLACK_WEBHOOK", "https://hooks.test/§", Known::ByName),
    ("DB_PW", "§", Known::ByName),
    ("DBPASS", "§", Known::ByName),
    ("DBPWD", "§", Known::ByName),
    ("SIGNINGKEY", "§", Known::ByName),
    ("API_KEYS", "§", Known::ByName),
    ("ACCESS_TOKENS", "§", Known::ByName),
    ("API_KEY2", "§", Known::ByName),
    ("PASS1", "§", Known::ByName),
    ("GH_PATS", "§", Known::ByName),
    ("WIFI_PSK", "§", Known::ByName),
    ("STRIPE_SK", "§", Known::ByName),
    ("API_BEARER", "§", Known::ByName),
    ("TF_VAR_dbPass", "§", Known::ByName),
    ("ConnectionStrings__Default", "§", Known::ByName),
    ("DATABASE_URL", "postgres://me:a/§@db/app", Known::ByName),
    ("MYSQL_URL", "me:§@tcp(db)/app", Known::ByName),
    ("STORE", "Server=db;User Id=me;Password=§;", Known::ByValue),
    ("STORE", "host=db password=§", Known::ByValue),
    ("STORE", "jdbc:postgresql://db/app?user=me&password=§", Known::ByValue),
    ("REMOTE", "https://§@git.test/repo", Known::ByValue),
    ("REMOTE", "https://me:§/x@git.test/repo", Known::ByValue),
    ("ANYTHING", "ghp_§0123456789", Known::ByValue),
    ("GIT_AUTHOR_NAME", "§", Known::Harmless),
    ("GIT_CONFIG_KEY_0", "§", Known::Harmless),
    ("MAX_TOKENS", "§", Known::Harmless),
    ("TOKENIZERS_PARALLELISM", "§", Known::Harmless),
    ("TOKEN_FILE", "/run/§", Known::Harmless),
    ("GIT_ASKPASS", "/bin/§", Known::Harmless),
    ("KEYBOARD", "§", Known::Harmless),
    ("VALKEY_HOST", "§", Known::Harmless),
    ("DOCS", "https://docs.test:8080/@team/§", Known::Harmless),
];

/// What the log is given of the command, and what a relay sends of its ask.
fn logged_and_relayed(command: &str) -> (String, String) {
    let log = Transcript::default();
    let logging = SessionBuilder::new(ROOT).review_log(Arc::new(log.clone()));
    let relays = Answering(|ask| Answer::Deny(Some(format!("{:?}", ask.masked()))));
    let outcome = logging.prompter(relays).build().unwrap().gate_blocking(&ToolCall::shell(command));
    let asked = log.text().lines().find(|line| line.starts_with("Waiting")).unwrap().to_owned();
    (asked, outcome.reason())
}

fn is_kept_from_sandbox(name: &str, value: &str) -> bool {
    let scratch = Scratch::with_policy(r#"{ "sandbox": true }"#);
    let shown = finish(scratch.sayso(&["show", "--json"]).env(name, value), "").json();
    shown["plan"]["placeholders"].as_array().unwrap().iter().any(|withheld| withheld["name"] == name)
}

#[test]
fn the_log_the_relays_the_sandbox_and_reveal_agree() {
    let asks_to_reveal = r#"{ "permission": { "*": "allow", "effect": { "reveal": "ask" } } }"#;
    let session = SessionBuilder::new(ROOT).layer(Layer::text(asks_to_reveal)).build().unwrap();
    for &(name, value, known) in CASES {
        let value = value.replace('§', MARK);
        let is_secret = known != Known::Harmless;
        let (logged, relayed) = logged_and_relayed(&format!("{name}='{value}' ./deploy"));
        assert!(relayed.contains(name), "{relayed}");
        assert_eq!(!logged.contains(MARK), is_secret, "the log, {name}: {logged}");
        assert_eq!(!relayed.contains(MARK), is_secret, "a relay, {name}: {relayed}");
        assert_eq!(is_kept_from_sandbox(name, &value), is_secret, "the sandbox, {name}={value}");
        let reveals = verdict(&session, &format!("echo \"${name}\"")) == Action::Ask;
        assert_eq!(reveals, known == Known::ByName, "reveal, {name}");
    }
}
