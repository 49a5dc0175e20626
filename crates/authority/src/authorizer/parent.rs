//! Asking whoever serves an address: a parent session, or an inbox.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_lite::FutureExt;

use crate::judge::SessionJudge;
use crate::ports::{Authorizer, Clock, PortError, Transport};
use crate::reporter::Reporter;
use crate::vocabulary::{Ask, Decider, Event, GENERAL_INBOX, PRIORITY_INBOX, Ruling};

const GRACE_STEP: Duration = Duration::from_millis(25);

/// Forwards asks, for as long as someone serves the address.
pub struct ParentAuthorizer {
    pub(crate) address: String,
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
    /// How long a server that is still starting is given to appear.
    pub(crate) grace: Duration,
}

impl ParentAuthorizer {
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

    async fn exchange(&self, ask: &Ask) -> Result<Ruling, PortError> {
        let timeout = self.judge.own_policy().preferences.forwarding_timeout;
        let deadline = self.clock.now().saturating_add(timeout);
        let expired = async {
            self.clock.sleep_until(deadline).await;
            Ok(Ruling::TimedOut)
        };
        self.transport.send(&self.address, ask).or(expired).await
    }

    fn accept(&self, ask: &Ask, mut ruling: Ruling) -> Ruling {
        match &mut ruling {
            Ruling::Allow { by, .. } if ask.person_only && *by != Decider::Person => {
                Ruling::unavailable(format!("{} answered without a person", self.name()))
            }
            Ruling::Unavailable(cause) => {
                Ruling::unavailable(format!("{} could not ask anyone: {cause}", self.name()))
            }
            Ruling::Allow { evidence, .. } | Ruling::Deny { evidence, .. } => {
                evidence.session.get_or_insert_with(|| self.address.clone());
                ruling
            }
            _ => ruling,
        }
    }
}

#[async_trait]
impl Authorizer for ParentAuthorizer {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        if !self.finds_server().await {
            return if self.is_inbox() {
                Ruling::Defer
            } else {
                Ruling::unavailable(format!("{} is not serving", self.name()))
            };
        }
        let address = self.address.as_str();
        let mut ask = Ask { identity: String::new(), ..ask.clone() };
        ask.forwarded_by.push(self.reporter.session().to_owned());
        self.reporter.report(&Event::Forwarded { ask: &ask, address });
        let ruling = match self.exchange(&ask).await {
            Ok(ruling) => self.accept(&ask, ruling),
            Err(error) => Ruling::unavailable(format!("{} cannot be reached: {error}", self.name())),
        };
        self.reporter.report(&Event::Returned { ask: &ask, address, ruling: &ruling });
        ruling
    }
}
