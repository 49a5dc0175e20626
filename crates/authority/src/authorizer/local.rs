//! Asking the person at this session.

use std::sync::Arc;

use async_trait::async_trait;
use futures_lite::FutureExt;
use scopeguard::ScopeGuard;

use super::{Answer, Authorizer, Lifetime, Ruling};
use crate::book::{Attendance, Input, Origin};
use crate::ports::{Clock, Prompter};
use crate::{
    ApprovalRequester, Ask, Event, GENERAL_INBOX, PRIORITY_INBOX, Reporter, SessionJudge, Settlement,
};

/// Prompts, in the order that the session's book of asks gives.
pub struct LocalUserAuthorizer {
    pub(crate) prompter: Arc<dyn Prompter>,
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
}

impl LocalUserAuthorizer {
    async fn prompt(&self, ask: &Ask) -> Settlement {
        let preferences = self.judge.own_policy().preferences.clone();
        self.reporter.report(&Event::Prompted(ask));
        let answered = async {
            match self.prompter.prompt(ask, &preferences).await {
                Ok(answer) => self.settlement(ask, answer),
                Err(error) => Settlement::unavailable(error.to_string()),
            }
        };
        let Some(timeout) = preferences.prompt_timeout else { return answered.await };
        let expired = async {
            self.clock.sleep_until(self.clock.now().saturating_add(timeout)).await;
            Ruling::TimedOut.into()
        };
        answered.or(expired).await
    }

    fn settlement(&self, ask: &Ask, mut answer: Answer) -> Settlement {
        // An inbox for everyone has no session of its own for a grant to cover.
        let is_parent =
            ask.is_forwarded() && ![GENERAL_INBOX, PRIORITY_INBOX].contains(&self.reporter.session());
        if let Answer::Remember(remember) = &mut answer
            && remember.lifetime == Lifetime::WholeSession
            && !is_parent
        {
            remember.lifetime = Lifetime::Session;
        }
        let mut settlement = Settlement::from(Ruling::from(answer));
        settlement.evidence.person = self.prompter.answered_by(ask);
        settlement
    }

    /// Posts an ask that no gate or server has, as when a program calls this authorizer itself.
    async fn settle_alone(&self, ask: &Ask) -> Settlement {
        let attendance = Attendance {
            judge: &self.judge,
            requester: &Alone(self),
            ask,
            case: None,
            origin: Origin::Forwarded,
        };
        let ending = attendance.run(std::future::pending()).await;
        ending.map_or_else(|| Ruling::Defer.into(), |ending| ending.settlement)
    }
}

#[async_trait]
impl Authorizer for LocalUserAuthorizer {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        self.settle(ask).await.ruling
    }

    async fn settle(&self, ask: &Ask) -> Settlement {
        let Some(place) = self.judge.desk().find(&ask.id) else { return self.settle_alone(ask).await };
        if self.prompter.shows_many() {
            return self.prompt(ask).await;
        }
        let place = scopeguard::guard(place, |place| place.tell(Input::PromptClosed));
        place.turn().await;
        let settlement = self.prompt(ask).await;
        if settlement.ruling.remember().is_some() {
            // The turn is held until the grants are saved, since they may settle the next in line.
            ScopeGuard::into_inner(place);
        }
        settlement
    }
}

struct Alone<'a>(&'a LocalUserAuthorizer);

#[async_trait]
impl ApprovalRequester for Alone<'_> {
    async fn request(&self, ask: &Ask) -> Ruling {
        self.0.authorize(ask).await
    }
}
