//! Asks within one session.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use sayso_authority::ports::{MockGrantStore, MockPrompter, MockReviewLog, PortError};
use sayso_authority::{Answer, Lifetime, MockAuthorizer, Resolution, Ruling};
use sayso_domain::{Action, ToolCall};

use crate::world::{Person, Plan, World, attended};

#[test]
fn one_call_makes_one_prompt_and_a_deny_makes_none() {
    let (mut world, mut prompter) = (World::default(), MockPrompter::new());
    prompter
        .expect_prompt()
        .times(1)
        .withf(|ask, _| ask.parts.len() == 3)
        .returning(|_, _| Ok(Answer::Deny(Some("not now".into()))));
    let rules = vec![("bash", "rm *", Action::Deny)];
    let session =
        world.session(Plan { id: "s", rules, prompter: Some(Arc::new(prompter)), ..Plan::default() });
    assert_eq!(world.settles(&session, "make; rm a"), Some(Resolution::PolicyDenied));
    let outcome = world.shell(&session, "make && cat /etc/hosts").now_or_never().unwrap();
    assert_eq!(outcome.reason(), "The user denied this call: not now");
}

#[test]
fn prompts_queue_and_a_grant_settles_those_it_covers() {
    let (mut world, person) = (World::default(), Arc::new(Person::default()));
    let session = world.session(attended("s", &person));
    let mut calls =
        ["git checkout a", "git checkout b", "make"].map(|command| world.shell(&session, command));
    assert_eq!(person.times_prompted(), 1);
    person.remember(Lifetime::Session);
    assert_eq!(
        calls.each_mut().map(|call| world.ended(call)),
        [Some(Resolution::ApprovedWithGrant), Some(Resolution::Granted), None]
    );
    assert_eq!((person.times_prompted(), person.showing().unwrap().subject.as_str()), (2, "make"));
    session.shutdown();
    assert_eq!(session.service().check(&ToolCall::shell("git checkout c")).action(), Action::Ask);
}

#[test]
fn a_prompt_ends_with_its_call_or_its_timeout() {
    let (mut world, person) = (World::default(), Arc::new(Person::default()));
    let mut plan = attended("s", &person);
    plan.preferences.prompt_timeout = Some(Duration::from_secs(30));
    let session = world.session(plan);
    drop(world.shell(&session, "make"));
    world.pool.run_until_stalled();
    assert_eq!((person.showing(), world.count("s Withdrawn")), (None, 1));
    let mut call = world.shell(&session, "make");
    world.pass(Duration::from_secs(30));
    assert_eq!((world.ended(&mut call), person.showing()), (Some(Resolution::TimedOut), None));
}

#[test]
fn links_run_in_order_and_never_answer_for_a_path_or_the_guard() {
    let mut world = World::default();
    let mut plan = Plan { id: "s", ..Plan::default() };
    plan.preferences.authorizer_chain = ["missing", "strict", "lax"].map(String::from).into();
    let session = world.session(plan);
    let link = |rule: fn(&str) -> Ruling| {
        let mut link = MockAuthorizer::new();
        link.expect_authorize().returning(move |ask| rule(&ask.subject));
        Arc::new(link)
    };
    let lax = session.service().register_link("lax", link(|_| Ruling::allow())).unwrap();
    session
        .service()
        .register_link(
            "strict",
            link(|subject| if subject == "deploy" { Ruling::deny("no") } else { Ruling::Defer }),
        )
        .unwrap();
    session.service().register_link("unnamed", link(|_| Ruling::deny("never asked"))).unwrap();
    assert!(session.service().register_link("lax", link(|_| Ruling::Defer)).is_err());

    let ends = ["make", "deploy", "cat /etc/hosts", "sayso trust"]
        .map(|command| world.settles(&session, command).unwrap());
    assert_eq!(
        ends,
        [Resolution::LinkAllowed, Resolution::LinkDenied, Resolution::Unavailable, Resolution::Unavailable]
    );
    assert_eq!(world.count("`missing`, which is not registered"), 4);
    lax.remove();
    assert_eq!(world.settles(&session, "make"), Some(Resolution::Unavailable));
}

#[test]
fn yolo_answers_all_but_denies_and_the_guard() {
    let mut world = World::default();
    let session =
        world.session(Plan { id: "s", rules: vec![("bash", "rm *", Action::Deny)], ..Plan::default() });
    session.set_yolo(Some(true));
    let ends =
        ["make", "rm a", "touch .sayso/config.json"].map(|command| world.settles(&session, command).unwrap());
    assert_eq!(ends, [Resolution::AutoApproved, Resolution::PolicyDenied, Resolution::Unavailable]);
}

#[test]
fn a_store_or_log_that_fails_warns_and_the_decision_stands() {
    let (mut world, person) = (World::default(), Arc::new(Person::default()));
    let (mut grants, mut log) = (MockGrantStore::new(), MockReviewLog::new());
    grants.expect_grants().returning(|_| Ok(Vec::new()));
    grants.expect_save().times(1).returning(|_, _| Err(PortError::new("disk full")));
    log.expect_record().returning(|_, _, _| Err(PortError::new("disk full")));
    let session = world.session(Plan {
        grants: Some(Arc::new(grants)),
        log: Some(Arc::new(log)),
        ..attended("s", &person)
    });
    let mut call = world.shell(&session, "make");
    person.remember(Lifetime::Always);
    assert_eq!(world.ended(&mut call), Some(Resolution::Approved));
    assert!(person.warnings.lock().unwrap()[0].contains("the grant was not saved: disk full"));
    assert!(world.count("the review log was not written") > 0);
}

#[test]
fn a_port_that_panics_blocks_the_call() {
    let (mut world, mut prompter) = (World::default(), MockPrompter::new());
    prompter.expect_prompt().returning(|_, _| panic!("a broken interface"));
    let session = world.session(Plan { id: "s", prompter: Some(Arc::new(prompter)), ..Plan::default() });
    assert_eq!(world.settles(&session, "make"), Some(Resolution::Error));
}
