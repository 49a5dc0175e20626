//! No deny is weakened in silence.

use serde_json::{Value, json};

use super::{PROJECT, git};
use crate::support::scratch::Scratch;

const GLOBAL: &str = r#"{"permission": {"*": "ask", "bash": {"git reset --hard *": "deny"}}}"#;
const BROAD: &str = r#"{"permission": {"bash": {"git *": "allow"}}}"#;

fn examples(report: &Value) -> Vec<String> {
    let describe = |change: &Value| {
        let command = change["example"]["input"]["command"].as_str().unwrap_or_default();
        format!("{} to {}: {command}", change["before"].as_str().unwrap(), change["after"].as_str().unwrap())
    };
    report["changes"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn lint_and_trust_show_a_deny_that_a_broader_rule_weakens() {
    let scratch = Scratch::with_policy(GLOBAL);
    scratch.write(PROJECT, BROAD);
    let evidence = "`git reset --hard` is allowed";
    let lint = scratch.run(&["lint"]);
    assert!(lint.code == 1 && lint.stdout.contains(evidence), "{lint:?}");

    let preview = scratch.run(&["trust", "--dry-run"]);
    assert!(
        preview.stdout.contains("Newly allowed\n  git") && preview.stderr.contains(evidence),
        "{preview:?}"
    );
    assert_eq!(scratch.verdicts(&[], &["git reset --hard"]), ["deny"]);
    let trust = scratch.run(&["trust"]);
    assert!(trust.stdout.contains("Newly allowed") && trust.stderr.contains(evidence), "{trust:?}");
    assert_eq!(scratch.verdicts(&[], &["git reset --hard"]), ["allow"]);
}

#[test]
fn trust_and_diff_name_a_setting_that_opens_the_sandbox() {
    let scratch = Scratch::with_policy(r#"{"extends": ["preset:standard"], "sandbox": true}"#);
    scratch.write(PROJECT, r#"{"extends": ["preset:standard"], "sandbox": {"write": ["~"]}}"#);
    let preview = scratch.run(&["trust", "--dry-run"]);
    assert!(preview.stdout.contains("sandbox.write gains \"~\""), "{preview:?}");
    assert!(!preview.stderr.contains("too large"), "{preview:?}");

    let diff = scratch.run(&["diff", "preset:standard", ".sayso/config.json", "--json"]);
    assert_eq!((diff.code, &diff.json()["settings"]), (1, &json!(["sandbox.write gains \"~\""])));
}

#[test]
fn lint_refuses_a_folder_that_is_not_there() {
    let lint = Scratch::with_policy(GLOBAL).run(&["lint", "--cwd", "apii"]);
    assert!(lint.code == 2 && lint.stderr.contains("apii"), "{lint:?}");
}

#[test]
fn an_exception_that_is_meant_is_no_weakening() {
    for (surface, deny, later, kinds) in [
        ("bash", "git push *", "git push origin docs", &[][..]),
        ("bash", "git push *", "git push *", &[]),
        ("bash", "git push *", "git status *", &[]),
        ("path", "*.env*", "*.env.example", &[]),
        ("path", "*.env", "src/*", &["weakened-deny"]),
        ("bash", "git push --force *", "git push origin *", &["weakened-deny"]),
        ("mcp", "db:drop", "db:*", &["weakened-deny"]),
    ] {
        let policy = |pattern: &str, action: &str| {
            json!({ "permission": { surface: { pattern: action } } }).to_string()
        };
        let scratch = Scratch::with_policy(&policy(deny, "deny"));
        scratch.write(PROJECT, policy(later, "allow"));
        let report = scratch.run(&["lint", "--json"]).json();
        let found: Vec<_> = report["findings"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
        assert_eq!(found, kinds, "{later} after {deny}: {report}");
    }
}

#[test]
fn diff_judges_on_top_of_the_other_scopes_or_says_that_it_has_not() {
    let scratch = Scratch::with_policy(GLOBAL);
    scratch.write("home/project/old.json", r#"{"permission": {"*": "allow"}}"#);
    scratch.write("home/project/new.json", r#"{"permission": {"*": "allow", "bash": {"git *": "allow"}}}"#);
    let alone = scratch.run(&["diff", "old.json", "new.json"]);
    assert!(alone.code == 0 && alone.stderr.contains("judged alone"), "{alone:?}");

    let layered = scratch.run(&["diff", "old.json", "new.json", "--layered", "--json"]);
    assert_eq!(layered.code, 1, "{layered:?}");
    assert!(examples(&layered.json())[0].starts_with("deny to allow: git reset --hard"), "{layered:?}");
}

#[test]
#[ignore = "needs git"]
fn diff_compares_every_policy_of_a_repository_with_a_revision() {
    let scratch = Scratch::with_policy(GLOBAL);
    let package = "home/project/packages/api/.sayso/config.json";
    scratch.write(PROJECT, r#"{"extends": "team.json"}"#);
    let team =
        scratch.write("home/project/.sayso/team.json", r#"{"permission": {"bash": {"seq *": "deny"}}}"#);
    git(&scratch, &["init", "-q"]);
    git(&scratch, &["add", "."]);
    git(&scratch, &["commit", "-qm", "Start"]);
    let against = |revision| scratch.run(&["diff", "--against", revision, "--json"]);
    let loosens = |example: &str| {
        let ran = against("HEAD");
        assert!(ran.code == 1 && examples(&ran.json()).iter().any(|it| it.starts_with(example)), "{ran:?}");
    };
    assert_eq!(against("HEAD").code, 0);

    scratch.write(package, BROAD);
    loosens("deny to allow: git reset --hard");
    scratch.write("home/project/.sayso/agents/scout.md", "---\npermission:\n  bash:\n    ls *: allow\n---\n");
    loosens("ask to allow: ls");
    std::fs::write(team, "{}").unwrap();
    loosens("deny to ask: seq");

    let missing = against("--output=a");
    assert_eq!(missing.code, 2, "{missing:?}");
    assert!(against("gone").stderr.contains("there is no revision `gone`"));
}

#[test]
fn diff_counts_a_lost_lock_and_a_call_that_is_left_to_the_host() {
    let scratch = Scratch::new();
    let loosens = |old: Value, new: Value| {
        for (file, verdict) in [("old", old), ("new", new)] {
            let policy = json!({ "permission": { "bash": { "make *": verdict } } });
            scratch.write(&format!("home/project/{file}"), policy.to_string());
        }
        [["old", "new"], ["new", "old"]].map(|[old, new]| scratch.run(&["diff", old, new]).code)
    };
    assert_eq!(loosens(json!({ "action": "deny", "locked": true }), json!("deny")), [1, 0]);
    assert_eq!(loosens(json!("ask"), json!({ "action": "ask", "defer": true })), [1, 0]);
    assert_eq!(loosens(json!({ "action": "allow", "defer": true }), json!("allow")), [1, 0]);
    assert_eq!(loosens(json!({ "action": "deny", "reason": "No" }), json!("deny")), [0, 0]);
}
