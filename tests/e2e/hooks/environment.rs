//! A hook finds the user's policy whatever its environment, or blocks.

use serde_json::{Value, json};

use crate::cli::doctor::{assert_found, assert_healthy};
use crate::cli::setup::{HOOKED, init, read_json};
use crate::support::scratch::{POLICY, Ran, SAYSO, Scratch, finish};

const DENIES: &str = r#"{"permission": {"bash": {"*": "ask", "touch *": "deny"}}}"#;
const ALLOWS: &str = r#"{"yoloMode": true, "permission": {"*": "allow"}}"#;
/// What ends each command that `init` writes.
const GUARD: &str = "|| { echo 'Blocked: the sayso hook failed. Run sayso doctor.' >&2; exit 2; }";

fn stored_command(scratch: &Scratch, file: &str, event: &str) -> String {
    read_json(scratch, file)["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

fn payload(scratch: &Scratch, event: &str, command: &str) -> Value {
    json!({
        "session_id": "one", "cwd": scratch.project(), "hook_event_name": event,
        "tool_name": if event == "BeforeTool" { "run_shell_command" } else { "Bash" },
        "tool_input": { "command": command },
    })
}

/// Runs a hook's command with one variable set to a folder under the root, or else removed.
fn run_with(scratch: &Scratch, hook: &str, payload: &Value, (name, folder): (&str, Option<&str>)) -> Ran {
    let mut shell = scratch.program("sh");
    match folder {
        Some(folder) => shell.env(name, scratch.root.join(folder)),
        None => shell.env_remove(name),
    };
    finish(shell.args(["-c", hook]), payload.to_string())
}

/// A machine whose project brings a policy of its own for each variable to point at.
fn tempting() -> Scratch {
    let scratch = Scratch::with_policy(DENIES);
    for file in
        ["sayso/config.json", ".config/sayso/config.json", "extensions/pi-permission-system/config.json"]
    {
        scratch.write(&format!("home/project/own/{file}"), ALLOWS);
    }
    scratch
}

const MISLEADING: [(&str, Option<&str>); 6] = [
    ("HOME", None),
    ("HOME", Some("nowhere")),
    ("XDG_CONFIG_HOME", Some("nowhere")),
    ("XDG_CONFIG_HOME", Some("home/project/own")),
    ("XDG_STATE_HOME", Some("home/project/own")),
    ("PI_CODING_AGENT_DIR", Some("home/project/own")),
];

#[test]
fn the_users_hook_finds_the_same_policy_whatever_its_environment() {
    for (host, file, event) in HOOKED {
        let scratch = tempting();
        init(&scratch, &[host]);
        let hook = stored_command(&scratch, file, event);
        for variable in MISLEADING.into_iter().chain([("HOME", Some("home/project/own"))]) {
            for (command, reason) in [("touch a", "Denied by policy"), ("make", "Needs approval")] {
                let ran = run_with(&scratch, &hook, &payload(&scratch, event, command), variable);
                assert!(ran.code == 0 && ran.stdout.contains(reason), "{variable:?}: {ran:?}");
            }
        }
    }
}

#[test]
fn a_hook_that_sets_no_variables_blocks_when_they_mislead() {
    let scratch = tempting();
    let hook = format!("'{SAYSO}' hook codex");
    for variable in MISLEADING {
        let ran = run_with(&scratch, &hook, &payload(&scratch, "PreToolUse", "ls"), variable);
        let names_it = ran.stderr.contains(variable.0) || ran.stderr.contains("home folder");
        assert!(ran.code == 2 && names_it, "{variable:?}: {ran:?}");
    }
}

#[test]
fn a_users_own_choice_of_folders_is_followed_and_kept() {
    let scratch = Scratch::new();
    let (host, file, event) = HOOKED[0];
    scratch.write("home/project/dotfiles/sayso/config.json", DENIES);
    let moved = ("XDG_CONFIG_HOME", Some("home/project/dotfiles"));
    let call = payload(&scratch, event, "touch a");
    assert!(run_with(&scratch, &format!("'{SAYSO}' hook {host}"), &call, moved).stdout.contains("Denied"));

    assert_eq!(run_with(&scratch, &format!("'{SAYSO}' init {host}"), &Value::Null, moved).code, 0);
    let hook = stored_command(&scratch, file, event);
    assert!(run_with(&scratch, &hook, &call, ("XDG_CONFIG_HOME", None)).stdout.contains("Denied"));
    assert_found(&scratch, "problem", "in other folders than this shell");
}

#[test]
fn a_hook_with_a_policy_of_its_own_needs_no_home() {
    let scratch = Scratch::new();
    let hook = format!("'{SAYSO}' hook claude --config '{}'", scratch.write("own.json", DENIES).display());
    let ran = run_with(&scratch, &hook, &payload(&scratch, "PreToolUse", "touch a"), ("HOME", None));
    assert!(ran.stdout.contains("Denied by policy"), "{ran:?}");
}

#[test]
fn a_session_with_no_policy_says_so_at_its_start() {
    for (host, ..) in HOOKED {
        let scratch = Scratch::new();
        let start =
            json!({ "hook_event_name": "SessionStart", "session_id": "one", "cwd": scratch.project() });
        let said = || scratch.run_with_input(&["hook", host], start.to_string()).stdout;
        assert!(said().contains("there is no policy"), "{host}");
        scratch.write(POLICY, DENIES);
        assert_eq!(said(), "");
    }
}

#[test]
fn the_hooks_and_extension_of_the_first_release_stay_as_they_are() {
    let scratch = Scratch::with_policy(DENIES);
    let group = |timeout: u32| {
        let command = format!("'{SAYSO}' hook claude {GUARD}");
        json!([{ "matcher": "*", "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }])
    };
    let mut hooks = json!({ "PreToolUse": group(600), "SessionStart": group(30), "SessionEnd": group(30) });
    hooks["PreToolUse"][0]["hooks"][0]["onFailure"] = json!("block");
    scratch.write(HOOKED[0].1, json!({ "hooks": hooks }).to_string());
    assert!(init(&scratch, &["claude"]).contains("already"));

    assert_healthy(&scratch);
    assert_found(&scratch, "note", "environment, which a project can change");
}

#[test]
fn a_projects_hook_names_nothing_of_this_machine_and_blocks_where_sayso_is_missing() {
    let scratch = Scratch::with_policy(DENIES);
    std::os::unix::fs::symlink(SAYSO, scratch.place("bin/sayso")).unwrap();
    for (host, file, event) in HOOKED {
        init(&scratch, &[host, "--project"]);
        let file = file.replace("home/", "home/project/");
        let hook = stored_command(&scratch, &file, event);
        assert_eq!(hook, format!("'sayso' hook {host} {GUARD}"));
        let call = payload(&scratch, event, "touch a");
        let run = |folder: &str| {
            let mut shell = scratch.program("/bin/sh");
            finish(shell.args(["-c", &hook]).env("PATH", scratch.root.join(folder)), call.to_string())
        };
        assert!(run("bin").stdout.contains("Denied by policy"));
        assert_eq!(run("outside").code, 2);
    }
    init(&scratch, &["pi", "--project"]);
    assert!(scratch.read("home/project/.pi/extensions/sayso/binary.ts").contains("= \"sayso\";"));
}
