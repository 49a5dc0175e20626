//! `init HOST`.

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Ran, SAYSO, Scratch, finish};

/// Each host that takes a hook, with its settings file and the event that gates a call.
pub(crate) const HOOKED: [(&str, &str, &str); 3] = [
    ("claude", "home/.claude/settings.json", "PreToolUse"),
    ("codex", "home/.codex/hooks.json", "PreToolUse"),
    ("gemini", "home/.gemini/settings.json", "BeforeTool"),
];
pub(crate) const PI_POLICY: &str = "home/.pi/agent/extensions/pi-permission-system/config.json";

#[track_caller]
pub(crate) fn init(scratch: &Scratch, arguments: &[&str]) -> String {
    let ran = scratch.run(&[&["init"], arguments].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

pub(crate) fn read_json(scratch: &Scratch, file: &str) -> Value {
    serde_json::from_str(&scratch.read(file)).unwrap()
}

/// Runs `init` from a copy of the program at `path`.
pub(crate) fn init_from(scratch: &Scratch, path: &str, host: &str) {
    let binary = scratch.place(path);
    // If this process held the copy open, another test's fork could make it too busy to run.
    assert_eq!(finish(scratch.program("cp").arg(SAYSO).arg(&binary), "").code, 0);
    let ran = finish(scratch.program(binary).args(["init", host]), "");
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn group(command: &str) -> Value {
    json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": command }] })
}

fn run_hook(scratch: &Scratch, file: &str, event: &str) -> Ran {
    let command = read_json(scratch, file)["hooks"][event][0]["hooks"][0]["command"].clone();
    let tool = if event == "BeforeTool" { "run_shell_command" } else { "Bash" };
    let payload = json!({
        "session_id": "one", "cwd": scratch.project(), "hook_event_name": event,
        "tool_name": tool, "tool_input": { "command": "cat .env" },
    });
    finish(scratch.program("sh").args(["-c", command.as_str().unwrap()]), payload.to_string())
}

#[test]
fn the_hook_runs_from_an_awkward_path_and_blocks_once_the_program_is_gone() {
    let path = "it's $HOME/a `b` \"c\" hook claude/sayso-1";
    for (host, file, event) in HOOKED {
        let scratch = Scratch::new();
        init_from(&scratch, path, host);
        let ran = run_hook(&scratch, file, event);
        assert!(ran.code == 0 && ran.stdout.contains(r#""deny""#), "{ran:?}");
        assert!(!scratch.read(file).contains("$HOME"), "a host would expand it");

        std::fs::remove_file(scratch.root.join(path)).unwrap();
        let ran = run_hook(&scratch, file, event);
        assert!(ran.code == 2 && ran.stderr.contains("sayso doctor"), "{ran:?}");

        init(&scratch, &[host]);
        assert_eq!(read_json(&scratch, file)["hooks"][event].as_array().unwrap().len(), 1);
        assert_eq!(run_hook(&scratch, file, event).code, 0);
    }
}

#[test]
fn the_host_waits_ten_minutes_in_its_own_unit() {
    let scratch = Scratch::new();
    for ((host, file, event), timeout) in HOOKED.into_iter().zip([600, 600, 600_000]) {
        init(&scratch, &[host]);
        assert_eq!(read_json(&scratch, file)["hooks"][event][0]["hooks"][0]["timeout"], timeout);
    }
}

#[test]
fn a_second_run_changes_nothing_and_uninstalling_restores_every_byte() {
    for (host, file, event) in HOOKED {
        let other = group("lint");
        let plain = format!(
            "{{\n  \"z\": 1.50,\n  \"hooks\": {{\n    \"{event}\": [\n      {other}\n    ]\n  }},\
             \n  \"a\": \"\\u00e9\"\n}}\n"
        );
        let mut forms =
            vec![plain.replace('\n', "\r\n"), plain.replace("  ", "\t"), "{\n    \"a\": [1,2]\n}".to_owned()];
        forms.extend((host == "gemini").then(|| plain.replace("1.50,", "1.50, // why\n  /* and */")));
        forms.extend((host == "claude").then(|| format!("\u{feff}{plain}")));
        for original in forms.into_iter().chain([plain]) {
            let scratch = Scratch::new();
            scratch.write(file, &original);
            assert!(init(&scratch, &[host]).contains("Added sayso"));
            let installed = scratch.read(file);
            assert!(installed.contains(&format!("hook {host}")));
            assert!(init(&scratch, &[host]).contains("already"));
            assert_eq!(scratch.read(file), installed);
            init(&scratch, &[host, "--uninstall"]);
            assert_eq!(scratch.read(file), original);
            assert!(scratch.root.join(POLICY).exists());
        }
    }
}

#[test]
fn codex_hooks_keep_the_positions_that_they_are_trusted_by() {
    let (scratch, (host, file, event)) = (Scratch::new(), HOOKED[1]);
    scratch.write(file, json!({ "hooks": { event: [group("first")] } }).to_string());
    init(&scratch, &[host]);
    let mut settings = read_json(&scratch, file);
    settings["hooks"][event].as_array_mut().unwrap().push(group("third"));
    scratch.write(file, settings.to_string());
    init(&scratch, &[host, "--uninstall"]);
    let emptied = json!({ "matcher": "*", "hooks": [] });
    assert_eq!(
        read_json(&scratch, file),
        json!({ "hooks": { event: [group("first"), emptied, group("third")] } })
    );
}

#[test]
fn a_hook_written_by_hand_is_completed_and_keeps_its_flags() {
    let (scratch, (host, file, event)) = (Scratch::new(), HOOKED[0]);
    let groups = [group("sayso hook claude --config ~/p.json"), group("other hook claude")];
    scratch.write(file, json!({ "hooks": { event: groups } }).to_string());
    init(&scratch, &[host]);
    let groups = read_json(&scratch, file)["hooks"][event].clone();
    assert_eq!((&groups[0], &groups[1]["matcher"]), (&group("other hook claude"), &json!("*")));
    let command = groups[1]["hooks"][0]["command"].as_str().unwrap();
    assert!(command.contains("' hook claude --config ~/p.json || {"), "{command}");
}

#[test]
fn a_file_that_the_host_could_not_read_is_refused_and_nothing_is_written() {
    let cases: [(&[u8], &str); 10] = [
        (b"{\n\"a\": }", "line 2"),
        (b"{\"a\": 1,}", "railing comma"),
        (b"// note\n{}", "omment"),
        (b"{\"a\":\xc2\xa01}", "line 1"),
        (b"[]", "JSON object"),
        (b"{\"hooks\": []}", "`hooks` is not an object"),
        (b"{\"hooks\": {\"SessionStart\": {}}}", "`hooks.SessionStart` is not a list"),
        (b"{\"hooks\": {}, \"hooks\": {}}", "twice"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (&[b'['; 100_000], "not JSON"),
    ];
    for (content, cause) in cases {
        let scratch = Scratch::new();
        let file = scratch.write(HOOKED[0].1, content);
        let ran = scratch.run(&["init", "claude"]);
        assert!(
            ran.code == 2 && ran.stderr.contains(cause) && ran.stderr.contains("settings.json"),
            "{ran:?}"
        );
        assert_eq!(std::fs::read(file).unwrap(), content);
        assert!(!scratch.root.join(POLICY).exists());
    }
}

#[test]
fn an_empty_file_is_filled_and_a_mark_that_the_host_rejects_is_dropped() {
    for content in ["", " \n", "\u{feff}{}"] {
        let (scratch, (host, file, event)) = (Scratch::new(), HOOKED[1]);
        scratch.write(file, content);
        init(&scratch, &[host]);
        assert!(read_json(&scratch, file)["hooks"][event].is_array());
    }
}

#[test]
fn links_and_modes_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    let (real, link) = (scratch.write("dotfiles/claude.json", "{}"), scratch.place(HOOKED[0].1));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    symlink(SAYSO, scratch.place("bin/sayso")).unwrap();
    assert_eq!(finish(scratch.sayso(&["init", "claude"]).env("PATH", scratch.root.join("bin")), "").code, 0);
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(scratch.read("dotfiles/claude.json").contains("/bin/sayso' hook claude"));
}

#[test]
fn a_dry_run_and_a_needless_uninstall_write_nothing() {
    let scratch = Scratch::new();
    for host in ["pi", "claude", "codex", "gemini"] {
        assert!(init(&scratch, &[host, "--dry-run"]).contains("Would add sayso"));
        assert!(init(&scratch, &[host, "--uninstall"]).contains("is not in"));
    }
    assert_eq!(std::fs::read_dir(scratch.root.join("home")).unwrap().count(), 1);
    init(&scratch, &["claude"]);
    assert!(init(&scratch, &["claude", "--uninstall", "--dry-run"]).contains("Would remove"));
    assert!(scratch.read(HOOKED[0].1).contains("hook claude"));
}

#[test]
fn a_project_install_goes_to_the_project_root() {
    let scratch = Scratch::new();
    scratch.write("home/project/.git/HEAD", "");
    scratch.place("home/project/src/main.rs");
    let files = [
        ".pi/extensions/sayso/index.ts",
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
    ];
    for (host, file) in ["pi", "claude", "codex", "gemini"].into_iter().zip(files) {
        init(&scratch, &[host, "--project", "--cwd", "src"]);
        assert!(scratch.project().join(file).exists(), "{file}");
        assert!(!scratch.root.join(format!("home/.{host}")).exists());
    }
}

#[test]
fn pi_keeps_its_policy_and_is_told_to_drop_the_old_extension() {
    let scratch = Scratch::new();
    scratch.write(PI_POLICY, "{}");
    scratch.write("home/.pi/agent/settings.json", r#"{"packages": ["npm:@gotgenes/pi-permission-system"]}"#);
    assert!(init(&scratch, &["pi"]).contains("pi remove npm:@gotgenes/pi-permission-system"));
    assert!(scratch.read("home/.pi/agent/extensions/sayso/binary.ts").contains(SAYSO));
    assert!(!scratch.root.join(POLICY).exists());
    assert!(init(&scratch, &["pi"]).contains("already"));
    init(&scratch, &["pi", "--uninstall"]);
    assert!(!scratch.root.join("home/.pi/agent/extensions/sayso").exists());
    assert_eq!(scratch.read(PI_POLICY), "{}");
}
