//! Carries out the book's steps for one ask, from its posting to its end.

use std::borrow::Cow;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt as _, StreamExt};
use futures_lite::FutureExt as _;

use crate::book::{Change, Input, Step, Terms, Watch};
use crate::case::Case;
use crate::judge::SessionJudge;
use crate::ports::{ApprovalRequester, AskRegister, Unanswered};
use crate::vocabulary::{Answer, Ask, Ruling};

/// Whose call an ask is about.
pub(crate) enum Origin<'a> {
    Own {
        register: Option<&'a dyn AskRegister>,
        deadline: Option<Duration>,
        /// The identity of the call as a step of another, which a person may have allowed whole.
        step: Option<String>,
    },
    Forwarded,
}

/// One ask, and all that can end it.
pub(crate) struct WaitingAsk<'a> {
    pub judge: &'a SessionJudge,
    pub requester: &'a dyn ApprovalRequester,
    pub ask: &'a Ask,
    /// Without one, this session's rules have no say.
    pub case: Option<Case>,
    pub origin: Origin<'a>,
}

impl<'a> WaitingAsk<'a> {
    /// Sees the ask to its end, and says too whether it was kept, so that a person can approve a retry.
    ///
    /// It gives `None` if `gone` ends before an answer has come.
    pub(crate) async fn run(mut self, gone: impl Future<Output = ()>) -> Option<(Ruling, bool)> {
        let booking = self.judge.book().post(&self.ask.id, self.terms());
        let booking = scopeguard::guard(booking, |booking| booking.leave());
        let mut gone = pin!(gone.fuse());
        let mut asking: BoxFuture<'a, Ruling> = Box::pin(std::future::pending());
        let mut watch = None;
        loop {
            let (step, woken) = booking.next_step();
            let input = match step {
                Step::SpendApproval => self.approval().map(|approval| self.signed(approval)),
                Step::Judge(change) => Some(self.review(change)),
                Step::Ask { person_only } => {
                    asking = self.ask_around(person_only);
                    None
                }
                Step::Wait { deadline } => {
                    let woken = woken.map(|()| None);
                    let gone = gone.as_mut().map(|()| Some(Input::PeerGone));
                    // An answer that has been given comes before all else, and needs no watch and no timer.
                    let answered = async { Some(self.signed(asking.as_mut().await)) };
                    answered.or(gone).or(woken).or(self.change(&mut watch)).or(self.expiry(deadline)).await
                }
                Step::Save(mut remember) => {
                    if matches!(self.origin, Origin::Forwarded) {
                        remember
                            .grants
                            .iter_mut()
                            .for_each(|grant| grant.answers = Some(self.ask.id.clone()));
                    }
                    let asking = self.case.as_ref().map(Case::decision);
                    let saved = self.judge.grants().remember(&self.ask.requester, &remember, asking).await;
                    Some(if saved { Input::Saved } else { Input::NotSaved })
                }
                Step::End { ruling, keep } => {
                    let is_kept = keep && self.keep(&ruling);
                    return Some((ruling, is_kept));
                }
                Step::Release => return None,
            };
            if let Some(input) = input {
                booking.tell(input);
            }
        }
    }

    fn terms(&self) -> Terms {
        let person_only = self.ask.person_only;
        match self.origin {
            Origin::Own { deadline, .. } => Terms { is_own: true, person_only, deadline },
            Origin::Forwarded => Terms { is_own: false, person_only, deadline: None },
        }
    }

    fn approval(&self) -> Option<Ruling> {
        let Origin::Own { register: Some(register), step, .. } = &self.origin else { return None };
        let as_step = |identity: &String| Ask { identity: identity.clone(), ..self.ask.clone() };
        if step.as_ref().is_some_and(|identity| register.take_approval(&as_step(identity))) {
            return Some(Ruling::allow());
        }
        let lifetime = register.approved_lifetime(self.ask);
        let answer = || lifetime.map_or(Answer::Once, |lifetime| self.ask.remember(lifetime, &[]));
        register.take_approval(self.ask).then(answer).map(Ruling::from)
    }

    fn signed(&self, mut answer: Ruling) -> Input {
        answer.sign(self.judge.reporter().session(), self.judge.person(), self.ask);
        Input::Answered(answer)
    }

    fn review(&mut self, change: Change) -> Input {
        match &mut self.case {
            Some(case) => case.review(self.judge, self.ask, change == Change::Policy),
            None => Input::StillOpen { person_only: false },
        }
    }

    /// What this session reserves for a person stays reserved, however far the ask is passed on.
    fn ask_around(&self, person_only: bool) -> BoxFuture<'a, Ruling> {
        let requester = self.requester;
        let mut ask = Cow::Borrowed(self.ask);
        if person_only && !ask.person_only {
            ask.to_mut().person_only = true;
            ask.to_mut().grants.clear();
        }
        Box::pin(async move { requester.request(&ask).await })
    }

    async fn change(&self, watch: &mut Option<Arc<Watch>>) -> Option<Input> {
        let book = self.judge.book();
        let Some(case) = &self.case else { return std::future::pending().await };
        let Some(watch) = watch else {
            let agent = &case.requester.agent;
            *watch = Some(book.watch(agent.clone(), || self.judge.changes(agent.clone())));
            return Some(Input::Doubted);
        };
        book.changed(watch.lock().await.next().await?);
        None
    }

    async fn expiry(&self, deadline: Option<Duration>) -> Option<Input> {
        let Some(deadline) = deadline else { return std::future::pending().await };
        self.judge.clock().sleep_until(deadline).await;
        Some(Input::Time(self.judge.clock().now()))
    }

    fn keep(&self, ruling: &Ruling) -> bool {
        let Origin::Own { register: Some(register), .. } = self.origin else { return false };
        let kept =
            register.keep(Unanswered { ask: self.ask, is_shown_by_host: *ruling == Ruling::ShownByHost });
        if let Err(error) = &kept {
            self.judge.reporter().warn(&format!("the ask cannot be approved later: {error}"));
        }
        kept.is_ok()
    }
}
