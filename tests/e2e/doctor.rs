//! `doctor`.

use serde_json::Value;

use crate::sandbox::{POLICY, Sandbox};
use crate::setup::{HOOKED, PI_POLICY, init, init_from};

/// The checks with this status, as `message; fix`.
fn found(sandbox: &Sandbox, status: &str) -> Vec<String> {
    let ran = sandbox.run(&["doctor", "--json"]);
    let report = ran.json();
    let checks = report["checks"].as_array().unwrap();
    let has_problem = checks.iter().any(|check| check["status"] == "problem");
    assert_eq!((ran.code, &report["healthy"]), (i32::from(has_problem), &Value::Bool(!has_problem)));
    let line = |check: &Value| format!("{}; {}", check["message"], check["fix"]);
    checks.iter().filter(|check| check["status"] == status).map(line).collect()
}

#[track_caller]
fn assert_found(sandbox: &Sandbox, status: &str, text: &str) {
    let found = found(sandbox, status);
    assert!(found.iter().any(|line| line.contains(text)), "no {status} with `{text}` in {found:#?}");
}

#[track_caller]
fn assert_healthy(sandbox: &Sandbox) {
    assert_eq!(found(sandbox, "problem"), [""; 0]);
}

#[test]
fn a_fresh_set_up_is_healthy_but_for_the_trust_that_codex_wants() {
    let sandbox = Sandbox::new();
    assert_found(&sandbox, "problem", "no policy");
    for host in ["pi", "claude", "gemini"] {
        init(&sandbox, &[host]);
    }
    assert_healthy(&sandbox);
    assert_found(&sandbox, "note", "sayso inbox");
    assert!(init(&sandbox, &["codex"]).contains("/hooks"));
    assert_found(&sandbox, "problem", "is not trusted yet");
    let ran = sandbox.run(&["doctor", "claude"]);
    assert!(ran.code == 0 && ran.stdout.contains("ok       claude  Claude Code is gated"), "{ran:?}");
}

#[test]
fn each_fault_is_named() {
    let cases = [
        ("claude", "home/project/.claude/settings.json", r#"{"disableAllHooks": true}"#, "`disableAllHooks`"),
        (
            "claude",
            "home/project/.claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
            "local.json switches off",
        ),
        ("claude", "home/.claude/settings.json", "{}", "sayso init claude"),
        ("claude", "home/.claude/settings.json", "{", "not JSON"),
        ("codex", "home/project/.codex/config.toml", "[features]\nhooks = false", "`features.hooks`"),
        ("codex", "home/.codex/config.toml", "\n[features", "on line 2"),
        (
            "gemini",
            "home/project/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "`hooksConfig.enabled`",
        ),
        (
            "gemini",
            "home/project/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["sayso"]}}"#,
            "`hooksConfig.disabled`",
        ),
        ("gemini", "home/.gemini/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#, "distrusts"),
        ("pi", "home/.pi/agent/extensions/sayso/index.ts", "", "another version"),
        ("pi", "home/.pi/agent/extensions/pi-permission-system/index.ts", "", "keep its config.json"),
        (
            "pi",
            "home/.pi/agent/settings.json",
            r#"{"extensions": ["-extensions/sayso/index.ts"]}"#,
            "switches off",
        ),
        (
            "pi",
            "home/project/.pi/settings.json",
            r#"{"packages": [{"source": "npm:pi-permission-system"}]}"#,
            "pi remove -l",
        ),
        ("pi", "home/.pi/agent/pi-permissions.jsonc", "{}", "is not read"),
        ("pi", "home/project/.pi/agent/pi-permissions.jsonc", "{}", ".sayso/config.json"),
        ("pi", POLICY, r#"{"permission": {"bash": "alow"}}"#, "config.json:1: unknown action"),
        ("pi", "home/.local/state/sayso/grants.json", "{", "grants.json"),
        ("pi", "home/.local/state/sayso/trust.json", "{", "trust.json"),
    ];
    for (host, file, content, text) in cases {
        let sandbox = Sandbox::new();
        init(&sandbox, &[host]);
        sandbox.write(file, content);
        assert_found(&sandbox, "problem", text);
    }
}

#[test]
fn a_weakened_hook_is_a_problem_that_init_repairs() {
    let (host, file, _) = HOOKED[0];
    for (from, to) in
        [(": 600", ": 5"), (r#""*""#, r#""Bash""#), ("exit 2", "exit 0"), ("PreToolUse", "Stop")]
    {
        let sandbox = Sandbox::new();
        init(&sandbox, &[host]);
        sandbox.write(file, sandbox.read(file).replace(from, to));
        assert_found(&sandbox, "problem", "PreToolUse");
        init(&sandbox, &[host]);
        assert_healthy(&sandbox);
    }
}

#[test]
fn a_missing_program_is_a_problem() {
    for host in ["pi", "claude", "codex", "gemini"] {
        let sandbox = Sandbox::new();
        init_from(&sandbox, "old tools/sayso", host);
        std::fs::remove_file(sandbox.root.join("old tools/sayso")).unwrap();
        assert_found(&sandbox, "problem", "old tools/sayso, which is missing");
    }
}

#[test]
fn a_stronger_file_can_switch_hooks_on_again_and_a_second_hook_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("home/project/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.write("home/project/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    init(&sandbox, &["claude"]);
    init(&sandbox, &["claude", "--project"]);
    assert_healthy(&sandbox);
    assert_found(&sandbox, "warning", "--project --uninstall");
}

#[test]
fn a_project_policy_is_untrusted_then_trusted_then_lapsed() {
    let sandbox = Sandbox::with_policy("{}");
    sandbox.write("home/project/.sayso/config.json", "{}");
    assert_found(&sandbox, "warning", "sayso trust");
    sandbox.run(&["trust"]);
    assert_found(&sandbox, "ok", "valid and trusted");
    sandbox.write("home/project/.sayso/config.json", "{ }");
    assert_found(&sandbox, "problem", "has changed since it was trusted");
}

#[test]
fn yolo_a_cancelled_deny_and_an_idle_setting_are_named_without_failing() {
    let sandbox = Sandbox::with_policy(r#"{"yoloMode": true, "permission": {"bash": "allow"}}"#);
    sandbox.write(PI_POLICY, r#"{"debugLog": true, "permission": {"bash": {"rm *": "deny"}}}"#);
    init(&sandbox, &["pi"]);
    assert_healthy(&sandbox);
    assert_found(&sandbox, "warning", "yoloMode");
    assert_found(&sandbox, "warning", "rm *");
    assert_found(&sandbox, "note", "`debugLog`");
}

#[test]
fn a_serving_inbox_is_seen() {
    for (flags, text) in [(&["--json"][..], "no host can show"), (&["--json", "--all"], "every ask")] {
        let sandbox = Sandbox::with_policy("{}");
        let mut inbox = sandbox.sayso(&["inbox"]).args(flags).spawn().unwrap();
        // Each try starts a process, so the inbox has long enough to start.
        assert!((0..2000).any(|_| found(&sandbox, "ok").iter().any(|line| line.contains(text))));
        assert!(inbox.wait().unwrap().success());
        assert_found(&sandbox, "note", "not serving");
    }
}

#[test]
fn the_policy_that_a_hook_names_is_checked() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["init", "claude", "--config", "own.json"]).code, 2);
    init(&sandbox, &["claude"]);
    let settings = "home/.claude/settings.json";
    sandbox
        .write(settings, sandbox.read(settings).replace(" hook claude", " hook claude --config ~/own.json"));
    assert_found(&sandbox, "problem", "own.json:1: the file does not exist");
    sandbox.write("home/own.json", r#"{"yoloMode": true}"#);
    assert_healthy(&sandbox);
    assert_found(&sandbox, "warning", "yolo: on");
}

#[test]
fn an_inbox_does_not_pass_for_pi() {
    let sandbox = Sandbox::new();
    init(&sandbox, &["claude"]);
    assert_eq!(sandbox.run(&["inbox", "--json", "--session", "p"]).code, 0);
    assert_healthy(&sandbox);
}
