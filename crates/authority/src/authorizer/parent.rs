//! Asking whoever serves an address: a parent session, or an inbox.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_lite::FutureExt;

use super::{Authorizer, Decider, Ruling};
use crate::ports::{Clock, PortError};
use crate::transport::Transport;
use crate::{Ask, Event, GENERAL_INBOX, PRIORITY_INBOX, Reporter, SessionJudge, Settlement};

const GRACE_STEP: Duration = Duration::from_millis(25);

/// Forwards asks, for as long as someone serves the address.
pub struct ParentAuthorizer {
    pub(crate) address: String,
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) grace: Duration,
    pub(crate) longest_wait: Duration,
}

impl ParentAuthorizer {
    /// Gives a server that is still starting this long to appear.
    #[must_use]
    pub fn with_grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Never waits longer than this, whatever `forwardingTimeoutMs` says.
    #[must_use]
    pub fn with_longest_wait(self, longest_wait: Duration) -> Self {
        Self { longest_wait, ..self }
    }

    fn is_inbox(&self) -> bool {
        [GENERAL_INBOX, PRIORITY_INBOX].contains(&self.address.as_str())
    }

    fn name(&self) -> String {
        if self.is_inbox() {
            "the inbox".to_owned()
        } else {
            format!("the parent session `{}`", self.address)
        }
    }

    async fn finds_server(&self) -> bool {
        let deadline = self.clock.now().saturating_add(self.grace);
        while !self.transport.has_server(&self.address).await {
            if self.clock.now() >= deadline {
                return false;
            }
            self.clock.sleep_until(self.clock.now() + GRACE_STEP).await;
        }
        true
    }

    async fn exchange(&self, ask: &Ask) -> Result<Settlement, PortError> {
        let timeout = self.judge.own_policy().preferences.forwarding_timeout.min(self.longest_wait);
        let deadline = self.clock.now().saturating_add(timeout);
        let expired = async {
            self.clock.sleep_until(deadline).await;
            Ok(Ruling::TimedOut.into())
        };
        self.transport.send(&self.address, ask).or(expired).await
    }

    fn accept(&self, ask: &Ask, mut settlement: Settlement) -> Settlement {
        match &settlement.ruling {
            Ruling::Allow { by, .. } if ask.person_only && *by != Decider::Person => {
                Settlement::unavailable(format!("{} answered without a person", self.name()))
            }
            Ruling::Unavailable(cause) => {
                Settlement::unavailable(format!("{} could not ask anyone: {cause}", self.name()))
            }
            Ruling::Allow { .. } | Ruling::Deny { .. } => {
                settlement.evidence.session.get_or_insert_with(|| self.address.clone());
                settlement
            }
            _ => settlement,
        }
    }
}

#[async_trait]
impl Authorizer for ParentAuthorizer {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        self.settle(ask).await.ruling
    }

    async fn settle(&self, ask: &Ask) -> Settlement {
        if !self.finds_server().await {
            return if self.is_inbox() {
                Ruling::Defer.into()
            } else {
                Settlement::unavailable(format!("{} is not serving", self.name()))
            };
        }
        let address = self.address.as_str();
        let mut ask = Ask { identity: String::new(), ..ask.clone() };
        ask.forwarded_by.push(self.reporter.session().to_owned());
        self.reporter.report(&Event::Forwarded { ask: &ask, address });
        let settlement = match self.exchange(&ask).await {
            Ok(settlement) => self.accept(&ask, settlement),
            Err(error) => Settlement::unavailable(format!("{} cannot be reached: {error}", self.name())),
        };
        let ruling = &settlement.ruling;
        self.reporter.report(&Event::Returned { ask: &ask, address, ruling, settlement: &settlement });
        settlement
    }
}
