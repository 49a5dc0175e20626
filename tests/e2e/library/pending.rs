//! An agent that prompts by itself.

use std::sync::{Arc, Mutex};

use futures::executor::block_on;
use sayso::Action::{Allow, Deny};
use sayso::{
    Answer, Decided, Event, Lifetime, LivePolicy, PendingAsk, Resolution, Rule, Session, SessionBuilder,
    ToolCall,
};

use super::{ROOT, verdict};

fn pending(session: &Session, command: &str) -> PendingAsk {
    match block_on(session.decide(&[ToolCall::shell(command).with_id("call-7")])) {
        Decided::Asks(pending) => pending,
        Decided::Settled(outcome) => panic!("{}", outcome.reason()),
    }
}

#[test]
fn a_later_answer_saves_its_grant_and_is_logged_under_the_agents_id() {
    let events = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&events);
    let builder = SessionBuilder::new(ROOT).observer(move |event| {
        heard.lock().unwrap().push(match event {
            Event::Waiting { call, .. } => ("waiting", call.id.clone()),
            Event::Decided { call, .. } => ("decided", call.id.clone()),
            Event::Withdrawn(ask) => ("withdrawn", ask.call_id.clone()),
            _ => return,
        });
    });
    let session = builder.build().unwrap();
    let (first, second) = (pending(&session, "git switch a"), pending(&session, "./other"));
    drop(second);
    let answer = first.ask().remember(Lifetime::Session, &[]);
    let outcome = std::thread::spawn(|| block_on(first.answer(answer))).join().unwrap();

    assert_eq!(outcome.resolution(), Resolution::ApprovedWithGrant);
    assert_eq!(verdict(&session, "git switch b"), Allow);
    let expected = ["waiting", "waiting", "withdrawn", "decided"].map(|it| (it, Some("call-7".to_owned())));
    assert_eq!(*events.lock().unwrap(), expected);
    let granted = block_on(session.decide(&[ToolCall::shell("git switch c")]));
    assert!(matches!(granted, Decided::Settled(outcome) if outcome.is_allowed()));
}

#[test]
fn a_later_yes_does_not_outlast_the_policy_or_the_session_and_a_no_stays_a_no() {
    let live = LivePolicy::default();
    let session = SessionBuilder::new(ROOT).layer(&live).build().unwrap();
    let [denied, refused, late] = ["./a", "./b", "./c"].map(|command| pending(&session, command));
    live.replace_rules(
        [Rule::new("bash", "./a", Deny), Rule::new("bash", "./b", Allow)].into_iter().collect(),
    );
    assert_eq!(block_on(denied.answer(Answer::Once)).resolution(), Resolution::PolicyDenied);
    assert_eq!(block_on(refused.answer(Answer::Deny(None))).resolution(), Resolution::Denied);
    session.shutdown();
    assert_eq!(block_on(late.answer(Answer::Once)).resolution(), Resolution::Unavailable);
}
