//! Asks between sessions.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use sayso_authority::ports::PortError;
use sayso_authority::transport::MockTransport;
use sayso_authority::{Answer, Lifetime, Resolution};
use sayso_domain::Action::{Allow, Ask, Deny};

use crate::world::{Person, Plan, World, attended, child_of};

#[test]
fn a_parents_rules_answer_with_no_prompt() {
    let (mut world, person) = (World::default(), Arc::new(Person::default()));
    let rules = vec![("bash", "*", Allow), ("bash", "deploy", Deny)];
    let _parent = world.serve(Plan { rules, ..attended("p", &person) });
    let child = world.session(Plan { rules: vec![("bash", "rm *", Deny)], ..child_of("p", "c") });
    let ends = ["make", "deploy", "rm a"].map(|command| world.settles(&child, command).unwrap());
    assert_eq!(ends, [Resolution::PolicyAllowed, Resolution::PolicyDenied, Resolution::PolicyDenied]);
    assert_eq!((world.count("Prompted"), world.count("c Forwarded")), (0, 2));
}

#[test]
fn a_parents_allow_never_settles_what_it_did_not_judge() {
    let rules = vec![("bash", "*", Allow), ("path", "*.key", Ask), ("bash", "git push *", Deny)];
    for command in ["cat a.key", "git $verb", "touch .sayso/config.json"] {
        let (mut world, person) = (World::default(), Arc::new(Person::default()));
        let _parent = world.serve(Plan { rules: vec![("*", "*", Allow)], ..attended("p", &person) });
        let child = world.session(Plan { rules: rules.clone(), ..child_of("p", "c") });
        let mut call = world.shell(&child, command);
        assert_eq!((world.ended(&mut call), person.times_prompted()), (None, 1), "{command}");
    }
}

#[test]
fn a_forwarded_grant_goes_to_the_subagent_or_the_whole_session() {
    for (lifetime, sibling_ends) in
        [(Lifetime::Session, None), (Lifetime::WholeSession, Some(Resolution::Granted))]
    {
        let (mut world, person) = (World::default(), Arc::new(Person::default()));
        let _servers = [world.serve(attended("root", &person)), world.serve(child_of("root", "middle"))];
        let [child, sibling] = ["a", "b"].map(|id| world.session(child_of("middle", id)));
        let mut call = world.shell(&child, "make");
        assert_eq!(person.showing().unwrap().requester.session, "a");
        person.remember(lifetime);
        assert!(world.ended(&mut call).unwrap().allows());
        assert_eq!(
            (world.settles(&child, "make"), world.settles(&sibling, "make")),
            (Some(Resolution::Granted), sibling_ends)
        );
    }
}

#[test]
fn a_dead_parent_is_followed_by_the_childs_own_prompt_within_two_seconds() {
    let (mut world, parents_person, childs_person) =
        (World::default(), Arc::new(Person::default()), Arc::new(Person::default()));
    let (_parent, serving) = world.serve(attended("p", &parents_person));
    let child = world.session(Plan { parent: Some("p"), ..attended("c", &childs_person) });
    let mut call = world.shell(&child, "make");
    assert_eq!((parents_person.times_prompted(), childs_person.times_prompted()), (1, 0));
    drop(serving);
    world.pass(Duration::from_secs(2));
    childs_person.answer(Answer::Once);
    assert_eq!(world.ended(&mut call), Some(Resolution::Approved));
}

#[test]
fn ten_minutes_without_an_answer_withdraw_the_prompt() {
    let (mut world, person) = (World::default(), Arc::new(Person::default()));
    let _parent = world.serve(attended("p", &person));
    let child = world.session(child_of("p", "c"));
    let mut call = world.shell(&child, "make");
    world.pass(Duration::from_secs(599));
    assert_eq!(world.ended(&mut call), None);
    world.pass(Duration::from_secs(1));
    assert_eq!(
        (world.ended(&mut call), person.showing(), world.mailbox.is_idle()),
        (Some(Resolution::TimedOut), None, true)
    );
}

#[test]
fn a_request_that_cannot_be_written_is_unavailable_with_its_cause() {
    let mut world = World::default();
    let mut transport = MockTransport::new();
    transport.expect_has_server().returning(|address| address == "p");
    transport.expect_send().times(1).returning(|_, _| Err(PortError::new("read-only file system")));
    let child = world.session(Plan { transport: Some(Arc::new(transport)), ..child_of("p", "c") });
    let outcome = world.shell(&child, "make").now_or_never().unwrap();
    assert!(
        outcome.resolution() == Resolution::Unavailable && outcome.reason().contains("read-only file system")
    );
}

#[test]
fn sessions_that_name_each_other_are_refused() {
    let mut world = World::default();
    let [(a, _serving_a), _b] = [world.serve(child_of("b", "a")), world.serve(child_of("a", "b"))];
    let outcome = world.shell(&a, "make").now_or_never().unwrap();
    assert!(outcome.resolution() == Resolution::Unavailable && outcome.reason().contains("cycle"));
}

#[test]
fn stopping_and_starting_loses_no_ask() {
    let (mut world, person) = (World::default(), Arc::new(Person::default()));
    let (parent, first_run) = world.serve(attended("p", &person));
    let child = world.session(child_of("p", "c"));
    let mut call = world.shell(&child, "make");
    parent.lifecycle_handler().suspend();
    let _second_run = world.spawn(parent.start().serving);
    assert_eq!(first_run.now_or_never(), Some(()));
    person.answer(Answer::Once);
    assert_eq!(world.ended(&mut call), Some(Resolution::Approved));
}

#[test]
fn a_second_start_is_idle_and_serving_can_start_again_after_a_stop() {
    let mut world = World::default();
    let plan = Plan { rules: vec![("bash", "*", Allow)], ..attended("p", &Arc::default()) };
    let (parent, serving) = world.serve(plan);
    let child = world.session(child_of("p", "c"));
    assert_eq!(futures::FutureExt::now_or_never(parent.start().serving), Some(()));
    assert_eq!(world.settles(&child, "make"), Some(Resolution::PolicyAllowed));

    parent.lifecycle_handler().suspend();
    let _again = world.spawn(parent.start().serving);
    assert_eq!(futures::FutureExt::now_or_never(serving), Some(()));
    assert_eq!(world.settles(&child, "make"), Some(Resolution::PolicyAllowed));
}
