//! How firmly a verdict holds. An edit can change that and leave the verdict as it is.

use std::cmp::Ordering;

use crate::model::decision::{Decision, Finding};
use crate::model::rule::{Action, Rule};

/// Whether `after` is looser or stricter than `before`.
pub(super) fn strictness(before: &Decision, after: &Decision) -> Ordering {
    after.action().cmp(&before.action()).then_with(|| {
        // A fallback that is set or unset concerns every call, and is told once by whoever compares.
        let is_fallback_alone = [before, after].into_iter().all(rests_on_fallback);
        if is_fallback_alone { Ordering::Equal } else { firmness(after).cmp(&firmness(before)) }
    })
}

/// Among equal verdicts, from the one that lets most through.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Firmness {
    PlainAllow,
    LeftToHost,
    PlainRefusal,
    Locked,
}

fn firmness(decision: &Decision) -> Firmness {
    if decision.is_locked() || decision.is_guarded() {
        Firmness::Locked
    } else if decision.defers() || decision.asks_by_default() {
        Firmness::LeftToHost
    } else if decision.action() == Action::Allow {
        Firmness::PlainAllow
    } else {
        Firmness::PlainRefusal
    }
}

fn rests_on_fallback(decision: &Decision) -> bool {
    let is_plain_fallback = |rule: &Rule| rule.is_fallback() && !rule.locked && !rule.defers;
    decision.deciding().map(Finding::rule).all(|rule| rule.is_some_and(is_plain_fallback))
}
