//! Asking whoever serves an address: a parent session, or an inbox.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;

use super::{Authorizer, Decider, Ruling};
use crate::ports::{Clock, Outbox, PortError};
use crate::sync::{OnDrop, first};
use crate::{Ask, Event, GENERAL_INBOX, PRIORITY_INBOX, Reporter, SessionJudge};

/// How often a waiting ask checks that its server is alive.
const LIVENESS: Duration = Duration::from_millis(250);
const GRACE_STEP: Duration = Duration::from_millis(25);

/// Forwards asks, for as long as someone serves the address.
pub struct ParentAuthorizer {
    address: String,
    outbox: Arc<dyn Outbox>,
    judge: Arc<SessionJudge>,
    clock: Arc<dyn Clock>,
    reporter: Arc<Reporter>,
    grace: Duration,
    longest_wait: Duration,
}

impl ParentAuthorizer {
    /// Forwards to `address`. `judge` supplies the timeout.
    pub fn new(
        address: impl Into<String>,
        outbox: Arc<dyn Outbox>,
        judge: Arc<SessionJudge>,
        clock: Arc<dyn Clock>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self {
            address: address.into(),
            outbox,
            judge,
            clock,
            reporter,
            grace: Duration::ZERO,
            longest_wait: Duration::MAX,
        }
    }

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

    async fn is_served(&self) -> bool {
        let deadline = self.clock.now() + self.grace;
        while !self.outbox.is_served(&self.address) {
            if self.clock.now() >= deadline {
                return false;
            }
            self.clock.sleep_until(self.clock.now() + GRACE_STEP).await;
        }
        true
    }

    async fn exchange(&self, ask: &Ask) -> Result<Ruling, PortError> {
        let address = self.address.as_str();
        let timeout = self.judge.own_policy().preferences.forwarding_timeout.min(self.longest_wait);
        let deadline = self.clock.now().saturating_add(timeout);
        let _retract = OnDrop::new(|| self.outbox.retract(address, &ask.id));
        let mut changes = self.outbox.post(address, ask)?.chain(futures::stream::pending());
        self.reporter.report(&Event::Forwarded { ask, address });
        let mut next_check = self.clock.now() + LIVENESS;
        loop {
            // Liveness is looked at first, so that a server's last answer before it left is not missed.
            let now = self.clock.now();
            let alive = now < next_check || self.outbox.is_served(address);
            next_check = if now < next_check { next_check } else { now + LIVENESS };
            match self.outbox.collect(address, &ask.id)? {
                Some(ruling) => return Ok(ruling),
                None if !alive => return Err(PortError::new("it stopped serving while the ask waited")),
                None if now >= deadline => return Ok(Ruling::TimedOut),
                None => {
                    first(
                        async { changes.next().await.unwrap_or_default() },
                        self.clock.sleep_until(next_check.min(deadline)),
                    )
                    .await
                }
            }
        }
    }
}

#[async_trait]
impl Authorizer for ParentAuthorizer {
    async fn authorize(&self, ask: &Ask) -> Ruling {
        let address = self.address.as_str();
        let is_inbox = [GENERAL_INBOX, PRIORITY_INBOX].contains(&address);
        let name = if is_inbox { "the inbox".to_owned() } else { format!("the parent session `{address}`") };
        if !self.is_served().await {
            return if is_inbox {
                Ruling::Defer
            } else {
                Ruling::Unavailable(format!("{name} is not serving"))
            };
        }
        let mut ask = ask.clone();
        ask.forwarded_by.push(self.reporter.session().to_owned());
        let ruling = match self.exchange(&ask).await {
            Ok(Ruling::Allow { by, .. }) if ask.person_only && by != Decider::Person => {
                Ruling::Unavailable(format!("{name} answered without a person"))
            }
            Ok(Ruling::Unavailable(cause)) => {
                Ruling::Unavailable(format!("{name} could not ask anyone: {cause}"))
            }
            Ok(ruling) => ruling,
            Err(error) => Ruling::Unavailable(format!("{name} cannot be reached: {error}")),
        };
        self.reporter.report(&Event::Returned { ask: &ask, address, ruling: &ruling });
        ruling
    }
}
