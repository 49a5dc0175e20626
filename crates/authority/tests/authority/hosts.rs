//! Which calls are left to a host, and why.

use std::path::Path;

use futures::FutureExt;
use sayso_authority::{CallEnd, Gating, HostFlow, HostMode, Resolution, WhyLeft, WorkingFiles};
use sayso_domain::Action::{Allow, Ask, Deny};
use sayso_domain::{Rule, ToolCall};
use serde_json::json;

use crate::world::{Plan, World};

const ACCEPTS: HostMode = HostMode::AcceptsEdits { still_shows: |file| file == "shown", shown_programs: &[] };

fn plan() -> Plan {
    let more_rules = vec![
        Rule::new("bash", "allowed", Allow).deferring(),
        Rule::new("bash", "asking", Ask).deferring(),
        Rule::new("bash", "denied", Deny),
        Rule::new("bash", "make *", Ask).locked(),
        Rule::new("effect", "edit", Allow).deferring(),
        Rule::new("effect", "build", Allow),
        Rule::new("read", "*", Allow),
        Rule::new("external_directory", "*", Ask),
    ];
    Plan { id: "s", more_rules, host_shows_asks: true, ..Plan::default() }
}

#[test]
fn a_call_gets_an_outcome_or_silence_with_its_reason() {
    let shell = ToolCall::shell;
    let cases = [
        (HostMode::ShowsEdits, ToolCall::new("todo", json!({})), Err(WhyLeft::Bookkeeping)),
        (HostMode::ShowsEdits, shell("unknown"), Err(WhyLeft::NoRule)),
        (HostMode::ShowsEdits, shell("allowed"), Err(WhyLeft::Deferred)),
        (ACCEPTS, shell("allowed"), Err(WhyLeft::Deferred)),
        (HostMode::ShowsEdits, shell("asking; unknown"), Err(WhyLeft::Deferred)),
        (HostMode::ShowsEdits, shell("touch a"), Err(WhyLeft::Deferred)),
        (ACCEPTS, shell("touch a"), Ok(Resolution::PolicyAllowed)),
        (ACCEPTS, shell("touch shown"), Err(WhyLeft::Mode)),
        (HostMode::ShowsEdits, shell("cargo build"), Ok(Resolution::PolicyAllowed)),
        (HostMode::Plans, shell("cargo build"), Err(WhyLeft::Mode)),
        (HostMode::ShowsEdits, ToolCall::read("/host/notes/a"), Err(WhyLeft::WorkingFiles)),
        (HostMode::ShowsEdits, ToolCall::read("/host/keys"), Ok(Resolution::ShownByHost)),
        (HostMode::ShowsEdits, shell("asking; make a"), Ok(Resolution::ShownByHost)),
        (HostMode::Plans, shell("asking; denied"), Ok(Resolution::PolicyDenied)),
    ];
    let working_files = || vec![WorkingFiles::read(Path::new("/host"), &["notes"])];
    for (mode, call, expected) in cases {
        let session = World::default().session(plan());
        let flow = HostFlow { mode, bookkeeping: &["todo"], working_files: &working_files, step_of: None };
        let calls = [call];
        assert_eq!(session.check_in_host(&calls, &flow).is_some(), expected.is_ok(), "{calls:?}");
        let found = match session.gate_in_host(&calls, &flow).now_or_never().unwrap() {
            Gating::Outcome(outcome) => Ok(outcome.resolution()),
            Gating::Silence(silence) => Err(silence.reason),
        };
        assert_eq!(found, expected, "{calls:?}");
    }
}

#[test]
fn without_a_flow_a_deferring_rule_is_an_ordinary_one() {
    let mut world = World::default();
    let session = world.session(Plan { host_shows_asks: false, ..plan() });
    assert_eq!(world.settles(&session, "allowed"), Some(Resolution::PolicyAllowed));
    assert_eq!(world.settles(&session, "asking"), Some(Resolution::Unavailable));
}

#[test]
fn the_end_of_a_call_is_an_event() {
    let world = World::default();
    world.session(plan()).call_ended_blocking(&[ToolCall::shell("allowed")], CallEnd::Failed);
    assert_eq!(world.count("s Ended"), 1);
}
