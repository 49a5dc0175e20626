//! `sayso hook`, on the captured payloads and on what hosts get wrong.

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Ran, Scratch, finish, fixture};

fn payload(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(
        &fixture(&format!("payloads/{name}.json"))
            .replace("/home/user", scratch.root.join("home").to_str().unwrap()),
    )
    .unwrap()
}

fn with_input(scratch: &Scratch, name: &str, input: Value) -> Value {
    let mut payload = payload(scratch, name);
    payload["tool_input"] = input;
    payload
}

fn send(scratch: &Scratch, host: &str, payload: &Value) -> Ran {
    let mut command = scratch.sayso(&["hook", host]);
    command.env(format!("{}_PROJECT_DIR", host.to_uppercase()), scratch.project());
    let ran = finish(&mut command, payload.to_string());
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{payload}");
    ran
}

/// The reply's verdict, or `silent`.
fn verdict(scratch: &Scratch, host: &str, payload: &Value) -> String {
    let ran = send(scratch, host, payload);
    if ran.stdout.is_empty() {
        return "silent".to_owned();
    }
    let reply = ran.json();
    let places =
        ["/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/decision/behavior", "/decision"];
    places.iter().find_map(|place| reply.pointer(place)?.as_str()).unwrap().to_owned()
}

fn policy(permission: &Value) -> Scratch {
    Scratch::with_policy(&json!({ "permission": permission }).to_string())
}

/// Each captured tool call, with a surface and a pattern that must reach it.
const CALLS: &[(&str, &str, &str)] = &[
    ("claude-Agent", "task", "*"),
    ("claude-Bash", "bash", "touch m1"),
    ("claude-Edit", "edit", "a.txt"),
    ("claude-Glob", "find", "~/project"),
    ("claude-Grep", "grep", "~/project"),
    ("claude-Monitor", "bash", "touch *"),
    ("claude-NotebookEdit", "path_write", "n.ipynb"),
    ("claude-PermissionRequest-Bash", "bash", "touch *"),
    ("claude-Read", "read", "a.txt"),
    ("claude-Skill", "skill", "demo"),
    ("claude-WebFetch", "webfetch", "127.0.0.1"),
    ("claude-WebSearch", "websearch", "*"),
    ("claude-Write", "write", "b.txt"),
    ("claude-mcp", "mcp", "my-demo:echo-text"),
    ("claude-subagent-Bash", "bash", "touch child1"),
    ("codex-Bash", "bash", "touch m1"),
    ("codex-Bash-heredoc", "path_write", "viashell.txt"),
    ("codex-Bash-heredoc-cd", "path_write", "sub/aftercd.txt"),
    ("codex-Bash-workdir", "path_write", "sub/in_workdir"),
    ("codex-PermissionRequest-Bash", "bash", "touch *"),
    ("codex-apply_patch", "write", "new.txt"),
    ("codex-apply_patch", "edit", "a.txt"),
    ("codex-apply_patch", "path_write", "moved.txt"),
    ("codex-apply_patch", "path_write", "old.txt"),
    ("codex-apply_patch-heredoc", "write", "viashell.txt"),
    ("codex-apply_patch-heredoc-cd", "write", "sub/aftercd.txt"),
    ("codex-codemode-Bash", "bash", "touch nested_ok"),
    ("codex-codemode-apply_patch", "write", "n.txt"),
    ("codex-codemode-collaborationspawn_agent", "task", "*"),
    ("codex-codemode-mcp", "mcp", "my-demo:echo-text"),
    ("codex-mcp", "mcp", "my-demo"),
    ("codex-spawn_agent", "spawn_agent", "*"),
    ("codex-subagent-Bash", "bash", "touch child1"),
    ("codex-view_image", "read", "none.png"),
    ("gemini-complete_task", "complete_task", "*"),
    ("gemini-glob", "find", "~/project"),
    ("gemini-google_web_search", "websearch", "*"),
    ("gemini-grep_search", "grep", "~/project"),
    ("gemini-invoke_agent", "task", "*"),
    ("gemini-list_directory", "ls", "~/project"),
    ("gemini-mcp", "mcp", "my-demo:echo-text"),
    ("gemini-read_file", "read", "a.txt"),
    ("gemini-replace", "edit", "a.txt"),
    ("gemini-run_shell_command", "path_write", "sub/m1"),
    ("gemini-subagent-run_shell_command", "bash", "touch child1"),
    ("gemini-web_fetch", "webfetch", "http://127.0.0.1:*/page"),
    ("gemini-write_file", "write", "b.txt"),
];
const SESSION_EVENTS: &[&str] = &[
    "claude-SessionStart",
    "claude-SubagentStart",
    "claude-SessionEnd",
    "codex-SessionStart",
    "codex-SubagentStart",
    "gemini-SessionStart",
];

fn host_of(name: &str) -> &str {
    name.split('-').next().unwrap()
}

#[test]
fn every_captured_payload_has_a_case() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/payloads")).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        assert!(
            name.starts_with("pi-")
                || crate::hooks::captured::has_case(&name)
                || SESSION_EVENTS.contains(&name.as_str())
                || CALLS.iter().any(|(known, ..)| *known == name),
            "{name}"
        );
    }
}

#[test]
fn each_captured_call_meets_its_rule_in_its_hosts_own_form() {
    for &(name, surface, pattern) in CALLS {
        let (host, is_request) = (host_of(name), name.contains("PermissionRequest"));
        let under = |permission: Value| {
            let scratch = policy(&permission);
            std::fs::create_dir_all(scratch.project().join(".git")).unwrap();
            verdict(&scratch, host, &payload(&scratch, name))
        };
        assert_eq!(under(json!({ "*": "allow", surface: { pattern: "deny" } })), "deny", "{name}");
        let asked = if is_request {
            "silent"
        } else if host == "codex" {
            "deny"
        } else {
            "ask"
        };
        assert_eq!(under(json!({ "*": "allow", surface: { pattern: "ask" } })), asked, "{name}");
        let allowed =
            if is_request || host == "codex" || name.contains("complete_task") { "silent" } else { "allow" };
        assert_eq!(under(json!({ "*": "allow" })), allowed, "{name}");
        assert_eq!(under(json!({})), "silent", "{name}");
    }
}

#[test]
fn session_events_are_silent_unless_the_policy_needs_attention() {
    let scratch = policy(&json!({ "bash": { "rm *": "deny" } }));
    for name in SESSION_EVENTS {
        assert_eq!(verdict(&scratch, host_of(name), &payload(&scratch, name)), "silent", "{name}");
    }
    scratch.write("home/project/.sayso/config.json", r#"{"permission":{"bash":"allow"}}"#);
    scratch.run(&["trust"]);
    assert!(
        send(&scratch, "claude", &payload(&scratch, "claude-SessionStart")).json()["systemMessage"]
            .as_str()
            .unwrap()
            .contains("cancels")
    );
}

#[test]
fn a_bad_payload_or_a_broken_policy_lets_nothing_through() {
    let scratch = Scratch::with_policy("{");
    for (host, name, expected) in [
        ("claude", "claude-Bash", "ask"),
        ("codex", "codex-Bash", "deny"),
        ("gemini", "gemini-read_file", "ask"),
    ] {
        for bad in ["", "{", "[]", "{}", r#"{"hook_event_name":"PreToolUse"}"#] {
            let ran = scratch.run_with_input(&["hook", host], bad);
            assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains("blocked"), "{ran:?}");
        }
        assert_eq!(verdict(&scratch, host, &payload(&scratch, name)), expected);
        assert_eq!(
            verdict(&scratch, host, &with_input(&scratch, name, json!({ "command": 1, "file_path": [] }))),
            "deny"
        );
    }
}

#[test]
fn leaving_the_sandbox_is_never_approved() {
    let scratch = policy(&json!({ "*": "allow" }));
    assert_eq!(
        verdict(
            &scratch,
            "claude",
            &with_input(
                &scratch,
                "claude-Bash",
                json!({ "command": "ls", "dangerouslyDisableSandbox": true })
            )
        ),
        "silent"
    );
}

#[test]
fn a_subagents_type_is_its_agent_name() {
    let scratch = policy(&json!({ "*": "allow" }));
    scratch.write("home/.config/sayso/agents/general-purpose.md", "---\npermission:\n  bash: deny\n---\n");
    assert_eq!(
        ["claude-Bash", "claude-subagent-Bash"].map(|name| verdict(
            &scratch,
            "claude",
            &payload(&scratch, name)
        )),
        ["allow", "deny"]
    );
}

#[test]
fn the_root_does_not_follow_the_working_folder() {
    let scratch = policy(&json!({ "*": "allow", "external_directory": "deny" }));
    send(&scratch, "codex", &payload(&scratch, "codex-SessionStart"));
    for host in ["claude", "codex"] {
        let mut moved = payload(&scratch, &format!("{host}-Bash"));
        moved["session_id"] = payload(&scratch, "codex-SessionStart")["session_id"].clone();
        moved["cwd"] = json!(scratch.root.join("outside"));
        assert_eq!(verdict(&scratch, host, &moved), "deny", "{host}");
    }
}

#[test]
fn paths_are_judged_as_the_host_will_rewrite_them() {
    let scratch = policy(&json!({
        "*": "allow",
        "path": { "secrets/*": "deny" },
        "webfetch": { "bad.test": "deny" },
        "external_directory": "deny",
    }));
    scratch.write("home/project/secrets/key", "");
    for (name, input) in [
        ("gemini-read_file", json!({ "file_path": "@secrets/key" })),
        ("gemini-read_file", json!({ "file_path": "@/secrets/key" })),
        ("gemini-read_file", json!({ "file_path": "%73ecrets%2Fkey" })),
        ("gemini-read_file", json!({ "file_path": "sec\u{0}rets/key" })),
        ("gemini-replace", json!({ "file_path": "key", "old_string": "a", "new_string": "b" })),
        ("gemini-run_shell_command", json!({ "command": "cat key", "dir_path": "secrets" })),
        ("gemini-web_fetch", json!({ "prompt": "Compare https://fine.test and (https://bad.test)." })),
        ("claude-Grep", json!({ "pattern": ".", "glob": "secrets/key" })),
        ("gemini-grep_search", json!({ "pattern": ".", "include_pattern": "secrets/*" })),
        ("codex-mcp", json!({ "file_path": "secrets/key" })),
        ("gemini-mcp", json!({ "paths": ["a", "secrets/key"] })),
        ("claude-Glob", json!({ "pattern": "../../outside/**/*.txt" })),
    ] {
        assert_eq!(
            verdict(&scratch, host_of(name), &with_input(&scratch, name, input.clone())),
            "deny",
            "{input}"
        );
    }
}

#[test]
fn an_ask_prints_the_command_that_grants_it() {
    let scratch = policy(&json!({ "bash": "ask" }));
    let call = payload(&scratch, "codex-Bash");
    let id = || {
        send(&scratch, "codex", &call)
            .stdout
            .split("sayso approve ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(scratch.run(&["approve", &id()]).code, 0);
    assert_eq!([(); 2].map(|()| verdict(&scratch, "codex", &call)), ["silent", "deny"]);

    assert_eq!(scratch.run(&["approve", &id(), "--for", "session"]).code, 0);
    assert_eq!([(); 2].map(|()| verdict(&scratch, "codex", &call)), ["silent", "silent"]);
    let mut other = call.clone();
    other["session_id"] = json!("other");
    assert_eq!(verdict(&scratch, "codex", &other), "deny");

    let mut end = payload(&scratch, "claude-SessionEnd");
    end["session_id"] = call["session_id"].clone();
    send(&scratch, "claude", &end);
    assert_eq!(verdict(&scratch, "codex", &call), "deny");
}

#[test]
fn the_guard_can_only_be_approved_once_and_for_the_same_content() {
    let scratch = Scratch::with_policy(r#"{"yoloMode":true}"#);
    let write = |content: &str| {
        with_input(
            &scratch,
            "claude-Write",
            json!({ "file_path": scratch.root.join(POLICY), "content": content }),
        )
    };
    assert_eq!(verdict(&scratch, "claude", &write("a")), "ask");
    assert_eq!(scratch.run(&["approve", "--for", "always"]).code, 2);
    assert_eq!(scratch.run(&["approve"]).code, 0);
    assert_eq!(
        ["b", "a", "a"].map(|content| verdict(&scratch, "claude", &write(content))),
        ["ask", "allow", "ask"]
    );
}

#[test]
fn only_an_inbox_for_all_comes_before_the_hosts_prompt() {
    let scratch = policy(&json!({ "bash": "ask" }));
    for (flags, expected) in [(&[][..], ["ask", "silent"]), (&["--all"], ["allow", "silent"])] {
        let inbox = crate::support::inbox::Inbox::start(&scratch, flags).answering(|_| "once");
        assert_eq!(
            ["claude", "codex"].map(|host| verdict(
                &scratch,
                host,
                &payload(&scratch, &format!("{host}-Bash"))
            )),
            expected
        );
        inbox.finish();
    }
}

#[test]
fn the_hook_guards_its_own_program() {
    let scratch = policy(&json!({ "*": "allow" }));
    let replace = json!({ "command": format!("cp /bin/true '{}'", crate::support::scratch::SAYSO) });
    assert_eq!(verdict(&scratch, "claude", &with_input(&scratch, "claude-Bash", replace)), "ask");
}

#[test]
fn one_approval_covers_both_hooks_of_a_patch_in_a_command() {
    for form in ["heredoc", "heredoc-cd"] {
        let scratch = policy(&json!({ "*": "allow", "write": "ask" }));
        let [command, patch] =
            ["Bash", "apply_patch"].map(|tool| payload(&scratch, &format!("codex-{tool}-{form}")));
        let mut other_file = patch.clone();
        other_file["tool_input"]["command"] =
            json!("*** Begin Patch\n*** Add File: other\n+x\n*** End Patch");
        let mut other_call = patch.clone();
        other_call["parent_tool_use_id"] = json!("other");

        assert_eq!(verdict(&scratch, "codex", &command), "deny");
        assert_eq!(scratch.run(&["approve"]).code, 0);
        let verdicts =
            [&command, &other_file, &other_call, &patch, &patch].map(|sent| verdict(&scratch, "codex", sent));
        assert_eq!(verdicts, ["silent", "deny", "deny", "silent", "deny"], "{form}");
    }
}

#[test]
fn reading_many_files_meets_the_rules_on_what_the_glob_matches() {
    let scratch = policy(&json!({ "*": "allow", "path": { "*.env": "deny", "*.pem": "deny" } }));
    for file in [".env", "sub/k.pem", "src/a.rs"] {
        scratch.write(&format!("home/project/{file}"), "");
    }
    let reads = |glob| {
        let mut payload = with_input(&scratch, "gemini-read_file", json!({ "include": [glob] }));
        payload["tool_name"] = json!("read_many_files");
        verdict(&scratch, "gemini", &payload)
    };
    assert_eq!([".en*", "sub/*", "{src,sub}/*", "src/*"].map(reads), ["deny", "deny", "deny", "allow"]);
}
