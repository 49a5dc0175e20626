//! The review log as an audit trail: `logAllowed`, hosts' answers, filters, summaries and rotation.

use serde_json::{Value, json};

use crate::cli::workbench::LOG;
use crate::support::scratch::{POLICY, Scratch};

const AUDITED: &str = r#"{
  "logAllowed": true,
  "permission": {
    "bash": {
        "ls *": "allow",
        "echo *": "allow",
        "git add *": "allow",
        "curl *": "allow",
        "rm *": "deny",
        "npm publish *": "ask"
    },
    "write": "allow",
    "webfetch": "allow"
  }
}"#;

fn gate(scratch: &Scratch, session: &str, command: &str) {
    scratch.run(&["gate", "--session", session, command]);
}

fn claude(scratch: &Scratch, event: &str, tool: &str, input: Value) {
    let payload = json!({
        "hook_event_name": event,
        "session_id": "night",
        "cwd": scratch.project(),
        "tool_name": tool,
        "tool_input": input,
    });
    let ran = scratch.run_with_input(&["hook", "claude"], payload.to_string());
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn subjects(scratch: &Scratch, flags: &[&str]) -> Vec<Value> {
    let ran = scratch.run(&[&["log", "--json"], flags].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.json_lines().iter().map(|entry| entry["subject"].clone()).collect()
}

#[test]
fn a_plain_allow_is_logged_only_when_the_policy_says_so() {
    let scratch = Scratch::with_policy(&AUDITED.replace("true", "false"));
    gate(&scratch, "a", "ls one");
    assert!(!scratch.root.join(LOG).exists());
    scratch.write(POLICY, AUDITED);
    gate(&scratch, "a", "ls --token hunter2");
    assert_eq!(subjects(&scratch, &["--verdict", "allow"]), ["ls --token [redacted]"]);
    assert!(!scratch.read(LOG).contains("hunter2"));
}

#[test]
fn entries_are_filtered_by_project_session_and_host() {
    let scratch = Scratch::with_policy(AUDITED);
    scratch.write("home/project/.git/HEAD", "");
    scratch.write("home/project/src/a", "");
    gate(&scratch, "a", "ls here");
    scratch.run(&["gate", "--cwd", "../../outside", "--session", "b", "ls there"]);
    claude(&scratch, "PreToolUse", "Bash", json!({ "command": "ls hooked" }));
    assert_eq!(subjects(&scratch, &["--project", "src"]), ["ls here", "ls hooked"]);
    assert_eq!(subjects(&scratch, &["--project", "../../outside"]), ["ls there"]);
    assert_eq!(subjects(&scratch, &["--session", "a"]), ["ls here"]);
    assert_eq!(subjects(&scratch, &["--host", "claude"]), ["ls hooked"]);
}

#[test]
fn a_summary_says_what_a_session_did() {
    let scratch = Scratch::with_policy(AUDITED);
    gate(&scratch, "other", "echo a > other.txt");
    for command in ["echo a > out.txt", "echo b >> out.txt", "echo c > never.txt; rm x", "npm publish"] {
        claude(&scratch, "PreToolUse", "Bash", json!({ "command": command }));
    }
    for command in ["git add a", "curl https://api.example.com/a"] {
        claude(&scratch, "PreToolUse", "Bash", json!({ "command": command }));
    }
    let file = scratch.project().join("src/a.rs");
    claude(&scratch, "PreToolUse", "Write", json!({ "file_path": file, "content": "" }));
    claude(&scratch, "PreToolUse", "WebFetch", json!({ "url": "https://docs.example.com/a" }));

    let summary = scratch.run(&["log", "--summary", "--json", "--session", "night"]).json();
    assert_eq!(summary["filesWritten"], json!({ "out.txt": 2, "src/a.rs": 1 }), "{summary}");
    assert_eq!(summary["hostsReached"], json!({ "api.example.com": 1, "docs.example.com": 1 }));
    assert_eq!(summary["commands"]["record"], json!({ "git add a": 1 }));
    assert_eq!(summary["refused"], json!({ "bash echo c > never.txt; rm x (policy_denied)": 1 }));
    assert_eq!(summary["unanswered"], json!({ "bash npm publish": 1 }));
    let text = scratch.run(&["log", "--summary", "--detail"]).stdout;
    for expected in
        ["Session other", "Session night", "6 calls allowed (0 confined), 1 refused", "2  out.txt"]
    {
        assert!(text.contains(expected), "{expected}: {text}");
    }
}

#[test]
fn a_hosts_word_on_a_call_ends_the_ask_that_was_left_to_it_once() {
    use sayso::ToolCall;
    use sayso::authority::CallEnd;

    let scratch = Scratch::with_policy(AUDITED);
    let commands = ["npm publish --token hunter2", "npm publish b", "ls"];
    for command in commands {
        claude(&scratch, "PreToolUse", "Bash", json!({ "command": command }));
    }
    let home = [("HOME".to_owned(), scratch.root.join("home").display().to_string())];
    let builder = sayso::SessionBuilder::new(scratch.project()).discover_in(home.into_iter().collect());
    let answers = [CallEnd::Failed, CallEnd::Refused(Some("not now".into())), CallEnd::Ran];
    for session in ["another", "night", "night"] {
        let session = builder.clone().id(session).build().unwrap();
        for (command, answer) in commands.iter().zip(&answers) {
            session.call_ended_blocking(&[ToolCall::shell(*command)], answer.clone());
        }
    }
    let entries = scratch.run(&["log", "--json"]).json_lines();
    let endings: Vec<&Value> = entries.iter().map(|entry| &entry["resolution"]).collect();
    assert_eq!(endings, ["waiting", "waiting", "policy_allow", "host_allowed", "host_denied"]);
    assert_eq!(entries[3]["subject"], "npm publish --token [redacted]");
    assert_eq!(entries[4]["reason"], "not now");
    assert_eq!(
        scratch.run(&["log", "--summary", "--json", "--session", "night"]).json()["unanswered"],
        json!({})
    );
}

#[test]
fn the_log_keeps_several_parts_within_its_size() {
    const MOST: u64 = 16_000;
    let scratch =
        Scratch::with_policy(&AUDITED.replacen('{', &format!("{{ \"reviewLogMaxBytes\": {MOST},"), 1));
    let session = sayso::SessionBuilder::new(scratch.project())
        .discover_in(
            [("HOME".to_owned(), scratch.root.join("home").display().to_string())].into_iter().collect(),
        )
        .build()
        .unwrap();
    for number in 0..200 {
        assert!(session.gate_blocking(&sayso::ToolCall::shell(format!("ls {number}"))).is_allowed());
        let parts = std::fs::read_dir(scratch.root.join(LOG).parent().unwrap()).unwrap();
        let size: u64 = parts.map(|part| part.unwrap().metadata().unwrap().len()).sum();
        assert!(size <= MOST, "{size}");
    }
    assert!(scratch.root.join(format!("{LOG}.5")).exists());
    let kept = subjects(&scratch, &["-n", "1000"]);
    let latest: Vec<String> = (200 - kept.len()..200).map(|number| format!("ls {number}")).collect();
    assert!(kept.len() > 10 && kept == latest, "{kept:?}");
}

#[test]
fn the_body_of_a_heredoc_is_never_logged() {
    let long = format!("git commit -m \"$(cat <<'EOF'\n{}\nEOF\n)\"", "private ".repeat(400));
    let commands = [
        "cat > a <<EOF\nprivate\nEOF\nls after",
        "cat > a <<-'the end'\n\tprivate\n\tthe end\nls after",
        "cat <<a >x; cat << \"B\" >y\nprivate\na\nprivate\nB\nls after",
        "cat > a <<\\E\nE is private\nE) private\nE\nls after",
        "bash -c 'cat > a <<EOF\nprivate\nEOF'; ls after",
        "git commit -m \"$(cat <<'EOF'\nprivate\nEOF\n)\"; ls after",
        "echo $((1 << N)) <<< text\nls after",
        "cat > a <<EOF\nprivate, and never ended",
        &long,
    ];
    for policy in
        [AUDITED, r#"{"logAllowed": true, "permission": {"*": "allow"}}"#, r#"{"permission": {"*": "deny"}}"#]
    {
        let scratch = Scratch::with_policy(policy);
        for command in commands {
            gate(&scratch, "a", command);
            for event in ["PreToolUse", "PostToolUseFailure"] {
                claude(&scratch, event, "Bash", json!({ "command": command }));
            }
        }
        let log = scratch.read(LOG);
        assert!(!log.contains("private"), "{:?}", log.lines().find(|line| line.contains("private")));
        let mut shown = subjects(&scratch, &["--session", "a", "-n", "99"]);
        shown.dedup();
        assert_eq!(
            shown.iter().filter(|it| it.as_str().unwrap().ends_with("ls after")).count(),
            7,
            "{shown:#?}"
        );
    }
}
