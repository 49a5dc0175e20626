//! A damaged file of ours loses nothing more, and hangs nothing.

use serde_json::json;

use crate::support::scratch::{POLICY, SAYSO, Scratch, finish};

const LOG: &str = "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl";
const RULES: &str = r#"{ "permission": { "bash": { "*": "ask", "rm *": "deny" } } }"#;

#[test]
fn a_torn_line_of_the_log_does_not_take_the_next_with_it() {
    let scratch = Scratch::with_policy(RULES);
    scratch.run(&["gate", "rm first"]);
    let log = scratch.read(LOG);
    scratch.write(LOG, &log[..log.len() - 20]);
    scratch.run(&["gate", "rm second"]);
    let entries = scratch.run(&["log", "--json"]).json_lines();
    assert_eq!(entries.iter().map(|entry| &entry["subject"]).collect::<Vec<_>>(), ["rm second"]);
}

#[test]
fn a_pipe_or_a_device_in_place_of_a_file_hangs_no_hook() {
    let state = |name: &str| format!("home/.local/state/sayso/{name}");
    let places = [
        LOG.to_owned(),
        POLICY.to_owned(),
        "home/project/.sayso/config.json".to_owned(),
        "home/project/.git".to_owned(),
        state("grants.json"),
        state("grants.lock"),
        state("trust.json"),
        state("permission-forwarding/serving/sayso-inbox.json"),
        state("permission-forwarding/sessions/sayso-inbox/servers/a"),
    ];
    let makers: [&[&str]; 2] = [&["mkfifo"], &["ln", "-s", "/dev/zero"]];
    for (place, maker) in places.iter().flat_map(|place| makers.map(|maker| (place, maker))) {
        let scratch = Scratch::new();
        assert_eq!(finish(scratch.program(maker[0]).args(&maker[1..]).arg(scratch.place(place)), "").code, 0);
        if place != POLICY {
            scratch.write(POLICY, RULES);
        }
        for event in ["PreToolUse", "SessionEnd"] {
            let payload = json!({
                "hook_event_name": event,
                "session_id": "s",
                "cwd": scratch.project(),
                "tool_name": "Bash",
                "tool_input": { "command": "make" },
            });
            let ran =
                finish(scratch.program("timeout").args(["30", SAYSO, "hook", "claude"]), payload.to_string());
            assert!(ran.code == 0 && !ran.stdout.contains(r#""allow""#), "{maker:?} {place}: {ran:?}");
        }
    }
}
