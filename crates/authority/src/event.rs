//! What a session tells its observers and its review log.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_domain::{Decision, ToolCall};

use crate::masking::with_masked;
use crate::ports::{Observer, PortError, ReviewLog};
use crate::{Ask, LoadedPolicy, Outcome, Preferences, Requester, Ruling, Settlement};

/// Something that happened in a session.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A call raised an ask.
    #[non_exhaustive]
    Waiting {
        /// The call.
        call: &'a ToolCall,
        /// Its ask.
        ask: &'a Ask,
    },
    /// A prompt is about to be shown here.
    Prompted(&'a Ask),
    /// A call ended. It comes once for each call that is not cancelled.
    #[non_exhaustive]
    Decided {
        /// The call.
        call: &'a ToolCall,
        /// Who made it.
        requester: &'a Requester,
        /// How it ended.
        outcome: &'a Outcome,
    },
    /// A call was cancelled while its ask waited.
    Withdrawn(&'a Ask),
    /// An ask was sent on.
    #[non_exhaustive]
    Forwarded {
        /// The ask.
        ask: &'a Ask,
        /// Where to.
        address: &'a str,
    },
    /// An ask that was sent on has ended.
    #[non_exhaustive]
    Returned {
        /// The ask.
        ask: &'a Ask,
        /// Where it was sent.
        address: &'a str,
        /// What came back, or why nothing did.
        ruling: &'a Ruling,
        /// The same with its evidence.
        settlement: &'a Settlement,
    },
    /// Another session's ask was answered here.
    #[non_exhaustive]
    Served {
        /// The ask.
        ask: &'a Ask,
        /// The answer.
        ruling: &'a Ruling,
        /// The same with its evidence.
        settlement: &'a Settlement,
    },
    /// Something failed, and the session went on.
    Warning(&'a str),
    /// A call was left to the host's own permission flow, so it has no outcome here.
    #[non_exhaustive]
    LeftToHost {
        /// The call.
        call: &'a ToolCall,
        /// Who made it.
        requester: &'a Requester,
        /// What the rules said.
        decision: &'a Decision,
    },
}

/// Passes one session's events to its log and its observers.
pub struct Reporter {
    session: String,
    log: Option<Arc<dyn ReviewLog>>,
    observers: Vec<Arc<dyn Observer>>,
    /// The policy that the session last loaded.
    policy: Mutex<Option<Arc<LoadedPolicy>>>,
}

impl Reporter {
    /// A reporter for `session`.
    pub fn new(
        session: impl Into<String>,
        log: Option<Arc<dyn ReviewLog>>,
        observers: Vec<Arc<dyn Observer>>,
    ) -> Self {
        Self { session: session.into(), log, observers, policy: Mutex::default() }
    }

    pub(crate) fn session(&self) -> &str {
        &self.session
    }

    pub(crate) fn follow(&self, policy: &Arc<LoadedPolicy>) {
        *self.policy.lock() = Some(Arc::clone(policy));
    }

    pub(crate) fn report(&self, event: &Event<'_>) {
        if let Err(error) = self.record(event) {
            self.tell(&Event::Warning(&format!("the review log was not written: {error}")));
        }
        self.tell(event);
    }

    pub(crate) fn warn(&self, message: &str) {
        self.report(&Event::Warning(message));
    }

    fn record(&self, event: &Event<'_>) -> Result<(), PortError> {
        let Some(log) = &self.log else { return Ok(()) };
        let policy = self.policy.lock().clone();
        let defaults = Preferences::default();
        let preferences = policy.as_ref().map_or(&defaults, |policy| &policy.preferences);
        let record = || {
            if !preferences.review_log || !log.wants(event, preferences) {
                return Ok(());
            }
            with_masked(event, |masked| match &policy {
                Some(policy) => log.record_under(&self.session, masked, policy),
                None => log.record(&self.session, masked, preferences.log_field_width),
            })
        };
        catch_unwind(AssertUnwindSafe(record)).unwrap_or_else(|_| Err(PortError::new("it panicked")))
    }

    /// An observer only listens, so its panic must not end a call or the serving of others.
    fn tell(&self, event: &Event<'_>) {
        for observer in &self.observers {
            catch_unwind(AssertUnwindSafe(|| observer.observe(event))).ok();
        }
    }
}
