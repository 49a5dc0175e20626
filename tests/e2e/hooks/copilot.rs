//! Copilot CLI's own deny rules, its MCP names, and its running of a Claude Code hook.

use serde_json::json;

use super::captured::{payload, said, under, verdict};
use crate::support::scratch::finish;

const BORROWED: &str = "copilot-claude-format-Bash";

#[test]
fn a_claude_code_hook_asks_only_while_copilots_own_is_not_intact() {
    let scratch = under(&json!({ "bash": { "touch *": "ask", "rm *": "deny" } }));
    let said_of = |command: &str| {
        let mut sent = payload(&scratch, BORROWED);
        sent["tool_input"]["command"] = json!(command);
        verdict(&scratch, BORROWED, &sent)
    };
    for (flags, file) in [
        (&[][..], "home/.copilot/hooks/sayso.json"),
        (&["--project"], "home/project/.github/hooks/sayso.json"),
    ] {
        assert_eq!(said_of("touch a"), "ask");
        scratch.run(&[&["init", "copilot"], flags].concat());
        assert_eq!([said_of("touch a"), said_of("rm a")], ["silent", "deny"]);
        scratch.write(file, scratch.read(file).replace("preToolUse", "postToolUse"));
    }
}

#[test]
fn a_claude_code_hook_with_a_policy_of_its_own_still_asks() {
    let scratch = under(&json!({ "bash": "allow" }));
    scratch.run(&["init", "copilot"]);
    let own = scratch.write("outside/team.json", r#"{"permission": {"bash": "ask"}}"#);
    let mut hook = scratch.sayso(&["hook", "claude", "--config", own.to_str().unwrap()]);
    let ran = finish(hook.env("COPILOT_CLI", "1"), payload(&scratch, BORROWED).to_string());
    assert_eq!(said(&ran), "ask");
}

#[test]
fn claude_code_is_itself_when_it_runs_inside_copilot() {
    let scratch = under(&json!({ "read": "ask" }));
    scratch.run(&["init", "copilot"]);
    assert_eq!(verdict(&scratch, BORROWED, &payload(&scratch, "claude-Read")), "ask");
}

#[test]
#[cfg(target_os = "linux")]
fn an_ask_that_would_override_a_deny_flag_is_refused() {
    let scratch = under(&json!({ "*": "ask" }));
    let cases: [(&str, &[&str], &str); 10] = [
        ("copilot-bash", &["--deny-tool", "shell(touch)"], "deny"),
        ("copilot-bash", &["--deny-tool=shell(rm),shell(touch:*)"], "deny"),
        ("copilot-bash", &["--deny-tool", "write", "shell"], "deny"),
        ("copilot-bash", &["--deny-tool", "shell(git push)", "write"], "ask"),
        ("copilot-bash", &["--deny-tool", "shell(rm)", "--allow-tool", "shell"], "ask"),
        ("copilot-create", &["--deny-tool", "write"], "deny"),
        ("copilot-view", &["--deny-tool", "write"], "ask"),
        ("copilot-mcp", &["--deny-tool", "my-demo(echo-text)"], "deny"),
        ("copilot-web_fetch", &["--deny-url", "127.0.0.1"], "deny"),
        ("copilot-web_fetch", &["--deny-url", "example.com"], "ask"),
    ];
    for (name, flags, expected) in cases {
        let mut host = scratch.program("sh");
        host.args(["-c", r#""$0" hook copilot; true"#, crate::support::scratch::SAYSO]).args(flags);
        let ran = finish(&mut host, payload(&scratch, name).to_string());
        assert_eq!(said(&ran), expected, "{flags:?}");
    }
}

#[test]
fn an_mcp_tool_belongs_to_the_server_that_is_configured() {
    let scratch = under(&json!({ "mcp": { "*": "ask", "my-demo:*": "allow" } }));
    let sent = payload(&scratch, "copilot-mcp");
    assert_eq!(verdict(&scratch, "copilot-mcp", &sent), "ask");
    scratch.write("home/.copilot/mcp-config.json", r#"{"mcpServers": {"my-demo": {}}}"#);
    assert_eq!(verdict(&scratch, "copilot-mcp", &sent), "silent");
}
