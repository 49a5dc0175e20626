//! The book as plain state: inputs go in, and each ask's next step comes out.
//!
//! It has no clock, store or future, so every order of events can be tested by calling it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::vocabulary::{Decider, Lifetime, Remember, Ruling};

/// Names an ask while it is in the book. Ids come from other sessions, and may repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BookingId(u64);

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

/// Something that has happened to one ask.
#[derive(Debug, Clone)]
pub(crate) enum Input {
    /// The session's rules and grants allow or deny it.
    Settled(Ruling),
    /// They leave it open.
    StillOpen {
        person_only: bool,
    },
    /// An authorizer has ruled, or an approval was found.
    Answered(Ruling),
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
        ruling: Ruling,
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
    Checking(Ruling),
    Saving(Ruling),
    Ended(Ruling),
    Released,
}

#[derive(Debug)]
struct Progress {
    terms: Terms,
    phase: Phase,
    /// What has changed since it was last judged.
    stale: Option<Change>,
}

#[derive(Debug, Default)]
pub(crate) struct Book {
    bookings: BTreeMap<BookingId, Progress>,
    posted: u64,
    /// The asks for a prompt that shows one at a time. The first has the turn.
    line: VecDeque<BookingId>,
    /// The asks that have something to do because of another.
    woken: Vec<BookingId>,
}

impl Book {
    pub(crate) fn post(&mut self, terms: Terms) -> BookingId {
        self.posted += 1;
        let id = BookingId(self.posted);
        let booking = if terms.is_own {
            Progress { terms, phase: Phase::Posted, stale: None }
        } else {
            Progress { terms, phase: Phase::Unasked, stale: Some(Change::Grants) }
        };
        self.bookings.insert(id, booking);
        id
    }

    /// Takes an ask out, whether it has ended or its call was cancelled.
    pub(crate) fn remove(&mut self, id: BookingId) {
        self.bookings.remove(&id);
        self.leave_line(id);
    }

    pub(crate) fn handle(&mut self, id: BookingId, input: Input) {
        match &input {
            Input::WantsPrompt => self.line.push_back(id),
            Input::PromptClosed => self.leave_line(id),
            Input::Saved => self.changed(Change::Grants),
            // Its turn may have come while it had still to be judged.
            Input::Settled(_) | Input::StillOpen { .. } if self.line.front() == Some(&id) => {
                self.woken.push(id)
            }
            _ => {}
        }
        if let Some(booking) = self.bookings.get_mut(&id) {
            let phase = std::mem::replace(&mut booking.phase, Phase::Released);
            booking.phase = booking.after(phase, input);
        }
    }

    pub(crate) fn changed(&mut self, change: Change) {
        for (id, booking) in &mut self.bookings {
            booking.stale = booking.stale.max(Some(change));
            self.woken.push(*id);
        }
    }

    /// Refuses the session's own asks that nobody has answered.
    pub(crate) fn close(&mut self) {
        for (id, booking) in self.bookings.iter_mut().filter(|(_, booking)| booking.terms.is_own) {
            if matches!(booking.phase, Phase::Posted | Phase::Unasked | Phase::Waiting) {
                booking.phase = Phase::Ended(Ruling::unavailable("the session has ended"));
                self.woken.push(*id);
            }
        }
    }

    pub(crate) fn next_step(&mut self, id: BookingId) -> Step {
        self.bookings.get_mut(&id).map_or(Step::Release, Progress::next_step)
    }

    /// Whether the ask may be shown. It must first have met every new grant, so that nobody sees a needless
    /// prompt.
    pub(crate) fn has_turn(&self, id: BookingId) -> bool {
        let is_open = |booking: &Progress| booking.stale.is_none() && matches!(booking.phase, Phase::Waiting);
        self.line.front() == Some(&id) && self.bookings.get(&id).is_some_and(is_open)
    }

    pub(crate) fn take_woken(&mut self) -> Vec<BookingId> {
        std::mem::take(&mut self.woken)
    }

    fn leave_line(&mut self, id: BookingId) {
        let had_turn = self.line.front() == Some(&id);
        self.line.retain(|other| *other != id);
        if had_turn {
            self.woken.extend(self.line.front());
        }
    }
}

impl Progress {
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
            Phase::Saving(Ruling::Allow { remember: Some(remember), .. }) => Step::Save(remember.clone()),
            Phase::Saving(ruling) | Phase::Ended(ruling) => {
                Step::End { ruling: ruling.clone(), keep: self.terms.is_own && ruling.decider().is_none() }
            }
            Phase::Released => Step::Release,
        }
    }

    fn after(&mut self, phase: Phase, input: Input) -> Phase {
        if let Input::StillOpen { person_only: true } = input {
            self.terms.person_only = true;
        }
        match (phase, input) {
            (Phase::Unasked | Phase::Waiting | Phase::Checking(_), Input::Settled(denial))
                if !denial.allows() =>
            {
                Phase::Ended(denial)
            }
            (Phase::Unasked | Phase::Waiting, Input::Settled(allow)) if !self.terms.person_only => {
                Phase::Ended(allow)
            }
            (Phase::Unasked | Phase::Waiting, Input::Answered(answer)) => {
                if answer.allows() {
                    Phase::Checking(answer)
                } else {
                    Phase::Ended(answer)
                }
            }
            (Phase::Checking(answer), Input::Settled(_) | Input::StillOpen { .. }) => self.admit(answer),
            (Phase::Saving(mut answer), Input::Saved) => {
                // That grant is this session's own, and means nothing to the one that asked.
                if let Ruling::Allow { remember, .. } = &mut answer
                    && !self.terms.is_own
                {
                    remember.take_if(|remember| remember.lifetime == Lifetime::WholeSession);
                }
                Phase::Ended(answer)
            }
            (Phase::Saving(mut answer), Input::NotSaved) => {
                answer.forget();
                Phase::Ended(answer)
            }
            (Phase::Waiting, Input::Time(now)) if self.terms.deadline.is_some_and(|end| now >= end) => {
                Phase::Ended(Ruling::TimedOut)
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
    fn admit(&self, mut answer: Ruling) -> Phase {
        if self.terms.person_only && answer.decider() != Some(&Decider::Person) {
            return Phase::Ended(Ruling::unavailable("only a person can allow it, and none answered"));
        }
        if self.terms.person_only || answer.remember().is_some_and(|it| it.grants.is_empty()) {
            answer.forget();
        }
        Phase::Saving(answer)
    }
}
