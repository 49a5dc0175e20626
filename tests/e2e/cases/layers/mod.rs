//! Policies in layers: `extends`, locks, stacked projects, worktrees, and what weakens a deny.

#[cfg(target_os = "linux")]
mod administrator;
mod dead_denies;
mod extends;
mod monorepo;
mod weakening;

use serde_json::{Value, json};

use crate::support::scratch::{Scratch, finish};

const PROJECT: &str = "home/project/.sayso/config.json";

/// Runs git in the project.
fn git(scratch: &Scratch, arguments: &[&str]) {
    let mut command = scratch.program("git");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
    let ran = finish(&mut command, "");
    assert_eq!(ran.code, 0, "{ran:?}");
}

/// What `hook` says to a shell command from a host that was started in `folder`. Silence is `none`.
fn hook_verdict(scratch: &Scratch, host: &str, folder: &std::path::Path, command: &str) -> String {
    let (event, tool) =
        if host == "gemini" { ("BeforeTool", "run_shell_command") } else { ("PreToolUse", "Bash") };
    let payload = json!({
        "hook_event_name": event,
        "session_id": "layers",
        "cwd": folder,
        "tool_name": tool,
        "tool_input": { "command": command },
    });
    let mut hook = scratch.sayso(&["hook", host]);
    hook.env(format!("{}_PROJECT_DIR", host.to_uppercase()), folder).current_dir(folder);
    let ran = finish(&mut hook, payload.to_string());
    assert_eq!(ran.code, 0, "{ran:?}");
    let reply = if ran.stdout.is_empty() { Value::Null } else { ran.json() };
    let said = reply["hookSpecificOutput"]["permissionDecision"].as_str().or(reply["decision"].as_str());
    said.unwrap_or("none").to_owned()
}

/// The result of `gate` in a session of `serve`, through which Pi asks.
fn served(scratch: &Scratch, mut start: Value, command: &str) -> Value {
    use std::io::{BufRead, BufReader, Write};

    let mut server = scratch.sayso(&["serve"]).spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut call = |method: &str, params: Value| {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        writeln!(requests, "{request}").unwrap();
        let mut parsed = replies.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let reply = parsed.find(|reply| reply["id"] == method).unwrap();
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    };
    start["session"] = json!("s");
    call("session/start", start);
    let result = call("gate", json!({ "session": "s", "tool": "bash", "input": { "command": command } }));
    drop(requests);
    server.wait().unwrap();
    result
}
