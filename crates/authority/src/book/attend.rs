//! Carries out the book's steps for one ask, from its posting to its end.

use std::borrow::Cow;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt as _, StreamExt};
use futures_lite::FutureExt as _;

use super::desk::Watch;
use super::{Change, Input, Step, Terms, Verdict};
use crate::case::Case;
use crate::ports::AskRegister;
use crate::{Answer, ApprovalRequester, Ask, Ruling, SessionJudge, Settlement};

/// Whose call an ask is about.
pub(crate) enum Origin<'a> {
    Own { register: Option<&'a dyn AskRegister>, deadline: Option<Duration> },
    Forwarded,
}

/// How an ask left the book.
pub(crate) struct Ending {
    pub settlement: Settlement,
    /// Whether a person can still approve a retry.
    pub is_kept: bool,
}

/// One ask, and all that can end it.
pub(crate) struct Attendance<'a> {
    pub judge: &'a SessionJudge,
    pub requester: &'a dyn ApprovalRequester,
    pub ask: &'a Ask,
    /// Without one, this session's rules have no say.
    pub case: Option<Case>,
    pub origin: Origin<'a>,
}

impl<'a> Attendance<'a> {
    /// Sees the ask to its end. It gives `None` if `gone` ends before an answer has come.
    pub(crate) async fn run(mut self, gone: impl Future<Output = ()>) -> Option<Ending> {
        let place = self.judge.desk().post(&self.ask.id, self.terms());
        let place = scopeguard::guard(place, |place| place.leave());
        let mut gone = pin!(gone.fuse());
        let mut asking: BoxFuture<'a, Settlement> = Box::pin(std::future::pending());
        let mut watch = None;
        loop {
            let (step, woken) = place.next_step();
            let input = match step {
                Step::SpendApproval => self.approval().map(|approval| self.signed(approval)),
                Step::Judge(change) => Some(Input::Judged(self.review(change))),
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
                Step::Save(remember) => {
                    let asking = self.case.as_ref().map(Case::decision);
                    let saved = self.judge.grants().remember(&self.ask.requester, &remember, asking).await;
                    Some(if saved { Input::Saved } else { Input::NotSaved })
                }
                Step::End { settlement, keep } => {
                    let is_kept = keep && self.keep(&settlement.ruling);
                    return Some(Ending { settlement, is_kept });
                }
                Step::Release => return None,
            };
            if let Some(input) = input {
                place.tell(input);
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

    fn register(&self) -> Option<&'a dyn AskRegister> {
        match self.origin {
            Origin::Own { register, .. } => register,
            Origin::Forwarded => None,
        }
    }

    fn approval(&self) -> Option<Settlement> {
        self.register()?.take_answer(self.ask).map(|answer: Answer| Ruling::from(answer).into())
    }

    fn signed(&self, mut answer: Settlement) -> Input {
        answer.sign(self.judge.reporter().session(), self.judge.person(), self.ask);
        Input::Answered(answer)
    }

    fn review(&mut self, change: Change) -> Verdict {
        match &mut self.case {
            Some(case) => case.review(self.judge, self.ask, change == Change::Policy),
            None => Verdict::Open { person_only: false },
        }
    }

    /// What this session reserves for a person stays reserved, however far the ask is passed on.
    fn ask_around(&self, person_only: bool) -> BoxFuture<'a, Settlement> {
        let requester = self.requester;
        let mut ask = Cow::Borrowed(self.ask);
        if person_only && !ask.person_only {
            ask.to_mut().person_only = true;
            ask.to_mut().grants.clear();
        }
        Box::pin(async move { requester.settle(&ask).await })
    }

    async fn change(&self, watch: &mut Option<Arc<Watch>>) -> Option<Input> {
        let desk = self.judge.desk();
        let Some(case) = &self.case else { return std::future::pending().await };
        let Some(watch) = watch else {
            let agent = &case.requester.agent;
            *watch = Some(desk.watch(agent.clone(), || self.judge.changes(agent.clone())));
            return Some(Input::Doubted);
        };
        desk.changed(watch.lock().await.next().await?);
        None
    }

    async fn expiry(&self, deadline: Option<Duration>) -> Option<Input> {
        let Some(deadline) = deadline else { return std::future::pending().await };
        self.judge.clock().sleep_until(deadline).await;
        Some(Input::Time(self.judge.clock().now()))
    }

    fn keep(&self, ruling: &Ruling) -> bool {
        let Some(register) = self.register() else { return false };
        let kept = match ruling {
            Ruling::LeftToHost => register.keep_left_to_host(self.ask),
            _ => register.keep(self.ask),
        };
        if let Err(error) = &kept {
            self.judge.reporter().warn(&format!("the ask cannot be approved later: {error}"));
        }
        kept.is_ok()
    }
}
