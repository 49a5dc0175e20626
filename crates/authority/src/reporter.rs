//! Passes a session's events to its log and its observers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::ports::{Observer, PortError, ReviewLog};
use crate::vocabulary::masking::with_masked;
use crate::vocabulary::{Event, LoadedPolicy, Preferences};

pub(crate) struct Reporter {
    session: String,
    log: Option<Arc<dyn ReviewLog>>,
    observers: Vec<Arc<dyn Observer>>,
    /// The policy that the session last loaded.
    policy: Mutex<Option<Arc<LoadedPolicy>>>,
}

impl Reporter {
    pub(crate) fn new(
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
            with_masked(event, |masked| log.record(&self.session, masked, preferences))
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
