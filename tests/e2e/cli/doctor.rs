//! `doctor`.

use serde_json::Value;

use crate::cli::setup::{HOOKED, PI_POLICY, init, init_from};
use crate::support::scratch::{POLICY, Scratch};

/// The checks with this status, as `message; fix`.
fn found(scratch: &Scratch, status: &str) -> Vec<String> {
    let ran = scratch.run(&["doctor", "--json"]);
    let report = ran.json();
    let checks = report["checks"].as_array().unwrap();
    let has_problem = checks.iter().any(|check| check["status"] == "problem");
    assert_eq!((ran.code, &report["healthy"]), (i32::from(has_problem), &Value::Bool(!has_problem)));
    let line = |check: &Value| format!("{}; {}", check["message"], check["fix"]);
    checks.iter().filter(|check| check["status"] == status).map(line).collect()
}

#[track_caller]
pub(crate) fn assert_found(scratch: &Scratch, status: &str, text: &str) {
    let found = found(scratch, status);
    assert!(found.iter().any(|line| line.contains(text)), "no {status} with `{text}` in {found:#?}");
}

#[track_caller]
pub(crate) fn assert_healthy(scratch: &Scratch) {
    assert_eq!(found(scratch, "problem"), [""; 0]);
}

#[test]
fn a_fresh_set_up_is_healthy_but_for_the_trust_that_codex_wants() {
    let scratch = Scratch::new();
    assert_found(&scratch, "problem", "no policy");
    for host in ["pi", "claude", "gemini"] {
        init(&scratch, &[host]);
    }
    assert_healthy(&scratch);
    assert_found(&scratch, "note", "sayso inbox");
    assert!(init(&scratch, &["codex"]).contains("/hooks"));
    assert_found(&scratch, "problem", "is not trusted yet");
    let ran = scratch.run(&["doctor", "claude"]);
    let is_gated = |line: &str| line.starts_with("ok") && line.contains("Claude Code is gated");
    assert!(ran.code == 0 && ran.stdout.lines().any(is_gated), "{ran:?}");
}

#[test]
#[ignore = "needs git"]
fn tracked_secrets_are_named() {
    let scratch = Scratch::with_policy(r#"{"extends": ["preset:standard"]}"#);
    for name in [".env.test", ".env.example", ".env"] {
        scratch.write(&format!("home/project/{name}"), "K=1\n");
    }
    let tracking = scratch.program("sh").args(["-c", "git init -q && git add .env.*"]).status();
    assert!(tracking.unwrap().success());
    assert_found(&scratch, "warning", "from its history: .env.test\";");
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
        ("codex", "home/.codex/config.toml", "[features]\ncodex_hooks = false", "`features.codex_hooks`"),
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
        ("pi", "home/project/.sayso/config.jsonc", "{}", "config.jsonc is not read"),
        ("opencode", "home/.config/opencode/tui.json", "{", "tui.json: it is not JSON"),
        ("pi", POLICY, r#"{"permission": {"bash": "alow"}}"#, "config.json:1: unknown action"),
        ("pi", "home/.local/state/sayso", "", "sayso is not a folder"),
        ("pi", "home/.local/state", "", "state is not a folder"),
        ("pi", "home/.local/state/sayso/asks", "", "asks is not a folder"),
        (
            "pi",
            "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl/a",
            "",
            "regular file",
        ),
        ("pi", "home/.local/state/sayso/grants.json", "{", "grants.json"),
        ("pi", "home/.local/state/sayso/trust.json", "{", "trust.json"),
    ];
    for (host, file, content, text) in cases {
        let scratch = Scratch::new();
        init(&scratch, &[host]);
        scratch.write(file, content);
        assert_found(&scratch, "problem", text);
    }
}

#[test]
fn a_weakened_hook_is_a_problem_that_init_repairs() {
    let (host, file, _) = HOOKED[0];
    for (from, to) in
        [(": 600", ": 5"), (r#""*""#, r#""Bash""#), ("exit 2", "exit 0"), ("PreToolUse", "Stop")]
    {
        let scratch = Scratch::new();
        init(&scratch, &[host]);
        scratch.write(file, scratch.read(file).replace(from, to));
        assert_found(&scratch, "problem", "PreToolUse");
        init(&scratch, &[host]);
        assert_healthy(&scratch);
    }
}

#[test]
fn a_missing_program_is_a_problem() {
    for host in ["pi", "claude", "codex", "gemini"] {
        let scratch = Scratch::new();
        init_from(&scratch, "old tools/sayso", host);
        std::fs::remove_file(scratch.root.join("old tools/sayso")).unwrap();
        assert_found(&scratch, "problem", "old tools/sayso, which is missing");
    }
}

#[test]
fn a_stronger_file_can_switch_hooks_on_again_and_a_second_hook_is_a_warning() {
    let scratch = Scratch::new();
    scratch.write("home/project/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    scratch.write("home/project/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    init(&scratch, &["claude"]);
    init(&scratch, &["claude", "--project"]);
    assert_eq!(found(&scratch, "problem").len(), 1);
    assert_found(&scratch, "problem", "missing from PATH");
    assert_found(&scratch, "warning", "--project --uninstall");
}

#[test]
fn a_project_policy_is_untrusted_then_trusted_then_lapsed() {
    let scratch = Scratch::with_policy("{}");
    scratch.write("home/project/.sayso/config.json", "{}");
    assert_found(&scratch, "warning", "sayso trust");
    scratch.run(&["trust"]);
    assert_found(&scratch, "ok", "valid and trusted");
    scratch.write("home/project/.sayso/config.json", "{ }");
    assert_found(&scratch, "problem", "has changed since it was trusted");
}

#[test]
fn yolo_a_cancelled_deny_and_an_idle_setting_are_named_without_failing() {
    let scratch = Scratch::with_policy(r#"{"yoloMode": true, "permission": {"bash": "allow"}}"#);
    scratch.write(PI_POLICY, r#"{"debugLog": true, "permission": {"bash": {"rm *": "deny"}}}"#);
    init(&scratch, &["pi"]);
    assert_healthy(&scratch);
    assert_found(&scratch, "warning", "yoloMode");
    assert_found(&scratch, "warning", "rm *");
    assert_found(&scratch, "note", "`debugLog`");
}

#[test]
fn a_serving_inbox_is_seen() {
    for (flags, text) in [(&["--json"][..], "no host can show"), (&["--json", "--all"], "every ask")] {
        let scratch = Scratch::with_policy("{}");
        let mut inbox = scratch.sayso(&["inbox"]).args(flags).spawn().unwrap();
        // Each try starts a process, so the inbox has long enough to start.
        assert!((0..2000).any(|_| found(&scratch, "ok").iter().any(|line| line.contains(text))));
        assert!(inbox.wait().unwrap().success());
        assert_found(&scratch, "note", "not serving");
    }
}

#[test]
fn the_policy_that_a_hook_names_is_checked() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["init", "claude", "--config", "own.json"]).code, 2);
    init(&scratch, &["claude"]);
    let settings = "home/.claude/settings.json";
    scratch
        .write(settings, scratch.read(settings).replace(" hook claude", " hook claude --config ~/own.json"));
    assert_found(&scratch, "problem", "own.json:1: the file does not exist");
    scratch.write("home/own.json", r#"{"yoloMode": true}"#);
    assert_healthy(&scratch);
    assert_found(&scratch, "warning", "yolo: on");
}

#[test]
fn an_inbox_does_not_pass_for_pi() {
    let scratch = Scratch::new();
    init(&scratch, &["claude"]);
    assert_eq!(scratch.run(&["inbox", "--json", "--session", "p"]).code, 0);
    assert_healthy(&scratch);
}

#[test]
fn opencode_s_settings_may_have_trailing_commas() {
    const SETTINGS: &str = "home/.config/opencode/tui.json";
    let scratch = Scratch::new();
    scratch.write(SETTINGS, r#"{"theme": "dark",}"#);
    assert!(scratch.run(&["init", "opencode", "--dry-run"]).stdout.contains("tui.json"));
    init(&scratch, &["opencode"]);
    assert!(scratch.read(SETTINGS).contains("sayso/tui.ts"));
    assert_healthy(&scratch);
    init(&scratch, &["opencode", "--uninstall"]);
    let left = scratch.read(SETTINGS);
    assert!(left.contains("dark") && !left.contains("sayso"), "{left}");
}
