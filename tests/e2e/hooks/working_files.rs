//! A host's own files, and the folders that its user added, are left to it unless a rule names them.

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Scratch, finish};

const CAUTIOUS: &str = r#"{"permission": {
  "*": "ask", "read": "allow", "bash": {"*": "ask", "cat *": "allow"},
  "path": {"*.secret": "deny", "*.private": "ask"}, "external_directory": "ask"
}}"#;
const TRANSCRIPT: &str = "home/.claude/projects/p/one.jsonl";

/// The hook's verdict on a call that names `file`, which is below the scratch root.
fn verdict(scratch: &Scratch, host: &str, tool: &str, file: &str) -> String {
    let file = scratch.root.join(file);
    let input = match tool {
        "Bash" => json!({ "command": format!("cat {}", file.display()) }),
        _ => json!({ "file_path": file, "content": "" }),
    };
    let payload = json!({
        "hook_event_name": if host == "gemini" { "BeforeTool" } else { "PreToolUse" },
        "session_id": "one", "cwd": scratch.project(), "transcript_path": scratch.root.join(TRANSCRIPT),
        "tool_name": tool, "tool_input": input,
    });
    let mut hook = scratch.sayso(&["hook", host]);
    let ran = finish(hook.env("CLAUDE_CODE_TMPDIR", scratch.root.join("tmp")), payload.to_string());
    assert_eq!(ran.code, 0, "{ran:?}");
    let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    let said = reply["hookSpecificOutput"]["permissionDecision"].as_str().or(reply["decision"].as_str());
    said.unwrap_or("none").to_owned()
}

#[test]
fn only_the_hosts_own_files_are_left_to_it() {
    let scratch = Scratch::with_policy(CAUTIOUS);
    std::os::unix::fs::symlink(scratch.root.join("outside"), scratch.place("home/.claude/plans/link"))
        .unwrap();
    for (host, tool, file, expected) in [
        ("claude", "Read", "home/.claude/projects/p/one/tool-results/a.txt", "none"),
        ("claude", "Bash", "home/.claude/projects/p/one/tool-results/a.txt", "none"),
        ("claude", "Write", "home/.claude/projects/p/one/tool-results/a.txt", "ask"),
        ("claude", "Write", "home/.claude/projects/p/memory/MEMORY.md", "none"),
        ("claude", "Write", "home/.claude/plans/a.md", "none"),
        ("claude", "Write", "home/.claude/plans/a.private", "ask"),
        ("claude", "Read", "home/.claude/plans/a.secret", "deny"),
        ("claude", "Write", "home/.claude/plans/link/a.md", "ask"),
        ("claude", "Write", "home/.claude/plans/../settings.json", "ask"),
        ("claude", "Read", "home/.claude/skills/demo/notes.md", "none"),
        ("claude", "Write", "home/.claude/skills/demo/SKILL.md", "ask"),
        ("claude", "Read", "tmp/claude-0/bundled-skills/a/b.md", "none"),
        ("claude", "Write", "tmp/claude-0/p/one/scratchpad/a.py", "none"),
        ("claude", "Read", "tmp/other/a", "ask"),
        ("claude", "Read", "home/.claude/.credentials.json", "ask"),
        ("claude", "Write", TRANSCRIPT, "ask"),
        ("claude", "Read", "home/.gemini/tmp/p/tool-outputs/a.txt", "ask"),
        ("gemini", "read_file", "home/.gemini/tmp/p/tool-outputs/a.txt", "none"),
        ("gemini", "write_file", "home/.gemini/tmp/p/one/plans/a.md", "none"),
        ("gemini", "read_file", "home/.gemini/oauth_creds.json", "ask"),
        ("codex", "Bash", "home/.codex/skills/.system/a/SKILL.md", "none"),
        ("codex", "Bash", "home/.codex/auth.json", "deny"),
    ] {
        assert_eq!(verdict(&scratch, host, tool, file), expected, "{host} {tool} {file}");
    }
}

#[test]
fn a_lock_or_a_broken_policy_still_asks() {
    let locked = r#"{"permission": {"external_directory": {"*": {"action": "ask", "locked": true}}}}"#;
    let scratch = Scratch::new();
    for policy in [locked, &CAUTIOUS.replace("deny", "dney")] {
        scratch.write(POLICY, policy);
        assert_eq!(verdict(&scratch, "claude", "Read", "home/.claude/plans/a.md"), "ask", "{policy}");
    }
}

#[test]
fn an_added_folder_is_not_outside() {
    let scratch = Scratch::with_policy(CAUTIOUS);
    let snapshot = |folder: &str| {
        let folders = json!({ "additionalWorkingDirectories": [scratch.root.join(folder)] });
        json!({ "attachment": { "type": "environment", "snapshot": folders } })
    };
    let quoted = json!({ "message": snapshot("quoted").to_string(), "input": snapshot("quoted") });
    scratch.write(TRANSCRIPT, format!("{}\n{}\n{quoted}\n{{\"torn", snapshot("dropped"), snapshot("added")));
    let settings = json!({ "context": { "includeDirectories": [scratch.root.join("added"), "~/notes"] } });
    scratch.write("home/.gemini/settings.json", settings.to_string());
    for (host, tool, file, expected) in [
        ("claude", "Read", "added/a", "none"),
        ("claude", "Write", "added/a", "ask"),
        ("claude", "Read", "added/a.secret", "deny"),
        ("claude", "Read", "added-too/a", "ask"),
        ("claude", "Read", "dropped/a", "ask"),
        ("claude", "Read", "quoted/a", "ask"),
        ("gemini", "read_file", "added/a", "none"),
        ("gemini", "read_file", "home/notes/a", "none"),
        ("gemini", "read_file", "outside/a", "ask"),
    ] {
        assert_eq!(verdict(&scratch, host, tool, file), expected, "{host} {tool} {file}");
    }
}
