//! A program's own tools, declared and undeclared.

use std::sync::{Arc, Mutex};

use futures::executor::block_on;
use sayso::Action::{Allow, Ask, Deny};
use sayso::{
    Direction, Event, Layer, Lifetime, PortError, Preset, Preview, Resolution, Rule, SessionBuilder,
    ToolCall, ToolKind,
};
use serde_json::{Value, json};

use super::{Answering, ROOT};
use crate::support::scratch::Scratch;

fn patched_files(input: &Value) -> Result<Vec<(String, Direction)>, PortError> {
    let patch = input["diff"].as_str().ok_or_else(|| PortError::new("there is no diff"))?;
    let files = patch.lines().filter_map(|line| line.strip_prefix("+++ "));
    Ok(files.map(|file| (file.to_owned(), Direction::Both)).collect())
}

fn declared(builder: SessionBuilder) -> SessionBuilder {
    builder
        .tool("shell", ToolKind::shell("cmd").in_folder("dir"))
        .tool("fs_read", ToolKind::read("file_path"))
        .tool("write_file", ToolKind::write("/to/file", "text"))
        .tool("replace", ToolKind::edit("file", "from", "to"))
        .tool("look_for", ToolKind::search("dir"))
        .tool("rg", ToolKind::search_unignored("dir"))
        .tool("tree", ToolKind::list("dir"))
        .tool("get", ToolKind::fetch("address"))
        .tool("lookup", ToolKind::mcp("docs", "lookup"))
        .tool("apply", ToolKind::files(patched_files))
}

#[test]
fn a_declared_tool_is_judged_as_the_one_that_it_is() {
    let scratch = Scratch::new();
    scratch.write("home/project/.env", "KEY=1");
    scratch.write("home/project/.gitignore", ".env\n");
    scratch.write("home/project/.git/HEAD", "ref: refs/heads/main\n");
    scratch.write("home/project/src/a.rs", "");
    let rules = [
        Rule::new("write", "*.lock", Deny),
        Rule::new("webfetch", "example.test", Allow),
        Rule::new("mcp", "docs:*", Allow),
    ];
    let builder = SessionBuilder::new(scratch.project()).home(scratch.root.join("home"));
    let session = declared(builder.preset(Preset::Standard).layer(rules)).build().unwrap();
    for (tool, input, expected) in [
        ("shell", json!({ "cmd": "ls" }), Allow),
        ("shell", json!({ "cmd": "cat .env; git push -f" }), Deny),
        ("shell", json!({ "cmd": ["git", "push", "-f"] }), Ask),
        ("shell", json!({ "cmd": ["bash", "-lc", "cat '.env'"] }), Deny),
        ("shell", json!({ "cmd": ["echo", "$(cat .env); it's"] }), Allow),
        ("shell", json!({ "cmd": ["A=1", "ls"] }), Ask),
        ("shell", json!({ "cmd": "cat config", "dir": "../.ssh" }), Deny),
        ("shell", json!({ "cmd": "ls", "command": "cat .env" }), Allow),
        ("shell", json!({ "command": "ls" }), Deny),
        ("shell", json!({ "cmd": [] }), Deny),
        ("shell", json!({ "cmd": ["ls", 1] }), Deny),
        ("shell", json!("ls"), Deny),
        ("fs_read", json!({ "file_path": "src/a.rs" }), Allow),
        ("fs_read", json!({ "file_path": "~/.ssh/config" }), Deny),
        ("fs_read", json!({ "path": "src/a.rs" }), Deny),
        ("write_file", json!({ "to": { "file": "a" }, "text": "" }), Allow),
        ("write_file", json!({ "to": { "file": "a.lock" }, "text": "" }), Deny),
        ("replace", json!({ "file": ".git/config", "from": "a", "to": "b" }), Ask),
        ("look_for", json!({ "dir": "src" }), Allow),
        ("look_for", json!({ "glob": "*.rs" }), Deny),
        ("rg", json!({}), Allow),
        ("tree", json!({}), Allow),
        ("tree", json!({ "dir": "~/.ssh" }), Deny),
        ("get", json!({ "address": "https://example.test/a" }), Allow),
        ("get", json!({ "address": "https://other.test/a" }), Ask),
        ("lookup", json!({ "word": "a" }), Allow),
        ("lookup", json!({ "file": ".env" }), Deny),
        ("apply", json!({ "diff": "+++ a\n+++ b" }), Allow),
        ("apply", json!({ "diff": "+++ a\n+++ .env" }), Deny),
        ("apply", json!({ "diff": "" }), Deny),
        ("apply", json!({}), Deny),
    ] {
        let call = ToolCall::new(tool, input.clone());
        let decision = session.check(&call);
        assert_eq!(decision.action(), expected, "{tool} {input}: {}", decision.summary());
        assert_eq!(session.gate_blocking(&call).is_allowed(), expected == Allow, "{tool} {input}");
    }
    assert!(session.notices().iter().all(|notice| !notice.to_string().contains("cannot read")));
    let blocked = session.gate_blocking(&ToolCall::new("fs_read", json!({})));
    assert!(blocked.reason().contains("`fs_read` needs a `file_path` argument"), "{}", blocked.reason());
}

#[test]
fn a_yes_to_one_command_opens_no_other_and_a_rule_on_the_tools_own_name_counts() {
    let remembers = Answering(|ask| ask.remember(Lifetime::Session, &[]));
    let builder = declared(SessionBuilder::new(ROOT)).prompter(remembers);
    let session = builder.clone().build().unwrap();
    let shell = |command: &str| ToolCall::new("shell", json!({ "cmd": command }));
    assert_eq!(session.gate_blocking(&shell("ls")).resolution(), Resolution::ApprovedWithGrant);
    assert_eq!(["ls src", "git push -f"].map(|it| session.check(&shell(it)).action()), [Allow, Ask]);

    let denying = builder.rules([Rule::fallback(Allow), Rule::new("shell", "*", Deny)].into_iter().collect());
    assert_eq!(denying.build().unwrap().check(&shell("ls")).action(), Deny);
}

#[test]
fn a_write_is_shown_as_a_diff_and_several_files_are_one_ask() {
    let scratch = Scratch::new();
    scratch.write("home/project/a", "old a\n");
    scratch.write("home/project/b", "old b\n");
    let session = declared(SessionBuilder::new(scratch.project())).build().unwrap();
    let write = |file: &str| ToolCall::new("write_file", json!({ "to": { "file": file }, "text": "new\n" }));
    let preview =
        |calls: &[ToolCall]| block_on(session.gate_all(calls)).ask().unwrap().preview.clone().unwrap();
    let change = |before: &str, after: &str| Preview::Change { before: before.into(), after: after.into() };

    assert_eq!(preview(&[write("a")]), change("old a\n", "new\n"));
    assert_eq!(
        preview(&[write("a"), write("./b")]),
        change("-- a\nold a\n-- ./b\nold b\n", "++ a\nnew\n++ ./b\nnew\n")
    );
    let diff = "+++ a\n+++ b\n";
    assert_eq!(preview(&[ToolCall::new("apply", json!({ "diff": diff }))]), Preview::Text(diff.into()));
}

#[test]
fn an_undeclared_tool_is_never_granted_meets_path_rules_and_gives_one_notice() {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&warnings);
    let builder =
        SessionBuilder::new(ROOT).home("/home/me").preset(Preset::Standard).observer(move |event| {
            if let Event::Warning(message) = event {
                heard.lock().unwrap().push(message.to_string());
            }
        });
    let session = builder.prompter(Answering(|ask| ask.remember(Lifetime::Session, &[]))).build().unwrap();
    for input in [json!({ "cmd": "ls" }), json!({ "cmd": "ls", "path": "src/a" })] {
        let call = ToolCall::new("shell", input);
        let outcome = session.gate_blocking(&call);
        assert_eq!(
            (outcome.resolution(), outcome.ask().unwrap().lifetimes()),
            (Resolution::Approved, vec![])
        );
        assert_eq!(session.check(&call).action(), Ask);
    }
    assert_eq!(warnings.lock().unwrap().len(), 1);
    assert!(session.notices()[0].to_string().contains("SessionBuilder::tool"), "{:?}", session.notices());

    let read = ToolCall::new("fs_read", json!({ "file_path": "/home/me/.ssh/config" }));
    assert_eq!(session.check(&read).action(), Deny);
}

#[test]
fn a_read_only_hint_is_shown_and_allows_nothing() {
    let session = declared(SessionBuilder::new(ROOT)).build().unwrap();
    let outcome = session.gate_blocking(&ToolCall::new("lookup", json!({})).with_read_only_hint(true));
    assert!(!outcome.is_allowed());
    assert!(outcome.ask().unwrap().notes[0].contains("only reads"));
}

#[test]
fn with_no_home_given_an_absolute_path_into_the_real_one_is_denied_even_under_yolo() {
    let Some(home) = std::env::home_dir() else { return };
    let session = SessionBuilder::new(ROOT).preset(Preset::Standard).probe(Arc::new(sayso::ports::NoFiles));
    let session = session.build().unwrap();
    session.set_yolo(Some(true));
    assert_eq!(session.check(&ToolCall::read(home.join(".ssh/config").display().to_string())).action(), Deny);
}

#[test]
fn a_preset_lies_under_the_discovered_policy_in_either_order() {
    let scratch = Scratch::with_policy(
        r#"{ "permission": { "bash": { "ls *": { "action": "deny", "locked": true }, "./own": "allow" } } }"#,
    );
    let home = || [("HOME", scratch.root.join("home").display().to_string())].into_iter().collect();
    let new = || SessionBuilder::new(scratch.project());
    let open = || Layer::from([Rule::new("bash", "ls *", Allow)]);
    for builder in [
        new().preset(Preset::Standard).discover_in(home()),
        new().discover_in(home()).preset(Preset::Standard),
    ] {
        let session = builder.layer(open()).build().unwrap();
        let verdicts = ["ls", "./own", "git status", "cat .env"].map(|it| super::verdict(&session, it));
        assert_eq!(verdicts, [Deny, Allow, Allow, Deny]);
    }
}
