//! Where each of a host's tools is placed. The real-host tests hold these lists to the pinned hosts' own.

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Scratch};

/// A host's tools.
pub(crate) struct Placed {
    pub host: &'static str,
    /// They touch nothing but the host's own state, and are left to it.
    pub bookkeeping: &'static str,
    /// They meet the rules under their own name, or under a common one.
    pub judged: &'static str,
    /// A tool, an argument by which it names a local file, and the rest of its input.
    pub files: &'static [(&'static str, &'static str, &'static str)],
}

pub(crate) const CLAUDE: Placed = Placed {
    host: "claude",
    bookkeeping: "AskUserQuestion CronDelete CronList EnterPlanMode ExitPlanMode ListAgents \
        ListMcpResourcesTool OfferChromeSetup ProposeGoal ProposeSkills PushNotification ReadNotifications \
        RefreshMcpTools ReportFindings ScheduleWakeup SendMessage ShowOnboardingRolePicker TaskCreate \
        TaskGet TaskList TaskStop TaskUpdate TodoWrite ToolSearch",
    judged: "Agent Artifact Bash CronCreate Edit EnterWorktree ExitWorktree Glob Grep Monitor NotebookEdit \
        Projects Read ReadMcpResourceDirTool ReadMcpResourceTool RemoteTrigger Skill WebFetch WebSearch \
        Workflow Write",
    files: &[
        ("Artifact", "file_path", "{}"),
        ("Artifact", "file_paths", r#"{"action": "upload_asset"}"#),
        ("Artifact", "out_dir", r#"{"action": "read_asset"}"#),
        ("Edit", "file_path", "{}"),
        ("EnterWorktree", "path", "{}"),
        ("Glob", "path", r#"{"pattern": "*"}"#),
        ("Grep", "path", r#"{"pattern": "a"}"#),
        ("NotebookEdit", "notebook_path", "{}"),
        ("Projects", "local_path", r#"{"method": "project_write"}"#),
        ("Projects", "path", "{}"),
        ("Read", "file_path", "{}"),
        ("Workflow", "scriptPath", "{}"),
        ("Write", "file_path", "{}"),
    ],
};

pub(crate) const CODEX: Placed = Placed {
    host: "codex",
    bookkeeping: "close_agent create_goal get_goal list_agent_models list_mcp_resource_templates \
        list_mcp_resources request_user_input resume_agent send_input tool_search update_goal update_plan \
        wait_agent",
    judged: "Bash apply_patch read_mcp_resource spawn_agent view_image web_search",
    files: &[("view_image", "path", "{}")],
};

pub(crate) const GEMINI: Placed = Placed {
    host: "gemini",
    bookkeeping: "ask_user complete_task enter_plan_mode exit_plan_mode get_internal_docs \
        list_background_processes list_mcp_resources read_background_output tracker_add_dependency \
        tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize \
        update_topic write_todos",
    judged: "activate_skill glob google_web_search grep_search invoke_agent list_directory read_file \
        read_many_files read_mcp_resource replace run_shell_command take_snapshot web_fetch write_file",
    files: &[
        ("glob", "dir_path", r#"{"pattern": "*"}"#),
        ("grep_search", "dir_path", r#"{"pattern": "a"}"#),
        ("list_directory", "dir_path", "{}"),
        ("read_file", "file_path", "{}"),
        ("replace", "file_path", "{}"),
        ("run_shell_command", "dir_path", r#"{"command": "ls"}"#),
        ("write_file", "file_path", "{}"),
    ],
};

/// What the hook says to a call, or an empty string.
pub(super) fn reply(scratch: &Scratch, host: &str, tool: &str, input: &Value) -> String {
    let payload = json!({
        "hook_event_name": if host == "gemini" { "BeforeTool" } else { "PreToolUse" },
        "session_id": "one", "cwd": scratch.project(), "tool_name": tool, "tool_input": input,
    });
    let ran = scratch.run_with_input(&["hook", host], payload.to_string());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[test]
fn only_bookkeeping_passes_a_fallback_that_denies() {
    let scratch = Scratch::with_policy(r#"{"permission": {"*": "deny"}}"#);
    for placed in [CLAUDE, CODEX, GEMINI] {
        for tool in placed.bookkeeping.split_whitespace() {
            assert_eq!(reply(&scratch, placed.host, tool, &json!({})), "", "{tool}");
        }
        for tool in placed.judged.split_whitespace() {
            assert!(reply(&scratch, placed.host, tool, &json!({})).contains(r#""deny""#), "{tool}");
        }
    }
}

#[test]
fn each_argument_that_names_a_file_meets_the_rules_on_paths() {
    let scratch = Scratch::with_policy(r#"{"permission": {"*": "allow", "path": {"*.secret": "deny"}}}"#);
    for placed in [CLAUDE, CODEX, GEMINI] {
        for (tool, argument, rest) in placed.files {
            for (file, is_denied) in [("a.secret", true), ("a.txt", false)] {
                let mut input: Value = serde_json::from_str(rest).unwrap();
                input[argument] = if argument.ends_with('s') { json!(["b.txt", file]) } else { json!(file) };
                let said = reply(&scratch, placed.host, tool, &input);
                assert_eq!(said.contains(r#""deny""#), is_denied, "{tool} {input}: {said}");
            }
        }
    }
}

#[test]
fn what_a_tool_reaches_meets_the_rule_on_it() {
    let scratch = Scratch::new();
    let permission = json!({
        "*": "allow",
        "read": { "*.env": "deny" },
        "path": { "*.pem": "deny" },
        "mcp": { "db": "deny" },
        "webfetch": { "bad.test": "deny" },
    });
    scratch.write(POLICY, json!({ "permission": permission }).to_string());
    scratch.write("home/.gemini/settings.json", r#"{"mcpServers": {"db": {}, "docs": {}}}"#);
    let file = format!("file://{}/%2Eenv", scratch.project().display());
    for (host, tool, input, is_denied) in [
        ("claude", "Artifact", json!({ "file_paths": [".env"] }), true),
        ("claude", "Grep", json!({ "pattern": "a", "glob": "*.rs key.pem" }), true),
        ("claude", "Grep", json!({ "pattern": "a", "glob": "*.{rs,md},key.pem" }), true),
        ("claude", "Grep", json!({ "pattern": "a", "glob": "*.{rs,md}" }), false),
        ("claude", "Monitor", json!({ "ws": { "url": "wss://bad.test/events" } }), true),
        ("claude", "ReadMcpResourceTool", json!({ "server": "db", "uri": "db://users" }), true),
        ("claude", "ReadMcpResourceDirTool", json!({ "server": "db", "uri": "db://" }), true),
        ("claude", "ReadMcpResourceTool", json!({ "server": "docs", "uri": file }), true),
        ("claude", "ReadMcpResourceTool", json!({ "server": "docs", "uri": "docs://a" }), false),
        ("codex", "read_mcp_resource", json!({ "server": "db", "uri": "x://users" }), true),
        ("gemini", "read_mcp_resource", json!({ "uri": "db:x://users" }), true),
        ("gemini", "read_mcp_resource", json!({ "uri": "x://users" }), true),
        ("gemini", "read_mcp_resource", json!({ "uri": format!("docs:{file}") }), true),
        ("gemini", "read_mcp_resource", json!({ "uri": "docs:x://a" }), false),
    ] {
        let said = reply(&scratch, host, tool, &input);
        assert_eq!(said.contains(r#""deny""#), is_denied, "{tool} {input}: {said}");
    }
}

#[test]
fn an_approval_does_not_cover_a_call_that_does_more() {
    let scratch = Scratch::with_policy(r#"{"permission": {"*": "ask"}}"#);
    let edit = json!({ "file_path": "a", "old_string": "a", "new_string": "b" });
    for (host, tool, input, more) in [
        ("claude", "Edit", edit.clone(), "replace_all"),
        ("claude", "Bash", json!({ "command": "make" }), "run_in_background"),
        ("claude", "NotebookEdit", json!({ "notebook_path": "a", "new_source": "b" }), "cell_id"),
        ("gemini", "replace", edit, "allow_multiple"),
    ] {
        reply(&scratch, host, tool, &input);
        assert_eq!(scratch.run(&["approve"]).code, 0);
        let mut wider = input.clone();
        wider[more] = json!(true);
        assert!(reply(&scratch, host, tool, &wider).contains(r#""ask""#), "{more}");
        assert!(reply(&scratch, host, tool, &input).contains(r#""allow""#), "{more}");
    }
}

#[test]
fn a_permission_request_is_judged_for_the_agent_that_the_hook_names() {
    let scratch = Scratch::with_policy(r#"{"permission": {"*": "allow"}}"#);
    scratch.write("home/.config/sayso/agents/reader.md", "---\npermission:\n  bash: deny\n---\n");
    let payload = json!({
        "hook_event_name": "PermissionRequest", "cwd": scratch.project(),
        "tool_name": "Bash", "tool_input": { "command": "make" },
    });
    let said =
        |flags: &[&str]| scratch.run_with_input(&[&["hook", "codex"], flags].concat(), payload.to_string());
    assert_eq!(said(&[]).stdout, "");
    assert!(said(&["--agent", "reader"]).stdout.contains(r#""deny""#));
}
