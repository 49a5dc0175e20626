//! Samples of the smaller stored formats, as version 1 wrote them.

use serde_json::json;

use crate::support::scratch::{Scratch, fixture};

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
