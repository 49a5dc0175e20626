//! A snapshot comes before each call that may write, and code runs unasked only if it has one.

use std::sync::Arc;

use futures::executor::block_on;
use sayso_authority::memory::{CountingIds, VirtualClock};
use sayso_authority::ports::{MockSnapshots, PortError};
use sayso_authority::*;
use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, Scope, ToolCall, Workspace};

fn session(snapshots: MockSnapshots, host_shows_asks: bool) -> Session {
    let rules = [
        ("make *", Action::Allow),
        ("ls *", Action::Allow),
        ("touch *", Action::Allow),
        ("rm *", Action::Deny),
    ];
    let mut scope =
        Scope::new(Ruleset::from_iter(rules.map(|(pattern, action)| Rule::new("bash", pattern, action))));
    scope.settings.undo.enabled = Some(true);
    let policy = Arc::new(LoadedPolicy::new(Policy::compose(vec![scope], Workspace::new("/project"))));
    let clock = Arc::new(VirtualClock::default());
    let mut ports = Ports::new(Arc::new(policy), Arc::new(NoFiles), clock, Arc::new(CountingIds::default()));
    ports.snapshots = Some(Arc::new(snapshots));
    let mut description = Description::new("s");
    description.host_shows_asks = host_shows_asks;
    Session::assemble(description, ports)
}

fn confinable(command: &str) -> [ToolCall; 1] {
    let mut call = ToolCall::shell(command);
    call.confining = sayso_domain::Confining::Offered;
    [call]
}

fn full_store() -> MockSnapshots {
    let mut snapshots = MockSnapshots::new();
    snapshots.expect_begin().returning(|_, _, _| Err(PortError::new("the store is full")));
    snapshots
}

#[test]
fn only_a_call_that_may_run_and_write_has_a_snapshot() {
    let mut snapshots = MockSnapshots::new();
    snapshots
        .expect_begin()
        .withf(|_, _, intent| intent.text == "make clean")
        .once()
        .returning(|_, _, _| Ok(()));
    snapshots.expect_close().once().returning(|_, _| Ok(()));
    snapshots.expect_end().once().returning(|_, _| Ok(vec!["lost".to_owned()]));
    let session = session(snapshots, false);
    let allowed =
        ["make clean", "ls", "rm a"].map(|it| session.gate_blocking(&ToolCall::shell(it)).is_allowed());
    assert_eq!(allowed, [true, true, false]);
    assert_eq!(session.call_ended_blocking(&[ToolCall::shell("make clean")], CallEnd::Ran).unwrap(), "lost");
}

#[test]
fn without_a_snapshot_confined_code_goes_to_the_host_and_stays_confined() {
    for command in ["make clean", "sh reset.sh"] {
        let gating =
            block_on(session(full_store(), true).gate_in_host(&confinable(command), &HostFlow::default()));
        let Gating::Silence(silence) = gating else { panic!("{gating:?}") };
        assert!(silence.reason == WhyLeft::NoSnapshot && silence.decision.confinement().is_some());
    }
}

#[test]
fn without_a_snapshot_or_a_host_confined_code_needs_a_person() {
    let session = session(full_store(), false);
    let outcome = session.gate_blocking(&confinable("make clean")[0]);
    assert!(!outcome.is_allowed() && outcome.ask().unwrap().person_only);
    assert!(outcome.reason().contains("cannot be undone: the store is full"));

    assert!(session.gate_blocking(&confinable("touch a")[0]).is_allowed(), "its text shows all that it does");
    session.set_yolo(Some(true));
    assert!(session.gate_blocking(&confinable("make clean")[0]).is_allowed());
}
