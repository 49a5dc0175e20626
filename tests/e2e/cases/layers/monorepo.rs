//! One repository with nested policies and two worktrees, through every way in.

use std::path::Path;

use serde_json::json;

use super::{PROJECT, git, hook_verdict, served};
use crate::support::scratch::{Scratch, finish};

const GLOBAL: &str = r#"{"permission": {"*": "ask", "bash": {"cat *": "allow", "shred *": "deny"}}}"#;
const ROOT: &str = r#"{"permission": {
    "path": {"secrets/*": "deny", "packages/api/keys/*": "deny"},
    "bash": {"make *": "allow", "seq *": "deny", "nproc *": {"action": "deny", "locked": true}}
}}"#;
const PACKAGE: &str = r#"{"permission": {
    "path": {"private/*": "deny"},
    "bash": {"just *": "allow", "make deploy *": "deny", "nproc *": "allow"}
}}"#;

/// A command, and its verdicts at the root and in the package.
const VERDICTS: [(&str, &str, &str); 11] = [
    ("make test", "allow", "allow"),
    ("just test", "ask", "allow"),
    ("make deploy", "allow", "deny"),
    ("seq 3", "deny", "deny"),
    ("nproc", "deny", "deny"),
    ("shred a", "deny", "deny"),
    ("cat {TOP}/secrets/a", "deny", "deny"),
    ("cat secrets/a", "deny", "allow"),
    ("cat {TOP}/packages/api/keys/a", "deny", "deny"),
    ("cat private/a", "allow", "deny"),
    ("unknown-program", "ask", "ask"),
];

fn assert_agree(scratch: &Scratch, folder: &Path, command: &str, expected: &str) {
    let here = format!("`{command}` in {}", folder.display());
    let run =
        |subcommand| finish(scratch.sayso(&[subcommand, "--json", command]).current_dir(folder), "").json();
    assert_eq!(run("check")["decision"], expected, "check {here}");

    let resolution = match expected {
        "allow" => "policy_allow",
        "deny" => "policy_deny",
        _ => "confirmation_unavailable",
    };
    assert_eq!(run("gate")["resolution"], resolution, "gate {here}");
    assert_eq!(served(scratch, json!({ "cwd": folder }), command)["resolution"], resolution, "serve {here}");

    for host in ["claude", "codex", "gemini"] {
        let said = hook_verdict(scratch, host, folder, command);
        // Not every host has a word for an allow or an ask. Then an allow is silence, and an ask is refused.
        let stand_in = if expected == "allow" { "none" } else { "deny" };
        assert!(said == expected || (host != "claude" && said == stand_in), "{host} said {said} to {here}");
    }
}

#[test]
#[ignore = "needs git"]
fn every_way_in_agrees_from_the_root_and_from_a_package_in_each_worktree() {
    let scratch = Scratch::with_policy(GLOBAL);
    scratch.write(PROJECT, ROOT);
    scratch.write("home/project/packages/api/.sayso/config.json", PACKAGE);
    git(&scratch, &["init", "-q"]);
    git(&scratch, &["add", "."]);
    git(&scratch, &["commit", "-qm", "Start"]);
    git(&scratch, &["worktree", "add", "-q", "../beside"]);
    git(&scratch, &["worktree", "add", "-q", ".claude/worktrees/inside"]);
    assert_eq!(scratch.run(&["trust", "--cwd", "packages/api"]).code, 0);

    for top in ["home/project", "home/beside", "home/project/.claude/worktrees/inside"] {
        let top = scratch.root.join(top);
        for (command, at_root, in_package) in VERDICTS {
            let command = command.replace("{TOP}", top.to_str().unwrap());
            assert_agree(&scratch, &top, &command, at_root);
            assert_agree(&scratch, &top.join("packages/api"), &command, in_package);
        }
    }
}

#[test]
#[ignore = "needs git"]
fn a_projects_grant_holds_in_its_worktrees_and_nowhere_else() {
    let scratch = Scratch::with_policy(GLOBAL);
    git(&scratch, &["init", "-q"]);
    git(&scratch, &["commit", "-qm", "Start", "--allow-empty"]);
    git(&scratch, &["worktree", "add", "-q", "../beside"]);
    git(&scratch, &["clone", "-q", ".", "../clone"]);
    let asked = scratch.run(&["gate", "--json", "--cwd", "../beside", "make test"]).json();
    let ran =
        scratch.run(&["approve", asked["ask"].as_str().unwrap(), "--for=project", "--cwd", "../beside"]);
    assert_eq!(ran.code, 0, "{ran:?}");
    let verdicts =
        [".", "../beside", "../clone"].map(|cwd| scratch.verdicts(&["--cwd", cwd], &["make test"]));
    assert_eq!(verdicts, [["allow"], ["allow"], ["ask"]]);
}
