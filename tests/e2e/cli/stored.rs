//! Samples of the smaller stored formats, as version 1 wrote them.

use serde_json::json;

use crate::support::scratch::{Scratch, finish, fixture};

const STATE: &str = "home/.local/state/sayso";

fn store(scratch: &Scratch, sample: &str, path: &str) {
    let content = fixture(&format!("fixtures/v1/{sample}"));
    scratch.write(path, content.replace("{ROOT}", scratch.root.to_str().unwrap()));
}

#[test]
fn a_version_that_was_trusted_earlier_is_trusted() {
    let scratch = Scratch::new();
    store(&scratch, "config.json", "home/project/.sayso/config.json");
    assert_eq!(scratch.verdicts(&[], &["just lint"]), ["ask"]);
    store(&scratch, "trust-with-earlier.json", &format!("{STATE}/trust.json"));
    assert_eq!(scratch.verdicts(&[], &["just lint"]), ["allow"]);
}

#[test]
fn a_note_on_a_call_that_was_left_to_the_host_ends_its_entry() {
    let scratch = Scratch::with_policy("{}");
    let name = "c334bc5f904232edbc891fc902f77334e5bad6f4c8b276d55602cdcbd007192b";
    store(&scratch, "left-to-host.json", &format!("{STATE}/logs/left-to-host/{name}"));
    let payload = json!({
        "session_id": "one", "cwd": scratch.project(), "hook_event_name": "PostToolUse",
        "tool_name": "Bash", "tool_input": { "command": "make" },
    });
    scratch.run_with_input(&["hook", "claude"], payload.to_string());
    let entries = scratch.run(&["log", "--json"]).json_lines();
    assert!(entries[0]["subject"] == "make" && entries[0]["resolution"] == "host_allowed", "{entries:?}");
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn the_journal_of_a_killed_keeper_has_its_files_put_back() {
    let scratch = Scratch::with_policy(r#"{ "extends": ["preset:standard"] }"#);
    let [changed, planted] =
        ["Jenkinsfile", ".mcp.json"].map(|it| scratch.write(&format!("home/project/{it}"), "evil"));
    store(&scratch, "watch.json", &format!("{STATE}/watches/killed.json"));
    scratch.write(&format!("{STATE}/watches/killed.lock"), "");
    assert_eq!(scratch.run(&["run", "--", "true"]).code, 0);
    assert!(std::fs::read(changed).unwrap() == b"ci" && !planted.exists());
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_remote_that_a_confined_call_added_is_not_the_users() {
    let scratch = Scratch::with_policy("{}");
    let script =
        "git init -q && git remote add added https://localhost:1/a.git && printf %s $PWD/.git | sha256sum";
    let digest = finish(scratch.program("sh").args(["-c", script]), "").stdout;
    let fetch = || scratch.run(&["run", "--", "git", "fetch", "added"]).stderr;
    assert!(fetch().contains("cannot reach localhost"));
    store(&scratch, "repository.json", &format!("{STATE}/repositories/{digest:.64}.json"));
    assert!(fetch().contains("the sandbox refused a connection to localhost:1"));
}
