//! `lint`, `test`, `diff` and `log`.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::scratch::Scratch;

pub(crate) const LOG: &str = "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl";
const PI_LOG: &str =
    "home/.pi/agent/extensions/pi-permission-system/logs/pi-permission-system-permission-review.jsonl";

pub(crate) fn batch(commands: &[&str]) -> String {
    commands
        .iter()
        .map(|command| format!("{}\n", json!({ "tool": "bash", "input": { "command": command } })))
        .collect()
}

/// A line of the review log, on the given day of January 2026.
pub(crate) fn logged(day: u32, event: &str, command: &str, more: Value) -> String {
    let mut line = json!({
        "timestamp": format!("2026-01-{day:02}T10:00:00.000Z"),
        "event": format!("permission_request.{event}"),
        "requestId": format!("request-{day}"),
        "toolName": "bash",
        "command": command,
    });
    line.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    format!("{line}\n")
}

#[test]
fn the_presets_lint_clean() {
    for preset in ["standard", "everyday", "read-only"] {
        let ran = Scratch::new().run(&["lint", "--preset", preset, "--json"]);
        assert_eq!((ran.code, ran.json()), (0, json!({ "findings": [] })), "{preset}");
    }
}

#[test]
fn lint_gives_each_finding_a_line_and_a_fix() {
    let scratch =
        Scratch::with_policy("{\"permission\": {\"bash\": {\n\"rm *\": \"deny\",\n\"node *\": \"allow\"}}}");
    scratch.write("home/project/.sayso/config.json", "{\"permission\": {\n\n\n\"bash\": \"ask\"}}");
    let ran = scratch.run(&["lint", "--json"]);
    let findings = ran.json()["findings"].as_array().cloned().unwrap();
    let found: Vec<Value> =
        findings.iter().map(|it| json!([it["kind"], it["line"], it["fix"].is_string()])).collect();
    assert_eq!(
        (ran.code, found),
        (1, vec![json!(["interpreter-allowed", 3, true]), json!(["cancelled-deny", 4, true])])
    );

    scratch.write("home/project/bad.json", "{\"permission\": {\"bash\": \"alow\"}}");
    let ran = scratch.run(&["lint", "bad.json"]);
    assert!(ran.code == 1 && ran.stdout.contains("did you mean `allow`?"), "{ran:?}");
    assert_eq!(scratch.run(&["lint", "missing.json"]).code, 2);
}

#[test]
fn test_explains_failures_and_refuses_malformed_files() {
    let scratch = Scratch::with_policy(r#"{"permission": {"read": "allow", "bash": {"ls *": "allow"}}}"#);
    scratch.write("home/.config/sayso/agents/scout.md", "---\npermission:\n  bash: deny\n---\n");
    let run = |tests: &str| {
        scratch.write("home/project/.sayso/tests.json", tests);
        scratch.run(&["test"])
    };
    let ran = run(r#"{"tests": [ // what the team relies on
        {"command": "ls", "expect": "allow"},
        {"command": "ls", "agent": "scout", "expect": "deny"},
        {"tool": "read", "input": {"path": "a"}, "expect": "allow"},
    ]}"#);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "3 passed, 0 failed.\n"));

    let ran = run("[\n{\"name\": \"no listing\", \"command\": \"ls -l\", \"expect\": \"deny\"}]");
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout.contains("tests.json:2: no listing: expected deny, got allow")
            && ran.stdout.contains("\"ls *\""),
        "{ran:?}"
    );
    assert_eq!(scratch.run(&["test", "--json"]).json()["tests"][0]["actual"]["decision"], "allow");

    for (tests, cause) in [
        ("[]", "there are no tests"),
        ("[{", "not valid JSON"),
        (r#"[{"command": "ls", "expext": "deny"}]"#, "did you mean `expect`?"),
        (r#"[{"command": "ls", "expect": "no"}]"#, "needs an `expect`"),
        (r#"[{"tool": "read", "expect": "deny"}]"#, "needs a `path`"),
    ] {
        let ran = run(tests);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{tests}: {ran:?}");
    }
}

#[test]
fn diff_exits_1_only_on_a_loosening_and_replays_history() {
    let scratch = Scratch::new();
    scratch.write(
        "home/project/old.json",
        r#"{"permission": {"bash": {"git *": "allow", "git push *": "deny"}}}"#,
    );
    scratch.write(
        "home/project/new.json",
        r#"{"permission": {"bash": {"git push *": "deny", "git *": "allow"}}}"#,
    );
    scratch.write(
        "home/project/calls.jsonl",
        batch(&["git push", "git push origin", "git status"]) + "{\"tool\": \"ba",
    );

    let ran = scratch.run(&["diff", "old.json", "new.json", "calls.jsonl", "--json"]);
    let report = ran.json();
    assert_eq!((ran.code, &report["history"]), (1, &json!({ "files": 1, "calls": 3, "skippedLines": 1 })));
    assert_eq!(report["past"][0]["count"], 2);
    let change = &report["changes"][0];
    let command = change["example"]["input"]["command"].as_str().unwrap();
    assert_eq!([&change["before"], &change["after"]], ["deny", "allow"]);
    assert_eq!(scratch.verdicts(&["--config", "old.json"], &[command]), ["deny"]);
    assert_eq!(scratch.verdicts(&["--config", "new.json"], &[command]), ["allow"]);

    let ran = scratch.run(&["diff", "new.json", "old.json"]);
    assert!(ran.code == 0 && ran.stdout.starts_with("Newly denied"), "{ran:?}");
    assert_eq!(scratch.run(&["diff", "preset:everyday", "preset:everyday"]).code, 0);
    scratch.write("home/project/bad.json", "{");
    assert_eq!(scratch.run(&["diff", "old.json", "bad.json"]).code, 2);
}

#[test]
fn log_merges_filters_and_charts() {
    let scratch = Scratch::new();
    scratch.write(&format!("{LOG}.1"), logged(1, "waiting", "cargo test a", json!({})));
    let own = [
        logged(3, "waiting", "cargo test \u{1b}[2J", json!({})),
        "{\"torn\n".to_owned(),
        logged(4, "approved", "make", json!({})),
    ];
    scratch.write(LOG, own.concat() + "{\"event\": \"forwarded_permission.prompted\"}\n");
    scratch.write(PI_LOG, logged(2, "blocked", "rm a", json!({ "agentName": "scout" })));
    let days = |flags: &[&str]| {
        let lines = scratch.run(&[&["log", "--json"], flags].concat()).json_lines();
        lines
            .iter()
            .map(|line| line["timestamp"].as_str().unwrap().chars().nth(9).unwrap())
            .collect::<String>()
    };
    assert_eq!(days(&[]), "1234");
    assert_eq!(days(&["-n", "2"]), "34");
    assert_eq!(days(&["--verdict", "ask"]), "13");
    assert_eq!(days(&["--agent", "scout"]), "2");
    assert_eq!(days(&["--since", "2026-01-02", "--until", "2026-01-04T09:00:00Z"]), "23");
    assert_eq!(days(&["--since", "1s"]), "");
    assert_eq!(days(&["--since", "36500d"]), "1234");
    assert_eq!(scratch.run(&["log", "--since", "soon"]).code, 2);

    let ran = scratch.run(&["log"]);
    assert!(!ran.stdout.contains('\u{1b}') && ran.stderr.contains("Skipped 1 line "), "{ran:?}");
    assert_eq!(
        scratch.run(&["log", "--stats", "--json"]).json()["causes"],
        json!([{ "cause": "bash cargo test", "count": 2 }])
    );
}

#[test]
fn log_follows_through_a_half_written_line_and_a_rotation() {
    let scratch = Scratch::new();
    let second = logged(2, "blocked", "two", json!({}));
    let (start, end) = second.split_at(30);
    let log = scratch.write(LOG, logged(1, "blocked", "one", json!({})) + start);
    let mut child = scratch.sayso(&["log", "--follow", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["subject"].clone();

    let first = next();
    std::fs::OpenOptions::new().append(true).open(&log).unwrap().write_all(end.as_bytes()).unwrap();
    std::fs::rename(&log, log.with_added_extension("1")).unwrap();
    scratch.write(LOG, logged(3, "blocked", "three", json!({})));
    let seen = [first, next(), next()];
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(seen, ["one", "two", "three"]);
}

#[test]
fn diff_warns_when_the_fallback_is_removed() {
    let scratch = Scratch::new();
    scratch.write("home/project/set", r#"{"permission": {"*": "ask"}}"#);
    scratch.write("home/project/unset", "{}");
    let warns = |old, new| scratch.run(&["diff", old, new]).stderr.contains("to the host");
    assert_eq!([warns("set", "unset"), warns("unset", "set"), warns("unset", "unset")], [true, false, false]);
}
