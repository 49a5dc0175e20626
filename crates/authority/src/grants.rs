//! Remembering answers, and waking the asks that a new grant may settle.

use std::sync::Arc;
use std::time::Duration;

use sayso_domain::Grant;

use crate::ports::{Clock, GrantStore, PortError};
use crate::sync::first;
use crate::{Lifetime, Remember, Reporter, Requester};

/// How often a waiting ask looks for a grant that another process has saved.
const RECHECK: Duration = Duration::from_millis(500);

/// Whom a grant belongs to.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Owner {
    /// One session, by its id.
    Session(String),
    /// One project, by its root.
    Project(String),
    /// The user, everywhere.
    User,
}

/// One session's view of the grant store.
pub struct GrantKeeper {
    store: Arc<dyn GrantStore>,
    clock: Arc<dyn Clock>,
    reporter: Arc<Reporter>,
    saved: event_listener::Event,
    /// Whether this session is an inbox for others, and so holds no grants of its own.
    is_general_inbox: bool,
}

impl GrantKeeper {
    /// A keeper for the session that `reporter` reports on.
    pub fn new(store: Arc<dyn GrantStore>, clock: Arc<dyn Clock>, reporter: Arc<Reporter>) -> Self {
        let is_general_inbox = [crate::GENERAL_INBOX, crate::PRIORITY_INBOX].contains(&reporter.session());
        Self { store, clock, reporter, saved: event_listener::Event::new(), is_general_inbox }
    }

    fn own(&self) -> Owner {
        Owner::Session(self.reporter.session().to_owned())
    }

    /// What applies to a call of `requester` here. A store that cannot be read grants nothing.
    pub(crate) fn applying(&self, requester: &Requester) -> Result<Vec<Grant>, PortError> {
        self.store.grants(&[
            self.own(),
            Owner::Session(requester.session.clone()),
            Owner::Project(requester.root.clone()),
            Owner::User,
        ])
    }

    /// Saves an answer's grants. The error has been reported.
    pub(crate) fn remember(&self, requester: &Requester, remember: &Remember) -> Result<(), String> {
        let owner = match remember.lifetime {
            Lifetime::WholeSession if !self.is_general_inbox => self.own(),
            Lifetime::Session | Lifetime::WholeSession => Owner::Session(requester.session.clone()),
            Lifetime::Project => Owner::Project(requester.root.clone()),
            Lifetime::Always => Owner::User,
        };
        let saved = self
            .store
            .save(&owner, &remember.grants)
            .map_err(|error| format!("the call is allowed once, but the grant was not saved: {error}"));
        self.saved.notify(usize::MAX);
        saved.inspect_err(|message| self.reporter.warn(message))
    }

    pub(crate) fn keeps_whole_session_grants(&self) -> bool {
        !self.is_general_inbox
    }

    pub(crate) fn end_session(&self) {
        if let Err(error) = self.store.clear(&self.own()) {
            self.reporter.warn(&format!("the session's grants were not removed: {error}"));
        }
    }

    /// Ends when `settled` gives something. It is tried again after each new grant.
    pub(crate) async fn until<T>(&self, mut settled: impl FnMut() -> Option<T>) -> T {
        loop {
            let saved = self.saved.listen();
            if let Some(result) = settled() {
                return result;
            }
            first(saved, self.clock.sleep_until(self.clock.now() + RECHECK)).await;
        }
    }
}
