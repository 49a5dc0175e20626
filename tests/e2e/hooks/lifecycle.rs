//! `init`, `doctor`, `--uninstall` and the guard, for Copilot CLI, Qwen Code and OpenCode.

use serde_json::json;

use super::captured::under;
use crate::support::scratch::{Scratch, finish};

/// Each host, the file that holds sayso, and a piece of it that matters.
const INSTALLED: [(&str, &str, &str); 3] = [
    ("copilot", "home/.copilot/hooks/sayso.json", "timeoutSec"),
    ("qwen", "home/.qwen/settings.json", "timeout"),
    ("opencode", "home/.config/opencode/plugins/sayso.ts", "throw"),
];

#[track_caller]
fn assert_doctor_says(scratch: &Scratch, host: &str, code: i32, text: &str) {
    let ran = scratch.run(&["doctor", host]);
    assert!(ran.code == code && ran.stdout.contains(text), "{ran:?}");
}

#[test]
fn init_is_checked_mended_and_taken_back() {
    for (host, file, vital) in INSTALLED {
        let scratch = under(&json!({}));
        let init = |flags: &[&str]| scratch.run(&[&["init", host], flags].concat()).stdout;
        assert!(init(&["--dry-run"]).contains("Would add") && !scratch.root.join(file).exists());
        assert!(init(&[]).contains("Added") && init(&[]).contains("already"));
        assert_doctor_says(&scratch, host, 0, "is gated through");

        scratch.write(file, scratch.read(file).replace(vital, "void"));
        assert_doctor_says(&scratch, host, 1, &format!("run `sayso init {host}`"));
        init(&[]);
        assert_doctor_says(&scratch, host, 0, "is gated through");

        assert!(init(&["--uninstall"]).contains("Removed") && init(&["--uninstall"]).contains("is not in"));
        assert!(!std::fs::read_to_string(scratch.root.join(file)).unwrap_or_default().contains("sayso"));
    }
}

#[test]
fn a_variable_moves_the_hosts_folder() {
    for (host, variable, file) in [
        ("copilot", "COPILOT_HOME", "hooks/sayso.json"),
        ("qwen", "QWEN_HOME", "settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/sayso.ts"),
    ] {
        let scratch = Scratch::new();
        finish(scratch.sayso(&["init", host]).env(variable, scratch.root.join("outside")), "");
        assert!(scratch.root.join("outside").join(file).exists(), "{host}");
    }
}

#[test]
fn doctor_finds_a_project_that_switches_hooks_off() {
    for (host, file) in [("copilot", ".github/copilot/settings.json"), ("qwen", ".qwen/settings.json")] {
        let scratch = under(&json!({}));
        scratch.run(&["init", host]);
        scratch.write(&format!("home/project/{file}"), r#"{"disableAllHooks": true}"#);
        assert_doctor_says(&scratch, host, 1, "switches off every hook");
    }
}

#[test]
fn someone_elses_hook_in_copilots_file_is_never_lost() {
    let scratch = under(&json!({}));
    let theirs = r#"{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "lint"}]}}"#;
    scratch.write("home/.copilot/hooks/sayso.json", theirs);
    for arguments in [&["init", "copilot"][..], &["init", "copilot", "--uninstall"]] {
        assert!(scratch.run(arguments).stderr.contains("a hook that is not sayso's"));
        assert_eq!(scratch.read("home/.copilot/hooks/sayso.json"), theirs);
    }
}

#[test]
fn opencodes_other_interface_settings_stay() {
    let scratch = under(&json!({}));
    let file = "home/.config/opencode/tui.json";
    let theirs = "{\r\n  // Mine\r\n  \"plugin\": [\r\n    \"clock\"\r\n  ]\r\n}\r\n";
    scratch.write(file, theirs);
    scratch.run(&["init", "opencode"]);
    assert!(scratch.read(file).contains("./plugins/sayso/tui.ts"));
    scratch.run(&["init", "opencode", "--uninstall"]);
    assert_eq!(scratch.read(file), theirs);
    assert!(!scratch.root.join("home/.config/opencode/plugins/sayso").exists());

    scratch.run(&["init", "opencode"]);
    scratch.write(file, theirs);
    assert_doctor_says(&scratch, "opencode", 0, "does not list sayso's dialog");
}

#[test]
fn the_files_that_can_switch_sayso_off_are_guarded() {
    let scratch = under(&json!({ "*": "allow" }));
    let commands = [
        "rm ~/.copilot/hooks/sayso.json",
        "echo > ~/.copilot/settings.json",
        "echo > .github/copilot/settings.json",
        "echo > .github/hooks/other.json",
        "echo > ~/.qwen/settings.json",
        "echo > .qwen/settings.json",
        "rm ~/.config/opencode/plugins/sayso/gate.ts",
        "echo > .opencode/plugins/other.ts",
        "echo > opencode.json",
    ];
    assert_eq!(scratch.verdicts(&[], &commands), ["ask"; 9]);
    assert_eq!(scratch.verdicts(&[], &["echo > .github/CODEOWNERS"]), ["allow"]);
}
