//! The book as plain state, with no session, store or runtime.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso_domain::Grant;

use super::state::{Book, BookingId, Change, Input, Step, Terms};
use crate::vocabulary::{Decider, Lifetime, Remember, Ruling};

const OPEN: Input = Input::StillOpen { person_only: false };
const DEADLINE: Duration = Duration::from_secs(10);

fn own() -> Terms {
    Terms { is_own: true, person_only: false, deadline: Some(DEADLINE) }
}

fn remember() -> Remember {
    Remember::new(Lifetime::Project, vec![Grant::new("bash", "make *")])
}

fn lasting_yes() -> Ruling {
    Ruling::allow_by(Decider::Person, Some(remember()))
}

fn by_rule(allows: bool) -> Ruling {
    if allows { Ruling::allow_by(Decider::Policy, None) } else { Ruling::deny_by(Decider::Policy, None) }
}

fn end(ruling: Ruling) -> Step {
    Step::End { ruling, keep: false }
}

/// Posts an ask of the session's own, and takes it as far as waiting.
fn waiting(book: &mut Book, terms: Terms) -> BookingId {
    let person_only = terms.person_only;
    let id = book.post(terms);
    assert_eq!(book.next_step(id), Step::SpendApproval);
    assert_eq!(book.next_step(id), Step::Ask { person_only });
    assert_eq!(book.next_step(id), Step::Wait { deadline: Some(DEADLINE) });
    id
}

#[test]
fn each_order_of_events_leads_to_its_step() {
    let answered = Input::Answered;
    let locked = Input::StillOpen { person_only: true };
    let link = Ruling::allow_by(Decider::Link("bot".to_owned()), None);
    let no_person = Ruling::unavailable("only a person can allow it, and none answered");
    let wait = Step::Wait { deadline: Some(DEADLINE) };
    let cases = [
        (vec![answered(Ruling::allow())], Step::Judge(Change::Policy)),
        (vec![answered(Ruling::allow()), OPEN], end(Ruling::allow())),
        (vec![answered(Ruling::deny("no"))], end(Ruling::deny("no"))),
        (vec![answered(lasting_yes()), OPEN], Step::Save(remember())),
        (vec![answered(lasting_yes()), OPEN, Input::Saved], end(lasting_yes())),
        (vec![answered(lasting_yes()), OPEN, Input::NotSaved], end(Ruling::allow())),
        (vec![answered(lasting_yes()), Input::Settled(by_rule(false))], end(by_rule(false))),
        (vec![answered(lasting_yes()), locked.clone()], end(Ruling::allow())),
        (vec![answered(link), locked.clone()], Step::End { ruling: no_person, keep: true }),
        (vec![Input::Settled(by_rule(true))], end(by_rule(true))),
        (vec![locked, Input::Settled(by_rule(true))], wait.clone()),
        (vec![Input::Time(DEADLINE / 2)], wait),
        (vec![Input::Time(DEADLINE)], Step::End { ruling: Ruling::TimedOut, keep: true }),
        (vec![answered(Ruling::allow()), Input::Time(DEADLINE), Input::PeerGone, OPEN], end(Ruling::allow())),
        (vec![Input::PeerGone, answered(Ruling::allow())], Step::Release),
        (vec![Input::Doubted], Step::Judge(Change::Policy)),
    ];
    for (inputs, expected) in cases {
        let mut book = Book::default();
        let id = waiting(&mut book, own());
        inputs.iter().for_each(|input| book.handle(id, input.clone()));
        assert_eq!(book.next_step(id), expected, "{inputs:?}");
    }
}

#[test]
fn a_forwarded_ask_is_judged_first_and_is_neither_approved_nor_kept_here() {
    let mut book = Book::default();
    let id = book.post(Terms::default());
    assert_eq!(book.next_step(id), Step::Judge(Change::Grants));
    assert_eq!(book.next_step(id), Step::Ask { person_only: false });
    book.close();
    book.handle(id, Input::Answered(Ruling::TimedOut));
    assert_eq!(book.next_step(id), end(Ruling::TimedOut));
}

#[test]
fn the_next_in_line_meets_the_new_grants_before_it_is_shown() {
    let mut book = Book::default();
    let [first, second] = [(); 2].map(|()| waiting(&mut book, own()));
    [first, second].into_iter().for_each(|id| book.handle(id, Input::WantsPrompt));
    assert!(book.has_turn(first) && !book.has_turn(second));

    for input in [Input::Answered(lasting_yes()), OPEN, Input::Saved] {
        book.handle(first, input);
    }
    book.remove(first);
    assert!(book.take_woken().contains(&second) && !book.has_turn(second));
    assert_eq!(book.next_step(second), Step::Judge(Change::Grants));
    book.handle(second, OPEN);
    assert!(book.has_turn(second));
}

fn input() -> impl Strategy<Value = Input> {
    prop::sample::select(vec![
        OPEN,
        Input::Settled(by_rule(true)),
        Input::Settled(by_rule(false)),
        Input::Answered(lasting_yes()),
        Input::Answered(by_rule(true)),
        Input::Answered(Ruling::deny("no")),
        Input::Doubted,
        Input::Time(DEADLINE),
        Input::PeerGone,
        Input::WantsPrompt,
        Input::PromptClosed,
    ])
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_ask_for_a_person_saves_nothing_is_allowed_by_nobody_else_and_ends_once(
        inputs in prop::collection::vec(input(), 0..12),
    ) {
        let mut book = Book::default();
        let id = waiting(&mut book, Terms { person_only: true, ..own() });
        let mut ended = None;
        for input in inputs {
            book.handle(id, input);
            let step = book.next_step(id);
            prop_assert!(!matches!(step, Step::Save(_)));
            prop_assert!(ended.as_ref().is_none_or(|ended| *ended == step));
            if let Step::End { ruling, .. } = &step {
                prop_assert!(!ruling.allows() || ruling.decider() == Some(&Decider::Person));
                ended = Some(step);
            }
        }
    }
}
