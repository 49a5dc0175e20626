//! The book of waiting asks, as plain state: inputs go in, and each ask's next step comes out.
//!
//! It has no clock, store or future, so every order of events can be tested by calling it. [`Desk`] carries
//! out its steps.

mod attend;
mod desk;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub(crate) use attend::{Attendance, Ending, Origin};
pub(crate) use desk::Desk;

use crate::{Decider, Remember, Ruling, Settlement};

/// Names an ask while it is in the book. Ids come from other sessions, and may repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

/// What the book needs to know of an ask.
#[derive(Debug, Clone, Default)]
pub(crate) struct Terms {
    /// Whether this session made the call. Only then can it spend an approval, or keep the ask for one.
    pub is_own: bool,
    pub person_only: bool,
    pub deadline: Option<Duration>,
}

/// What may have changed. A change of policy calls for more work than one of grants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Grants,
    Policy,
}

/// What the session's rules and grants make of an ask.
#[derive(Debug, Clone)]
pub(crate) enum Verdict {
    Settled(Settlement),
    Open { person_only: bool },
}

/// Something that has happened to one ask.
#[derive(Debug, Clone)]
pub(crate) enum Input {
    Judged(Verdict),
    /// An authorizer has ruled, or an approval was found.
    Answered(Settlement),
    Saved,
    NotSaved,
    /// A change may have come before anyone watched for it.
    Doubted,
    Time(Duration),
    /// Its sender no longer waits, or this session no longer serves.
    PeerGone,
    WantsPrompt,
    /// Its prompt has closed with nothing to save.
    PromptClosed,
}

/// What is to be done next for one ask.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Step {
    SpendApproval,
    Judge(Change),
    Ask {
        person_only: bool,
    },
    Wait {
        deadline: Option<Duration>,
    },
    Save(Remember),
    End {
        settlement: Settlement,
        keep: bool,
    },
    /// Give it up unanswered.
    Release,
}

#[derive(Debug)]
enum Phase {
    Posted,
    Unasked,
    Waiting,
    /// An allow has come, and must meet the policy as it stands.
    Checking(Settlement),
    Saving(Settlement),
    Ended(Settlement),
    Released,
}

#[derive(Debug)]
struct Entry {
    terms: Terms,
    phase: Phase,
    /// What has changed since it was last judged.
    stale: Option<Change>,
}

#[derive(Debug, Default)]
pub(crate) struct Book {
    entries: BTreeMap<Ticket, Entry>,
    posted: u64,
    /// The asks for a prompt that shows one at a time. The first has the turn.
    line: VecDeque<Ticket>,
    /// The asks that have something to do because of another.
    woken: Vec<Ticket>,
}

impl Book {
    pub(crate) fn post(&mut self, terms: Terms) -> Ticket {
        self.posted += 1;
        let ticket = Ticket(self.posted);
        let entry = if terms.is_own {
            Entry { terms, phase: Phase::Posted, stale: None }
        } else {
            Entry { terms, phase: Phase::Unasked, stale: Some(Change::Grants) }
        };
        self.entries.insert(ticket, entry);
        ticket
    }

    /// Takes an ask out, whether it has ended or its call was cancelled.
    pub(crate) fn remove(&mut self, ticket: Ticket) {
        self.entries.remove(&ticket);
        self.leave_line(ticket);
    }

    pub(crate) fn handle(&mut self, ticket: Ticket, input: Input) {
        match &input {
            Input::WantsPrompt => self.line.push_back(ticket),
            Input::PromptClosed => self.leave_line(ticket),
            Input::Saved => self.changed(Change::Grants),
            // Its turn may have come while it had still to be judged.
            Input::Judged(_) if self.line.front() == Some(&ticket) => self.woken.push(ticket),
            _ => {}
        }
        if let Some(entry) = self.entries.get_mut(&ticket) {
            let phase = std::mem::replace(&mut entry.phase, Phase::Released);
            entry.phase = entry.after(phase, input);
        }
    }

    pub(crate) fn changed(&mut self, change: Change) {
        for (ticket, entry) in &mut self.entries {
            entry.stale = entry.stale.max(Some(change));
            self.woken.push(*ticket);
        }
    }

    /// Refuses the session's own asks that nobody has answered.
    pub(crate) fn close(&mut self) {
        for (ticket, entry) in self.entries.iter_mut().filter(|(_, entry)| entry.terms.is_own) {
            if matches!(entry.phase, Phase::Posted | Phase::Unasked | Phase::Waiting) {
                entry.phase = Phase::Ended(Settlement::unavailable("the session has ended"));
                self.woken.push(*ticket);
            }
        }
    }

    pub(crate) fn next_step(&mut self, ticket: Ticket) -> Step {
        self.entries.get_mut(&ticket).map_or(Step::Release, Entry::next_step)
    }

    /// Whether the ask may be shown. It must first have met every new grant, so that nobody sees a needless
    /// prompt.
    pub(crate) fn has_turn(&self, ticket: Ticket) -> bool {
        let is_open = |entry: &Entry| entry.stale.is_none() && matches!(entry.phase, Phase::Waiting);
        self.line.front() == Some(&ticket) && self.entries.get(&ticket).is_some_and(is_open)
    }

    pub(crate) fn take_woken(&mut self) -> Vec<Ticket> {
        std::mem::take(&mut self.woken)
    }

    fn leave_line(&mut self, ticket: Ticket) {
        let had_turn = self.line.front() == Some(&ticket);
        self.line.retain(|other| *other != ticket);
        if had_turn {
            self.woken.extend(self.line.front());
        }
    }
}

impl Entry {
    fn next_step(&mut self) -> Step {
        if matches!(self.phase, Phase::Unasked | Phase::Waiting)
            && let Some(change) = self.stale.take()
        {
            return Step::Judge(change);
        }
        match &self.phase {
            Phase::Posted => {
                self.phase = Phase::Unasked;
                Step::SpendApproval
            }
            Phase::Unasked => {
                self.phase = Phase::Waiting;
                Step::Ask { person_only: self.terms.person_only }
            }
            Phase::Waiting => Step::Wait { deadline: self.terms.deadline },
            Phase::Checking(_) => Step::Judge(Change::Policy),
            Phase::Saving(Settlement { ruling: Ruling::Allow { remember: Some(remember), .. }, .. }) => {
                Step::Save(remember.clone())
            }
            Phase::Saving(settlement) | Phase::Ended(settlement) => Step::End {
                settlement: settlement.clone(),
                keep: self.terms.is_own && settlement.ruling.decider().is_none(),
            },
            Phase::Released => Step::Release,
        }
    }

    fn after(&mut self, phase: Phase, input: Input) -> Phase {
        if let Input::Judged(Verdict::Open { person_only: true }) = input {
            self.terms.person_only = true;
        }
        match (phase, input) {
            (
                Phase::Unasked | Phase::Waiting | Phase::Checking(_),
                Input::Judged(Verdict::Settled(denial)),
            ) if !denial.ruling.allows() => Phase::Ended(denial),
            (Phase::Unasked | Phase::Waiting, Input::Judged(Verdict::Settled(allow)))
                if !self.terms.person_only =>
            {
                Phase::Ended(allow)
            }
            (Phase::Unasked | Phase::Waiting, Input::Answered(answer)) => {
                if answer.ruling.allows() {
                    Phase::Checking(answer)
                } else {
                    Phase::Ended(answer)
                }
            }
            (Phase::Checking(answer), Input::Judged(_)) => self.admit(answer),
            (Phase::Saving(mut answer), Input::Saved) => {
                // That grant is this session's own, and means nothing to the one that asked.
                if let Ruling::Allow { remember, .. } = &mut answer.ruling
                    && !self.terms.is_own
                {
                    remember.take_if(|remember| remember.lifetime == crate::Lifetime::WholeSession);
                }
                Phase::Ended(answer)
            }
            (Phase::Saving(mut answer), Input::NotSaved) => {
                answer.forget();
                Phase::Ended(answer)
            }
            (Phase::Waiting, Input::Time(now)) if self.terms.deadline.is_some_and(|end| now >= end) => {
                Phase::Ended(Ruling::TimedOut.into())
            }
            (Phase::Waiting, Input::PeerGone) => Phase::Released,
            (phase, Input::Doubted) => {
                self.stale = Some(Change::Policy);
                phase
            }
            (phase, _) => phase,
        }
    }

    /// Takes an allow that the policy does not refuse.
    fn admit(&self, mut answer: Settlement) -> Phase {
        if self.terms.person_only && answer.ruling.decider() != Some(&Decider::Person) {
            return Phase::Ended(Settlement::unavailable("only a person can allow it, and none answered"));
        }
        if self.terms.person_only || answer.ruling.remember().is_some_and(|it| it.grants.is_empty()) {
            answer.forget();
        }
        Phase::Saving(answer)
    }
}
