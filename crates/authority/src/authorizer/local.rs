//! Asking the person at this session.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Answer, Authorizer, Decider, Lifetime, Remember, Ruling};
use crate::ports::{Clock, Prompter};
use crate::sync::{first, yield_now};
use crate::{Ask, Event, Reporter, SessionJudge};

/// Prompts, one ask at a time, and saves what the person wants remembered.
pub struct LocalUserAuthorizer {
    prompter: Arc<dyn Prompter>,
    judge: Arc<SessionJudge>,
    clock: Arc<dyn Clock>,
    reporter: Arc<Reporter>,
    turn: async_lock::Mutex<()>,
}

impl LocalUserAuthorizer {
    /// Asks through `prompter`. `judge` supplies the preferences and keeps the grants.
    pub fn new(
        prompter: Arc<dyn Prompter>,
        judge: Arc<SessionJudge>,
        clock: Arc<dyn Clock>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { prompter, judge, clock, reporter, turn: async_lock::Mutex::new(()) }
    }

    /// What the requester is to remember too, if saving worked here.
    fn save(&self, ask: &Ask, mut remember: Remember) -> Option<Remember> {
        let grants = self.judge.grants();
        if ask.person_only || remember.grants.is_empty() {
            return None;
        }
        if remember.lifetime == Lifetime::WholeSession
            && !(ask.is_forwarded() && grants.keeps_whole_session_grants())
        {
            remember.lifetime = Lifetime::Session;
        }
        grants.remember(&ask.requester, &remember).inspect_err(|message| self.prompter.warn(message)).ok()?;
        Some(remember).filter(|remember| remember.lifetime != Lifetime::WholeSession)
    }
}

#[async_trait]
impl Authorizer for LocalUserAuthorizer {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        // The turn is held until the answer is saved, and the yield lets a grant settle this ask unseen.
        let _turn = if self.prompter.shows_many() { None } else { Some(self.turn.lock().await) };
        yield_now().await;
        let preferences = self.judge.own_policy().preferences.clone();
        self.reporter.report(&Event::Prompted(ask));
        let expired = async {
            match preferences.prompt_timeout {
                Some(timeout) => self.clock.sleep_until(self.clock.now().saturating_add(timeout)).await,
                None => std::future::pending().await,
            }
            None
        };
        match first(async { Some(self.prompter.prompt(ask, &preferences).await) }, expired).await {
            None => Ruling::TimedOut,
            Some(Err(error)) => Ruling::Unavailable(error.to_string()),
            Some(Ok(Answer::Once)) => Ruling::allow(),
            Some(Ok(Answer::Remember(remember))) => {
                Ruling::Allow { by: Decider::Person, remember: self.save(ask, remember) }
            }
            Some(Ok(Answer::Deny(reason))) => Ruling::Deny {
                by: Decider::Person,
                reason: reason.filter(|reason| !reason.trim().is_empty()),
            },
        }
    }
}
