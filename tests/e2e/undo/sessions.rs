//! Which call a change is put down to, in hooks, in `serve` and in the library.

use sayso::adapters_fs::Environment;
use sayso::authority::CallEnd;
use sayso::{SessionBuilder, ToolCall};
use serde_json::{Value, json};

use super::project::{Project, paths};

#[test]
fn a_call_that_only_looks_touches_no_store() {
    let project = Project::new("git init -q; echo a > a");
    for command in ["ls -l", "cat a | wc -l", "git status", "grep -r a . 2>/dev/null", "echo x > /dev/null"] {
        project.call(command);
    }
    project.tool_hook("PreToolUse", "id", "Read", json!({ "file_path": project.root.join("a") }));
    project.tool_hook("PreToolUse", "id", "TodoWrite", json!({ "todos": [] }));
    assert!(!project.scratch.root.join("home/.local/state/sayso/changes").exists());
}

#[test]
fn a_file_tool_scans_only_its_file_and_an_mcp_tool_scans_all() {
    let project = Project::new("echo old > a; echo unrelated > b");
    let run = |tool: &str, input: Value, script: &str| {
        project.tool_hook("PreToolUse", "id", tool, input.clone());
        project.sh(script);
        project.tool_hook("PostToolUse", "id", tool, input);
        paths(&project.changes()[0])
    };
    let write = |file: &str| json!({ "file_path": project.root.join(file), "content": "new" });
    assert_eq!(run("Write", write("a"), "echo new > a; echo mine >> b"), ["changed a"]);
    assert_eq!(run("Write", write("x/y"), "mkdir x; echo new > x/y"), ["added x", "added x/y"]);
    assert_eq!(project.sh(&format!("cat {}/packs/*.pack", project.store().display())), "old\nnew\n");
    assert_eq!(run("mcp__files__tidy", json!({}), "rm b"), ["deleted b"]);
    project.undo(&["--since", "1"], 0);
    assert_eq!(project.sh("ls; cat a b"), "a\nb\nold\nunrelated\nmine\n");
}

#[test]
fn a_call_whose_end_is_never_reported_is_closed_by_whatever_comes_next() {
    let nexts: [&dyn Fn(&Project); 4] = [
        &|project| drop(project.hook("PreToolUse", "next", "make")),
        &|project| drop(project.hook("PreToolUse", "next", "ls")),
        &|project| drop(project.hook("SessionEnd", "", "")),
        &|project| drop(project.changes()),
    ];
    for next in nexts {
        let project = Project::new("echo work > a");
        project.hook("PreToolUse", "first", "sh reset.sh");
        project.sh("rm a");
        next(&project);
        project.sh("echo later > b");
        let first = project.changes().pop().unwrap();
        assert_eq!((paths(&first), &first["ended"]), (vec!["deleted a".to_owned()], &json!(false)));
        assert!(
            project.hook("PostToolUse", "other", "ls")["systemMessage"].to_string().contains("sayso undo 1")
        );
    }
}

#[test]
fn nothing_is_put_down_to_a_call_that_was_refused() {
    let project = Project::new("echo work > a");
    project.hook("PreToolUse", "id", "sh reset.sh");
    project.hook("PermissionDenied", "id", "sh reset.sh");
    project.sh("echo mine > a");
    project.script("true");
    assert_eq!(project.changes()[0]["call"], Value::Null);
}

#[test]
fn a_long_call_keeps_its_work_while_others_come_and_go() {
    let project = Project::new("for f in a b c; do echo $f > $f; done");
    let before = project.files();
    project.hook("PreToolUse", "long", "sh long.sh");
    project.sh("rm a");
    project.script("touch one");
    project.sh("rm b");
    project.script("touch two");
    project.sh("rm c");
    project.hook("PostToolUse", "long", "sh long.sh");
    let changes = project.changes();
    assert!(changes.len() == 3 && changes.iter().all(|it| it["overlaps"] == true && it["ended"] == true));
    assert_eq!(paths(&changes[2]), ["deleted a", "deleted b", "deleted c"]);
    project.undo(&["--since", "1"], 0);
    assert_eq!(project.files(), before);
}

#[test]
fn the_first_snapshot_starts_with_the_session() {
    let project = Project::new("echo work > a");
    // A hook leaves a store of this size to a process of its own.
    project.call("echo 1 > one");
    project.sh(&format!("truncate -s 9M {}/filler", project.store().display()));
    project.hook("SessionStart", "", "");
    let is_ready = || {
        std::fs::read_to_string(project.store().join("project.json")).unwrap().contains(r#""isReady":true"#)
    };
    let has_finished = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        is_ready()
    });
    assert!(has_finished);
}

#[test]
fn a_call_does_not_wait_for_a_first_snapshot_that_takes_long() {
    let project = Project::new("echo work > a");
    project.call("echo 1 > one");
    let lock = std::fs::File::open(project.store().with_extension("lock")).unwrap();
    lock.lock().unwrap();
    assert!(
        project.hook("PreToolUse", "id", "make")["systemMessage"].to_string().contains("still being made")
    );
}

#[test]
fn a_session_of_the_library_records_its_calls() {
    let project = Project::new("echo work > a");
    let home = project.scratch.root.join("home");
    let environment = Environment::from_iter([("HOME", home.to_str().unwrap())]);
    let session = SessionBuilder::new(&project.root).discover_in(environment).build().unwrap();
    let call = [ToolCall::shell("make clean")];
    assert!(session.gate_blocking(&call[0]).is_allowed());
    project.sh("rm a");
    assert!(session.call_ended_blocking(&call, CallEnd::Ran).unwrap().contains("`make clean` deleted `a`"));
    project.undo(&[], 0);
    assert_eq!(project.sh("cat a"), "work\n");
}

#[test]
fn the_summary_tells_what_really_happened_in_a_few_lines() {
    let project = Project::new("git init -q; echo a > a; echo b > b; git add .; git commit -qm mine");
    project.script(
        "rm a; echo more >> b; touch temporary; mkdir out; for n in $(seq 40); do echo $n > out/$n; done",
    );
    project.call("git commit -qam 'Drop a' && git switch -qc topic && git commit -q --allow-empty -m Second");
    project.script("rm temporary");
    project.script("touch regretted");
    project.undo(&[], 0);
    project.hook("PreToolUse", "test", "cargo test");
    project.hook("PostToolUseFailure", "test", "cargo test");
    project.hook("PreToolUse", "secret", "cat .env");
    project.hook("PreToolUse", "push", "git push");
    let text = project.sayso(&["log", "--summary"]).stdout;
    let lines: Vec<&str> = text.lines().skip(2).map(str::trim).collect();
    let expected = [
        "Files deleted (1): a",
        "Files changed (1): b",
        "Files added (40): out/1, out/10, ",
        "Commits made (2): Drop a, Second",
        "Failed (1): bash cargo test",
        "Refused (1): bash cat .env",
        "Waiting for an answer (1): bash git push",
    ];
    assert!(
        lines.len() == expected.len() && lines.iter().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{text}"
    );
    assert!(lines.iter().all(|line| line.len() < 120));
    assert!(project.sayso(&["log", "--summary", "--detail", "-n", "50"]).stdout.contains("1  out/9\n"));
    assert!(project.sayso(&["log", "--json"]).json_lines().iter().all(|entry| entry["resolution"] != ""));
}
