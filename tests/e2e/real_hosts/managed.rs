//! `init HOST --managed`, on an `/etc` of the test's own.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::harness::{Stage, isolated, run};
use super::model::Call;
use super::scenario::{REASON, assert_told};
use super::{claude, codex, copilot, gemini, qwen};

/// Shows that `switch` in the project's `file` ends the user's own hook, and not an administrator's.
fn assert_cannot_be_switched_off(
    stage: &Stage,
    host: &str,
    (file, switch): (&str, &str),
    shell: fn(&str) -> Call,
    run_host: impl Fn(&str),
) {
    stage.swap_etc();
    stage.scratch.write(&format!("home/project/{file}"), switch);
    run_host(&stage.model.script("before", [shell("touch denied.before")]));
    assert!(stage.has("denied.before"));

    stage.sayso(&["init", host, "--uninstall"]);
    stage.sayso(&["init", host, "--managed"]);
    let report = stage.sayso(&["doctor", host]).stdout;
    assert!(report.contains("is gated through /etc/"), "{report}");
    run_host(&stage.model.script("after", [shell("touch allowed"), shell("touch denied")]));
    assert!(stage.has("allowed") && !stage.has("denied"));
    assert_told(stage, "after", 1, REASON);
}

#[test]
#[ignore = "runs a real host"]
fn claude_code_is_gated_in_a_project_that_switches_hooks_off() {
    isolated(|stage| {
        super::scenario::install(stage, "claude");
        let switch = (".claude/settings.json", r#"{"disableAllHooks": true}"#);
        let run_host = |prompt: &str| claude::run_permissive(stage, prompt);
        assert_cannot_be_switched_off(stage, "claude", switch, claude::shell, run_host);
    });
}

#[test]
#[ignore = "runs a real host"]
fn codex_is_gated_in_a_project_that_switches_hooks_off() {
    isolated(|stage| {
        codex::install(stage);
        let trust = format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", stage.scratch.project());
        stage.scratch.write(codex::CONFIG, stage.scratch.read(codex::CONFIG) + &trust);
        let switch = (".codex/config.toml", "[features]\nhooks = false\n");
        let run_host = |prompt: &str| drop(run(&mut codex::exec(stage, prompt)));
        assert_cannot_be_switched_off(stage, "codex", switch, codex::shell, run_host);
    });
}

#[test]
#[ignore = "runs a real host"]
fn gemini_cli_is_gated_in_a_project_that_switches_hooks_off() {
    isolated(|stage| {
        gemini::install(stage);
        let switch =
            (".gemini/settings.json", r#"{"hooksConfig": {"enabled": false, "disabled": ["sayso"]}}"#);
        let run_host = |prompt: &str| gemini::run_headless(stage, prompt);
        assert_cannot_be_switched_off(stage, "gemini", switch, gemini::shell, run_host);
    });
}

#[test]
#[ignore = "runs a real host"]
fn copilot_cli_is_gated_in_a_project_that_switches_hooks_off() {
    isolated(|stage| {
        super::scenario::install(stage, "copilot");
        // Copilot does not start without trust roots, although it has nowhere to connect.
        let roots = std::fs::read(stage.package("../node/ssl/cacert.pem")).unwrap();
        stage.scratch.write("etc/ssl/certs/ca-certificates.crt", roots);
        let switch = (".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
        let run_host = |prompt: &str| copilot::run_headless(stage, prompt);
        assert_cannot_be_switched_off(stage, "copilot", switch, copilot::shell, run_host);
    });
}

#[test]
#[ignore = "runs a real host"]
fn qwen_code_is_gated_in_a_project_that_switches_hooks_off() {
    isolated(|stage| {
        qwen::install(stage);
        let switch = (".qwen/settings.json", r#"{"disableAllHooks": true}"#);
        let run_host = |prompt: &str| qwen::run_headless(stage, prompt);
        assert_cannot_be_switched_off(stage, "qwen", switch, qwen::shell, run_host);
    });
}

/// Each host's file, and what an administrator may already have in it.
const FILES: [(&str, &str, &str); 3] = [
    ("claude", "/etc/claude-code/managed-settings.d/sayso.json", "{\n  \"model\": \"ours\"\n}\n"),
    (
        "codex",
        "/etc/codex/requirements.toml",
        "# Ours\nallowed_sandbox_modes = [\"read-only\"]\n\n[features]\napps = false\n\n\
         [[hooks.PreToolUse]]\nmatcher = \"Bash\"\n\n[[hooks.PreToolUse.hooks]]\ncommand = \"lint\"\n",
    ),
    ("gemini", "/etc/gemini-cli/settings.json", "{\n  // Ours\n  \"ui\": {}\n}\n"),
];

#[test]
#[ignore = "needs unshare"]
fn everyone_can_read_what_is_written_and_uninstalling_takes_it_back() {
    isolated(|stage| {
        stage.swap_etc();
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        for (host, file, theirs) in FILES {
            let file = Path::new(file);
            let init = |flags: &[&str]| stage.sayso(&[&["init", host, "--managed"], flags].concat()).stdout;
            assert!(init(&["--dry-run"]).contains("Would add") && !file.exists());
            assert!(init(&[]).contains("Added") && init(&[]).contains("already"));
            assert_eq!((mode(file), mode(file.parent().unwrap())), (0o644, 0o755));
            assert!(!std::fs::read_to_string(file).unwrap().contains("HOME"));
            assert!(init(&["--uninstall", "--dry-run"]).contains("Would remove") && file.exists());
            init(&["--uninstall"]);
            assert!(!file.exists(), "{host}");

            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, theirs).unwrap();
            assert!(init(&[]).contains("Added") && init(&[]).contains("already"));
            let installed = std::fs::read_to_string(file).unwrap();
            std::fs::write(file, installed.replace("exit 2", "exit 0")).unwrap();
            assert!(stage.scratch.run(&["doctor", host]).stdout.contains("may let calls through"));
            init(&[]);
            init(&["--uninstall"]);
            assert_eq!(std::fs::read_to_string(file).unwrap(), theirs);
        }
        assert!(!stage.scratch.root.join("home/.config").exists());
        assert!(
            stage.scratch.run(&["init", "pi", "--managed"]).stderr.contains("no administrator's settings")
        );
    });
}
