//! The payloads captured from Copilot CLI, Qwen Code and OpenCode.

use serde_json::{Value, json};

use crate::support::scratch::{Ran, Scratch, finish, fixture};

/// Each captured tool call, with a surface and a pattern that must reach it.
const CALLS: &[(&str, &str, &str)] = &[
    ("copilot-apply_patch", "write", "c.txt"),
    ("copilot-bash", "bash", "touch m1"),
    ("copilot-claude-format-Bash", "bash", "touch pre_none"),
    ("copilot-claude-format-Read", "read", "a.txt"),
    ("copilot-create", "write", "b.txt"),
    ("copilot-edit", "edit", "a.txt"),
    ("copilot-glob", "find", "~/project"),
    ("copilot-grep", "grep", "~/project"),
    ("copilot-mcp", "mcp", "my-demo:echo-text"),
    ("copilot-permissionRequest-bash", "bash", "touch *"),
    ("copilot-rg", "grep", "~/project"),
    ("copilot-skill", "skill", "demo"),
    ("copilot-subagent-bash", "bash", "touch child1"),
    ("copilot-task", "task", "*"),
    ("copilot-view", "read", "a.txt"),
    ("copilot-web_fetch", "webfetch", "127.0.0.1"),
    ("opencode-bash", "bash", "touch m1"),
    ("opencode-edit", "edit", "a.txt"),
    ("opencode-glob", "find", "~/project"),
    ("opencode-grep", "grep", "~/project"),
    ("opencode-mcp", "mcp", "my-demo:echo-text"),
    ("opencode-read", "read", "a.txt"),
    ("opencode-subagent-bash", "bash", "touch child1"),
    ("opencode-subagent-bash-with-parent", "bash", "touch *.child"),
    ("opencode-task", "task", "*"),
    ("opencode-webfetch", "webfetch", "127.0.0.1"),
    ("opencode-write", "write", "b.txt"),
    ("qwen-PermissionRequest-run_shell_command", "bash", "touch *"),
    ("qwen-agent", "task", "*"),
    ("qwen-edit", "edit", "a.txt"),
    ("qwen-glob", "find", "~/project"),
    ("qwen-grep_search", "grep", "~/project"),
    ("qwen-mcp", "mcp", "my-demo:echo-text"),
    ("qwen-monitor", "bash", "touch *.monitor"),
    ("qwen-read_file", "read", "a.txt"),
    ("qwen-run_shell_command", "bash", "touch m1"),
    ("qwen-run_shell_command-directory", "path_write", "sub/in_sub"),
    ("qwen-skill", "skill", "demo"),
    ("qwen-subagent-run_shell_command", "bash", "touch child1"),
    ("qwen-web_fetch", "webfetch", "127.0.0.1"),
    ("qwen-write_file", "write", "b.txt"),
];

const SESSION_EVENTS: &[&str] = &[
    "copilot-sessionEnd",
    "copilot-sessionStart",
    "copilot-subagentStart",
    "qwen-SessionStart",
    "qwen-SubagentStart",
];

/// They never leave the plugin, and `opencode-plugin/test` has them.
const PLUGIN_EVENTS: &[&str] = &["opencode-permission.asked", "opencode-permission.replied"];

pub(crate) fn has_case(name: &str) -> bool {
    CALLS.iter().any(|(known, ..)| *known == name) || [SESSION_EVENTS, PLUGIN_EVENTS].concat().contains(&name)
}

pub(super) fn under(permission: &Value) -> Scratch {
    Scratch::with_policy(&json!({ "permission": permission }).to_string())
}

pub(super) fn payload(scratch: &Scratch, name: &str) -> Value {
    let home = scratch.root.join("home");
    let text = fixture(&format!("payloads/{name}.json")).replace("/home/user", home.to_str().unwrap());
    serde_json::from_str(&text).unwrap()
}

/// Sends a payload as the host that `name` starts with would, and gives the verdict or `silent`.
pub(super) fn verdict(scratch: &Scratch, name: &str, payload: &Value) -> String {
    let (host, _) = name.split_once('-').unwrap();
    if host == "opencode" {
        return served_verdict(scratch, payload).to_owned();
    }
    let mut hook = scratch.sayso(&["hook", if name.contains("claude-format") { "claude" } else { host }]);
    hook.env(format!("{}_PROJECT_DIR", host.to_uppercase()), scratch.project());
    hook.envs((host == "copilot").then_some(("COPILOT_CLI", "1")));
    said(&finish(&mut hook, payload.to_string()))
}

pub(super) fn said(ran: &Ran) -> String {
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    if ran.stdout.is_empty() {
        return "silent".to_owned();
    }
    let reply = ran.json();
    let places = [
        "/permissionDecision",
        "/behavior",
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/decision/behavior",
    ];
    places.iter().find_map(|place| reply.pointer(place)?.as_str()).unwrap().to_owned()
}

fn served_verdict(scratch: &Scratch, payload: &Value) -> &'static str {
    let start = json!({ "host": "opencode", "cwd": scratch.project() });
    let mut client = crate::hooks::serve::client::Client::with_session(scratch, start);
    let call = json!({
        "tool": payload["input"]["tool"], "input": payload["output"]["args"],
        "mcpServers": ["my-demo"],
    });
    let id = client.begin("host/gate", call);
    let reply = client.next();
    assert_eq!(reply["id"], id);
    let Some(outcome) = reply.get("result") else { return "deny" };
    match outcome["resolution"].as_str() {
        None => "silent",
        Some("confirmation_unavailable") => "ask",
        Some(_) if outcome["allowed"] == true => "allow",
        Some(_) => "deny",
    }
}

#[test]
fn each_call_meets_its_rule_in_its_hosts_own_form() {
    for &(name, surface, pattern) in CALLS {
        let said_under = |permission: Value| {
            let scratch = under(&permission);
            verdict(&scratch, name, &payload(&scratch, name))
        };
        let asked = match name {
            "copilot-permissionRequest-bash" => "silent",
            "qwen-PermissionRequest-run_shell_command" => "allow",
            _ => "ask",
        };
        let allowed = if name.starts_with("copilot") { "silent" } else { "allow" };
        assert_eq!(said_under(json!({ "*": "allow", surface: { pattern: "deny" } })), "deny", "{name}");
        assert_eq!(said_under(json!({ "*": "allow", surface: { pattern: "ask" } })), asked, "{name}");
        assert_eq!(said_under(json!({ "*": "allow" })), allowed, "{name}");
        assert_eq!(said_under(json!({})), "silent", "{name}");
    }
}

#[test]
fn session_events_are_silent_under_a_sound_policy() {
    let scratch = under(&json!({ "*": "deny" }));
    for name in SESSION_EVENTS {
        assert_eq!(verdict(&scratch, name, &payload(&scratch, name)), "silent", "{name}");
    }
}

#[test]
fn a_bad_payload_or_a_broken_policy_lets_nothing_through() {
    let scratch = Scratch::with_policy("{");
    for host in ["copilot", "qwen"] {
        for bad in ["", "{", "[]", "{}", r#"{"toolName": 1, "tool_name": 1}"#] {
            let ran = scratch.run_with_input(&["hook", host], bad);
            assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains("blocked"), "{ran:?}");
        }
    }
    for (name, arguments) in
        [("copilot-view", "/toolArgs"), ("qwen-read_file", "/tool_input"), ("opencode-read", "/output/args")]
    {
        let mut sent = payload(&scratch, name);
        assert_eq!(verdict(&scratch, name, &sent), "ask", "{name}");
        *sent.pointer_mut(arguments).unwrap() = json!({ "path": 1, "file_path": [], "filePath": {} });
        assert_eq!(verdict(&scratch, name, &sent), "deny", "{name}");
    }
}

#[test]
fn every_way_of_naming_a_denied_file_is_denied() {
    let scratch = under(&json!({ "*": "allow", "path": { "*.env": "deny", "*/my keys*": "deny" } }));
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: .env\n*** End Patch\n";
    let cases = [
        ("copilot-bash", "grep", json!({ "pattern": "a", "paths": ["src", ".env"] })),
        ("copilot-bash", "grep", json!({ "pattern": "a", "paths": ".env src" })),
        ("copilot-bash", "rg", json!({ "pattern": "a", "path": ".env" })),
        ("copilot-bash", "view", json!(r#"{"path": ".env"}"#)),
        ("copilot-bash", "str_replace_editor", json!({ "command": "view", "path": ".env" })),
        ("copilot-bash", "write_bash", json!({ "input": "cat .env" })),
        ("copilot-claude-format-Bash", "Grep", json!({ "pattern": "a", "paths": [".env"] })),
        ("copilot-claude-format-Bash", "Write", json!({ "path": ".env", "file_text": "" })),
        ("copilot-claude-format-Bash", "Edit", json!(patch)),
        ("qwen-edit", "read_file", json!({ "file_path": "/srv/.env \n" })),
        ("qwen-edit", "read_file", json!({ "file_path": r"/srv/my\ keys" })),
        ("qwen-edit", "notebook_edit", json!({ "notebook_path": "/srv/.env" })),
        ("qwen-edit", "omni_ocr_image", json!({ "inputPath": "/srv/.env" })),
        ("qwen-edit", "read_mcp_resource", json!({ "server_name": "a", "uri": "file:///srv/.env" })),
        ("opencode-bash", "apply_patch", json!({ "patchText": patch })),
        ("opencode-bash", "lsp", json!({ "filePath": ".env" })),
        ("opencode-bash", "bash", json!({ "command": "cat a", "workdir": "my keys" })),
    ];
    let places = [("/toolName", "/toolArgs"), ("/tool_name", "/tool_input"), ("/input/tool", "/output/args")];
    for (name, tool, input) in cases {
        let mut sent = payload(&scratch, name);
        let (named, given) = places.into_iter().find(|(named, _)| sent.pointer(named).is_some()).unwrap();
        *sent.pointer_mut(named).unwrap() = json!(tool);
        *sent.pointer_mut(given).unwrap() = input;
        assert_eq!(verdict(&scratch, name, &sent), "deny", "{sent}");
        assert_ne!(verdict(&under(&json!({ "*": "allow" })), name, &sent), "deny", "{sent}");
    }
}

#[test]
fn a_qwen_payload_that_names_no_event_is_a_call() {
    let scratch = under(&json!({ "bash": "deny" }));
    let call = json!({ "tool_name": "run_shell_command", "tool_input": { "command": "ls" } });
    assert_eq!(verdict(&scratch, "qwen-call", &call), "deny");
}
