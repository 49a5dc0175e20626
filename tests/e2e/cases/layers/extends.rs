//! `extends`.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso::adapters_fs::FsProbe;
use sayso::adapters_fs::policy::{GlobalPolicy, PolicyLoader, PolicyOptions};
use sayso::{Action, ToolCall};
use serde_json::{Value, json};

use super::PROJECT;
use crate::support::scratch::{POLICY, Scratch};

#[derive(Debug, Clone)]
struct Line {
    surface: &'static str,
    pattern: &'static str,
    verdict: Value,
}

fn line() -> impl Strategy<Value = Line> {
    let on = |surfaces: &'static [&str], patterns: &'static [&str]| (select(surfaces), select(patterns));
    let place = prop_oneof![
        4 => on(&["bash"], &["*", "git *", "git push *", "rm *", "rm -rf *", "cat *", "* --force *"]),
        3 => on(&["path", "path_read", "path_write", "read"], &["*", "*.env", "src/*", "src/a.env"]),
        2 => on(&["effect"], &["inspect", "publish", "discard", "d*"]),
        1 => on(&["*", "mcp", "external_directory"], &["*"]),
    ];
    let verdicts = vec![
        json!("allow"),
        json!("allow"),
        json!("ask"),
        json!("deny"),
        json!({ "action": "allow", "defer": true }),
        json!({ "action": "ask", "locked": true }),
    ];
    (place, select(verdicts)).prop_map(|((surface, pattern), verdict)| Line { surface, pattern, verdict })
}

/// A file's general rules count before its directional ones, so side by side each must name its direction.
fn directions(line: &Line) -> Vec<&'static str> {
    if line.surface == "path" { vec!["path_read", "path_write"] } else { vec![line.surface] }
}

fn permission(lines: &[Line]) -> Value {
    let mut permission = json!({});
    for line in lines {
        match line.surface {
            "*" => permission["*"] = line.verdict.clone(),
            surface => permission[surface][line.pattern] = line.verdict.clone(),
        }
    }
    permission
}

fn written_out(files: &[Vec<Line>]) -> Vec<Line> {
    let mut all = Vec::new();
    for mut lines in files.iter().cloned() {
        lines.sort_by_key(|line| line.surface.starts_with("path_"));
        for line in lines {
            all.extend(directions(&line).into_iter().map(|surface| Line { surface, ..line.clone() }));
        }
    }
    all
}

fn calls() -> Vec<ToolCall> {
    let commands = "git status,git push,git push --force,git reset --hard,/bin/rm -fr src,rm a,cat .env,\
        cat src/a.env,cat a > src/b,cat /etc/hosts,make,$x";
    let files = ["a", ".env", "src/a", "src/a.env"].into_iter();
    let by_tools = files.flat_map(|file| [ToolCall::read(file), ToolCall::write(file, "")]);
    let other = [ToolCall::mcp("docs", "find", json!({}))];
    commands.split(',').map(ToolCall::shell).chain(by_tools).chain(other).collect()
}

fn decisions(scratch: &Scratch, file: &str) -> Vec<(Action, bool, bool)> {
    let mut options = PolicyOptions::new(scratch.project(), None);
    options.global = GlobalPolicy::File(scratch.root.join(file));
    let loaded = PolicyLoader::new(options).load(None);
    assert!(loaded.policy.is_valid(), "{:?}", loaded.diagnostics);
    let decisions = calls().into_iter().map(|call| loaded.policy.decide(&call, &FsProbe, &[]));
    decisions.map(|decision| (decision.action(), decision.is_locked(), decision.defers())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::with_cases(96)
    })]

    #[test]
    fn extending_equals_writing_the_rules_out(
        mut files in prop::collection::vec(prop::collection::vec(line(), 0..7), 4),
    ) {
        // One file cannot hold a key twice.
        let mut seen = BTreeSet::new();
        for lines in &mut files {
            lines.retain(|line| {
                directions(line).into_iter().all(|surface| seen.insert((surface, line.pattern)))
            });
        }
        let scratch = Scratch::new();
        let write = |file: &str, extends: &[&str], lines: &[Line]| {
            scratch.write(file, json!({ "extends": extends, "permission": permission(lines) }).to_string());
        };
        write("outside/base.json", &[], &files[0]);
        write("outside/team/team.json", &["../base.json"], &files[1]);
        write("outside/mine.json", &[], &files[2]);
        write("outside/top.json", &["team/team.json", "mine.json"], &files[3]);
        write("outside/whole.json", &[], &written_out(&files));
        prop_assert_eq!(decisions(&scratch, "outside/top.json"), decisions(&scratch, "outside/whole.json"));
    }
}

#[test]
fn a_broken_entry_fails_closed_and_says_why() {
    for (extends, cause) in [
        ("gone.json", "gone.json, which does not exist"),
        ("preset:everday", "did you mean `preset:everyday`?"),
        ("other.json", "goes round in a circle"),
        ("https://example.com/a.json", "policies are not fetched"),
    ] {
        let policy =
            json!({ "extends": [extends], "permission": { "bash": { "ls *": "allow", "rm *": "deny" } } });
        let scratch = Scratch::with_policy(&policy.to_string());
        scratch.write("home/.config/sayso/other.json", r#"{"extends": "./config.json"}"#);
        assert_eq!(scratch.verdicts(&[], &["ls", "rm a"]), ["ask", "deny"]);
        let ran = scratch.run(&["check", "ls"]);
        assert!(ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn trust_and_the_guard_cover_what_a_file_extends() {
    let scratch = Scratch::new();
    scratch.write(POLICY, r#"{"permission": {"bash": {"echo *": "allow"}}}"#);
    scratch.write(PROJECT, r#"{"extends": ["../team.json"]}"#);
    let allowing = |command: &str| {
        scratch.write(
            "home/project/team.json",
            json!({ "permission": { "bash": { command: "allow" } } }).to_string(),
        );
        scratch.verdicts(&[], &[command]).remove(0)
    };
    assert_eq!(allowing("make"), "ask");
    assert!(scratch.run(&["explain", "make"]).stderr.contains("is ignored, because its file is not trusted"));
    assert_eq!(scratch.run(&["explain", "just"]).stderr, "");

    scratch.run(&["trust"]);
    assert_eq!([allowing("make"), allowing("just"), allowing("make")], ["allow", "ask", "allow"]);
    assert_eq!(scratch.verdicts(&[], &["echo > team.json", "echo > other.json"]), ["ask", "allow"]);
}
