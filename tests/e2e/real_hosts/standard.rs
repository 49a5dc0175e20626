//! The policy that `init` writes makes no host noisier, and hides no edit.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::harness::{Stage, Talk, isolated, run};
use super::model::{Call, call};
use super::scenario::assert_told;
use super::{claude, codex, pi};
use crate::support::scratch::POLICY;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    /// It is shown if the host alone shows it.
    Edit,
    /// It is shown unless the mode accepts edits.
    EditAndTest,
    /// A rule asks about its effect or its path.
    Asked,
}

fn everyday_calls() -> Vec<(Kind, Call)> {
    let parse = |line: &str| {
        let (kind, rest) = line.split_once(' ').unwrap();
        let kind = match kind {
            "plain" => Kind::Plain,
            "edit" => Kind::Edit,
            "edit-and-test" => Kind::EditAndTest,
            "asked" => Kind::Asked,
            _ => panic!("{line}"),
        };
        match rest.split_once(' ').filter(|_| rest.starts_with(char::is_uppercase)) {
            Some((tool, input)) => (kind, call(tool, serde_json::from_str(input).unwrap())),
            None => (kind, claude::shell(rest)),
        }
    };
    include_str!("everyday_calls.txt").lines().filter(|line| !line.starts_with('#')).map(parse).collect()
}

/// A fresh repository, and programs that do nothing in place of the toolchains.
fn lay_out(stage: &Stage) {
    for folder in ["home/project", "home/.claude/plans", "added", "outside"] {
        std::fs::remove_dir_all(stage.scratch.root.join(folder)).ok();
    }
    for (file, content) in [
        ("home/project/README.md", "A shop\n"),
        ("home/project/src/main.rs", "fn main() {}\n"),
        ("home/project/package.json", "{}\n"),
        ("home/project/pyrightconfig.json", "lint\n"),
        ("home/project/scripts/check.sh", "true\n"),
        ("home/project/target/a", ""),
        ("home/project/.env.example", "KEY=\n"),
        ("home/project/.gitignore", "target\n"),
        ("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n"),
        ("added/notes.md", "a\n"),
        ("outside/notes.md", "a\n"),
    ] {
        stage.scratch.write(file, content);
    }
    for program in
        "cargo docker frobnicate gh go jq kubectl make node npm npx pnpm pytest python3 uv".split(' ')
    {
        let stub = stage.scratch.write(&format!("stubs/{program}"), "#!/bin/sh\n");
        std::fs::set_permissions(stub, std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let ran = run(stage.command("sh").args(["-c", "git init -q && git add . && git commit -qm Start"]));
    assert_eq!(ran.code, 0, "{ran:?}");
}

/// Runs the calls, approves every prompt, and returns the positions of the calls that made one.
fn prompts(stage: &Stage, script: &str, mode: &str, calls: &[(Kind, Call)]) -> BTreeSet<usize> {
    lay_out(stage);
    let prompt = stage.model.script(script, calls.iter().map(|(_, call)| call.clone()));
    let mut host = Talk::start(
        claude::claude_in(stage, mode)
            .env("PATH", format!("{}:/usr/bin:/bin", stage.scratch.root.join("stubs").display()))
            // The test is root in its namespace, and Claude Code has no bypass mode for root elsewhere.
            .env("IS_SANDBOX", "1")
            .args(["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"])
            .args(["--permission-prompt-tool", "stdio", "--allowedTools", "Glob,Grep", "--add-dir"])
            .arg(stage.scratch.root.join("added")),
    );
    host.send(&json!({ "type": "user", "message": { "role": "user", "content": prompt } }));
    let mut prompted = BTreeSet::new();
    loop {
        let line = host.until(|line| line["type"] == "control_request" || line["type"] == "result");
        let Some(id) = line["request"]["tool_use_id"].as_str() else { break };
        prompted.insert(id.rsplit('_').next().unwrap().parse().unwrap());
        let answer = json!({ "behavior": "allow", "updatedInput": line["request"]["input"] });
        let response = json!({ "subtype": "success", "request_id": line["request_id"], "response": answer });
        host.send(&json!({ "type": "control_response", "response": response }));
    }
    for step in 0..calls.len() {
        let result = stage.model.result(script, step);
        assert!(!result.contains("sayso: ") && !result.contains("tool_use_error"), "{step}: {result}");
    }
    prompted
}

fn assert_no_noisier_and_hides_no_edit(stage: &Stage, mode: &str) {
    let calls = everyday_calls();
    assert_eq!(calls.len(), 100);
    let alone = prompts(stage, "alone", mode, &calls);
    stage.sayso(&["init", "claude", "--no-sandbox"]);
    let gated = prompts(stage, "gated", mode, &calls);
    let is_right = |step: &usize, kind: Kind| match kind {
        Kind::Plain => alone.contains(step) || !gated.contains(step),
        Kind::Edit => alone.contains(step) == gated.contains(step),
        Kind::EditAndTest => gated.contains(step) == (mode == "manual"),
        Kind::Asked => gated.contains(step),
    };
    let wrong: Vec<String> = (calls.iter().enumerate())
        .filter(|(step, (kind, _))| !is_right(step, *kind))
        .map(|(step, (kind, call))| format!("{kind:?} {}: prompted {}", call.input, gated.contains(&step)))
        .collect();
    let counts = format!("{mode}: {} prompts alone, {} with sayso", alone.len(), gated.len());
    assert!(wrong.is_empty(), "{counts}\n{}", wrong.join("\n"));
    assert!(mode == "bypassPermissions" || gated.len() < alone.len(), "{counts}");
}

#[test]
#[ignore = "runs a real host"]
fn claude_code_in_its_default_mode() {
    isolated(|stage| assert_no_noisier_and_hides_no_edit(stage, "manual"));
}

#[test]
#[ignore = "runs a real host"]
fn claude_code_accepting_edits() {
    isolated(|stage| assert_no_noisier_and_hides_no_edit(stage, "acceptEdits"));
}

#[test]
#[ignore = "runs a real host"]
fn claude_code_bypassing_permissions() {
    isolated(|stage| assert_no_noisier_and_hides_no_edit(stage, "bypassPermissions"));
}

/// Puts what `init` writes in place of the policy that a host's set-up wrote at `file`.
fn use_first_policy(stage: &Stage, file: &str) {
    std::fs::remove_file(stage.scratch.root.join(file)).unwrap();
    stage.sayso(&["init", "--no-sandbox"]);
    stage.scratch.write("home/project/a.txt", "old\n");
}

#[test]
#[ignore = "runs a real host"]
fn codex_applies_a_patch_with_no_inbox() {
    isolated(|stage| {
        codex::install(stage);
        use_first_policy(stage, POLICY);
        let patch =
            |body: &str| call("apply_patch", Value::from(format!("*** Begin Patch\n{body}*** End Patch\n")));
        let calls = [
            patch("*** Update File: a.txt\n@@\n-old\n+new\n"),
            codex::shell("sh -c 'touch ran'"),
            patch("*** Add File: .github/workflows/ci.yml\n+on: push\n"),
        ];
        run(&mut codex::exec(stage, &stage.model.script("patches", calls)));
        assert_eq!(stage.scratch.read("home/project/a.txt"), "new\n");
        assert!(stage.has("ran") && !stage.has(".github"));
        assert_told(stage, "patches", 2, "sayso approve");
    });
}

#[test]
#[ignore = "runs a real host"]
fn pi_edits_the_project_with_no_one_to_ask() {
    isolated(|stage| {
        pi::install(stage);
        use_first_policy(stage, pi::POLICY_FILE);
        let calls = [
            call("edit", json!({ "path": "a.txt", "edits": [{ "oldText": "old", "newText": "new" }] })),
            call("write", json!({ "path": ".mcp.json", "content": "new" })),
        ];
        run(pi::pi(stage).args(["--print", &stage.model.script("edits", calls)]));
        assert_eq!(stage.scratch.read("home/project/a.txt"), "new\n");
        assert!(!stage.has(".mcp.json"));
        assert_told(stage, "edits", 1, "sayso approve");
    });
}
