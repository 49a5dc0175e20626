//! Whom grants belong to, and one session's view of their store.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use sayso_domain::{Decision, Grant};

use crate::ports::{Clock, GrantStore, PortError, Prompter};
use crate::{Lifetime, Remember, Reporter, Requester};

/// Whom a grant belongs to. The order runs from the narrowest to the widest.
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

impl Owner {
    /// Whose grants apply to a call that `session` makes in the project at `root`.
    pub fn applying(session: Option<&str>, root: &str) -> Vec<Self> {
        let session = session.map(|id| Self::Session(id.to_owned()));
        session.into_iter().chain([Self::Project(root.to_owned()), Self::User]).collect()
    }

    /// Who gets a grant for `lifetime` that answers an ask of `session` in the project at `root`.
    pub fn for_lifetime(lifetime: Lifetime, session: &str, root: &str) -> Self {
        match lifetime {
            Lifetime::Session | Lifetime::WholeSession => Self::Session(session.to_owned()),
            Lifetime::Project => Self::Project(root.to_owned()),
            Lifetime::Always => Self::User,
        }
    }

    /// The lifetime of its grants.
    pub fn lifetime(&self) -> Lifetime {
        match self {
            Self::Session(_) => Lifetime::Session,
            Self::Project(_) => Lifetime::Project,
            Self::User => Lifetime::Always,
        }
    }

    /// Whether its grant from `created_at` has lapsed by `now`. Not every session says that it has ended, so
    /// a session's grants last a day at most.
    pub fn has_lapsed(&self, created_at: Duration, now: Duration) -> bool {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        matches!(self, Self::Session(_)) && now >= created_at.saturating_add(DAY)
    }
}

/// One session's view of the grant store.
pub struct GrantKeeper {
    pub(crate) store: Arc<dyn GrantStore>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
    /// The person who is told when a grant cannot be saved.
    pub(crate) prompter: std::sync::OnceLock<Arc<dyn Prompter>>,
}

impl GrantKeeper {
    fn own(&self) -> Owner {
        Owner::Session(self.reporter.session().to_owned())
    }

    /// The grants that may settle `asking`, a call of `requester`, in this session.
    pub(crate) fn applying(
        &self,
        requester: &Requester,
        asking: &Decision,
    ) -> Result<Vec<(Owner, Grant)>, PortError> {
        let mut owners = Owner::applying(Some(&requester.session), &requester.root);
        if requester.session != self.reporter.session() {
            owners.push(self.own());
        }
        self.store.grants_for(&owners, asking)
    }

    /// Saves an answer's grants, and says whether the store now has them. A failure has been reported.
    pub(crate) async fn remember(
        &self,
        requester: &Requester,
        remember: &Remember,
        asking: Option<&Decision>,
    ) -> bool {
        let owner = match remember.lifetime {
            Lifetime::WholeSession => self.own(),
            lifetime => Owner::for_lifetime(lifetime, &requester.session, &requester.root),
        };
        // A session that the answer has passed through may share this store.
        let held = asking.and_then(|asking| self.store.grants_for(std::slice::from_ref(&owner), asking).ok());
        let held = held.unwrap_or_default();
        if remember.grants.iter().all(|grant| held.iter().any(|(_, other)| other.is_identical(grant))) {
            return true;
        }
        let Err(error) = self.store.start_saving(&owner, &remember.grants).await else { return true };
        let message = format!("the call is allowed once, but the grant was not saved: {error}");
        self.reporter.warn(&message);
        if let Some(prompter) = self.prompter.get() {
            prompter.warn(&message);
        }
        false
    }

    /// Starts to remove the session's grants. The future says when that is done, and reports a failure.
    pub(crate) fn end_session(&self) -> BoxFuture<'static, ()> {
        let cleared = self.store.start_clearing(&self.own());
        let reporter = Arc::clone(&self.reporter);
        Box::pin(async move {
            if let Err(error) = cleared.await {
                reporter.warn(&format!("the session's grants were not removed: {error}"));
            }
        })
    }
}
