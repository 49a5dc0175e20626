//! Asking the person at this session.

use std::sync::Arc;

use async_trait::async_trait;
use futures_lite::FutureExt;
use scopeguard::ScopeGuard;

use crate::book::Input;
use crate::judge::SessionJudge;
use crate::ports::{Authorizer, Clock, Prompter};
use crate::reporter::Reporter;
use crate::vocabulary::{Answer, Ask, Event, GENERAL_INBOX, Lifetime, PRIORITY_INBOX, Ruling};

/// Prompts, in the order that the session's book of asks gives.
pub struct LocalUserAuthorizer {
    pub(crate) prompter: Arc<dyn Prompter>,
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
}

impl LocalUserAuthorizer {
    async fn prompt(&self, ask: &Ask) -> Ruling {
        let preferences = self.judge.own_policy().preferences.clone();
        self.reporter.report(&Event::Prompted(ask));
        let answered = async {
            match self.prompter.prompt(ask, &preferences).await {
                Ok(answer) => self.ruling(ask, answer),
                Err(error) => Ruling::unavailable(error.to_string()),
            }
        };
        let Some(timeout) = preferences.prompt_timeout else { return answered.await };
        let expired = async {
            self.clock.sleep_until(self.clock.now().saturating_add(timeout)).await;
            Ruling::TimedOut
        };
        answered.or(expired).await
    }

    fn ruling(&self, ask: &Ask, mut answer: Answer) -> Ruling {
        // An inbox for everyone has no session of its own for a grant to cover.
        let is_parent =
            ask.is_forwarded() && ![GENERAL_INBOX, PRIORITY_INBOX].contains(&self.reporter.session());
        if let Answer::Remember(remember) = &mut answer
            && remember.lifetime == Lifetime::WholeSession
            && !is_parent
        {
            remember.lifetime = Lifetime::Session;
        }
        match self.prompter.answered_by(ask) {
            Some(person) => Ruling::from(answer).by_person(person),
            None => Ruling::from(answer),
        }
    }
}

#[async_trait]
impl Authorizer for LocalUserAuthorizer {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        let Some(booking) = self.judge.book().find(&ask.id).filter(|_| !self.prompter.shows_many()) else {
            return self.prompt(ask).await;
        };
        let booking = scopeguard::guard(booking, |booking| booking.tell(Input::PromptClosed));
        booking.turn().await;
        let ruling = self.prompt(ask).await;
        if ruling.remember().is_some() {
            // The turn is held until the grants are saved, since they may settle the next in line.
            ScopeGuard::into_inner(booking);
        }
        ruling
    }
}
