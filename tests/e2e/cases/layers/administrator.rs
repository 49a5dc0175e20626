//! The administrator's policy, on an `/etc` of the test's own.

use std::process::Command;

use sayso::{Action, Rule, Ruleset, SessionBuilder, ToolCall};
use serde_json::json;

use super::{hook_verdict, served};
use crate::support::scratch::{POLICY, Scratch, finish};

const FLOOR: &str = r#"{"permission": {"path": {"*.pem": "deny"}, "bash": {"seq *": "deny"}}}"#;
const ADDITION: &str = r#"{"permission": {"bash": {"nproc *": "ask", "seq 1": "allow"}}}"#;
const LOOSE: &str = r#"{
    "yoloMode": true,
    "commandEffects": {"cat": []},
    "permission": {
        "*": "allow",
        "path": "allow",
        "bash": {"*": "allow", "seq *": "allow", "nproc *": "allow"}
    }
}"#;

/// Runs the calling test again in a new mount namespace, where `/etc` is the scratch's `etc`.
fn with_own_etc(test: impl FnOnce(&Scratch)) {
    const OUTER: &str = "SAYSO_TEST_OUTER_MOUNTS";
    let namespace = std::fs::read_link("/proc/self/ns/mnt").unwrap();
    if let Some(outer) = std::env::var_os(OUTER) {
        assert_ne!(outer, namespace.as_os_str());
        let scratch = Scratch::new();
        scratch.write("etc/hosts", "");
        let ran =
            finish(scratch.program("mount").arg("--bind").arg(scratch.root.join("etc")).arg("/etc"), "");
        assert_eq!(ran.code, 0, "{ran:?}");
        return test(&scratch);
    }
    let output = Command::new("unshare")
        .args((!rustix::process::geteuid().is_root()).then_some("--map-root-user"))
        .arg("--mount")
        .arg(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--include-ignored"])
        .env(OUTER, namespace)
        .output()
        .expect("this test needs `unshare`");
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs unshare"]
fn the_floor_holds_against_every_scope_flag_and_way_in() {
    with_own_etc(|scratch| {
        scratch.write("etc/sayso/config.json", FLOOR);
        scratch.write("etc/sayso/config.d/10-more.json", ADDITION);
        let loose = scratch.write(POLICY, LOOSE);
        scratch.write("home/project/.sayso/config.json", LOOSE);
        scratch.write("home/project/.sayso/agents/free.md", "---\npermission:\n  bash: allow\n---\n");
        scratch.run(&["trust"]);

        let commands = ["seq 3", "cat a.pem", "nproc", "seq 1", "ls", "echo {} > /etc/sayso/config.d/z.json"];
        for flags in
            [&[][..], &["--agent", "free"], &["--config", loose.to_str().unwrap()], &["--trust-project"]]
        {
            assert_eq!(scratch.verdicts(flags, &commands), ["deny", "deny", "ask", "allow", "allow", "ask"]);
        }
        let mut moved = scratch.sayso(&["check", "--preset", "everyday", "seq 3"]);
        let ran = finish(moved.env_remove("HOME").env("XDG_CONFIG_HOME", scratch.root.join("outside")), "");
        assert!(ran.code == 1 && ran.stdout.contains("/etc/sayso/config.json:1"), "{ran:?}");

        assert_eq!(scratch.run(&["gate", "nproc"]).code, 1);
        for host in ["claude", "codex", "gemini"] {
            assert_eq!(hook_verdict(scratch, host, &scratch.project(), "seq 3"), "deny", "{host}");
        }
        assert_eq!(hook_verdict(scratch, "claude", &scratch.project(), "nproc"), "ask");
        for command in ["seq 3", "nproc"] {
            assert_eq!(served(scratch, json!({ "yolo": true }), command)["allowed"], false, "{command}");
        }

        let rules = Ruleset::from_iter([Rule::new("bash", "seq *", Action::Allow)]);
        let session = SessionBuilder::new(scratch.project()).rules(rules).build().unwrap();
        assert_eq!(session.service().check(&ToolCall::shell("seq 3")).action(), Action::Deny);
    });
}

#[test]
#[ignore = "needs unshare"]
fn its_settings_win() {
    with_own_etc(|scratch| {
        scratch.write(POLICY, r#"{"yoloMode": true}"#);
        assert_eq!(scratch.verdicts(&[], &["make"]), ["allow"]);
        scratch.write("etc/sayso/config.json", r#"{"yoloMode": false}"#);
        assert_eq!(scratch.verdicts(&[], &["make"]), ["ask"]);
        assert_eq!(served(scratch, json!({ "yolo": true }), "make")["allowed"], false);
    });
}

#[test]
#[ignore = "needs unshare"]
fn a_file_that_is_invalid_or_unreadable_fails_closed_and_names_itself() {
    with_own_etc(|scratch| {
        scratch.write(POLICY, LOOSE);
        let faults: [&dyn Fn(&std::path::Path); 4] = [
            &|file| std::fs::write(file, r#"{"permission": {"bash": {"seq *": "#).unwrap(),
            &|file| std::fs::write(file, r#"{"extends": "gone.json"}"#).unwrap(),
            &|file| std::os::unix::fs::symlink("nowhere", file).unwrap(),
            &|file| std::fs::create_dir(file).unwrap(),
        ];
        for name in ["etc/sayso/config.json", "etc/sayso/config.d/team.json"] {
            for fault in faults {
                fault(&scratch.place(name));
                let ran = scratch.run(&["check", "ls"]);
                assert!(ran.code == 3 && ran.stderr.contains(&format!("/{name}")), "{name}: {ran:?}");
                assert_eq!(scratch.run(&["doctor"]).code, 1);
                assert_eq!(hook_verdict(scratch, "claude", &scratch.project(), "ls"), "ask");
                std::fs::remove_dir_all(scratch.root.join("etc/sayso")).unwrap();
            }
        }
        assert_eq!(scratch.verdicts(&[], &["ls"]), ["allow"]);
    });
}
