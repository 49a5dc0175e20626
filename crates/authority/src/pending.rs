//! For an agent that prompts by itself: it is handed the ask, and hands the answer back later.

use async_trait::async_trait;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use futures_lite::future::or;
use parking_lot::Mutex;

use crate::ports::Authorizer;
use crate::vocabulary::{Answer, Ask, Outcome, Ruling};

/// A call, as far as it can be settled without the session's own person.
#[derive(Debug)]
#[must_use = "a call may run only if its outcome allows it"]
pub enum Decided {
    /// It needs no prompt here.
    Settled(Outcome),
    /// It waits for an answer.
    Asks(PendingAsk),
}

/// An ask that the agent shows by itself. It can be kept for any time, and dropping it withdraws the ask.
pub struct PendingAsk {
    question: Box<Question>,
    /// The rest of the gate's work. The lock is never contended: it only makes this type `Sync`.
    rest: Mutex<BoxFuture<'static, Outcome>>,
}

impl std::fmt::Debug for PendingAsk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PendingAsk").field("ask", self.ask()).finish_non_exhaustive()
    }
}

impl PendingAsk {
    /// All that a prompt should show.
    pub fn ask(&self) -> &Ask {
        &self.question.ask
    }

    /// Settles the call. A yes meets the policy as it stands by now, its grants are saved, and the log is told.
    pub async fn answer(self, answer: Answer) -> Outcome {
        // The gate no longer listens if the ask has ended by other means, and its outcome then says how.
        self.question.answer.send(answer).ok();
        self.rest.into_inner().await
    }
}

pub(crate) struct Question {
    ask: Ask,
    answer: oneshot::Sender<Answer>,
}

/// Takes the place of the session's prompt for one call.
pub(crate) struct Handover(Mutex<Option<oneshot::Sender<Question>>>);

#[async_trait]
impl Authorizer for Handover {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        let (answer, answered) = oneshot::channel();
        if let Some(caller) = self.0.lock().take() {
            caller.send(Question { ask: ask.clone(), answer }).ok();
        }
        answered.await.map_or_else(|_| Ruling::unavailable("the agent gave no answer"), Ruling::from)
    }
}

/// Runs the future that `gate` makes until it ends, or until its ask reaches the handover.
pub(crate) async fn until_it_asks(gate: impl FnOnce(Handover) -> BoxFuture<'static, Outcome>) -> Decided {
    let (caller, asked) = oneshot::channel();
    let mut rest = gate(Handover(Mutex::new(Some(caller))));
    let asked = async {
        match asked.await {
            Ok(question) => Err(question),
            Err(_) => std::future::pending().await,
        }
    };
    match or(rest.as_mut().map(Ok), asked).await {
        Ok(outcome) => Decided::Settled(outcome),
        Err(question) => Decided::Asks(PendingAsk { question: Box::new(question), rest: Mutex::new(rest) }),
    }
}
