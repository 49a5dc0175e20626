//! One session's view of the grant store.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use sayso_domain::{Decision, Grant};

use crate::ports::{GrantQuery, GrantStore, PortError, Prompter};
use crate::reporter::Reporter;
use crate::vocabulary::{Lifetime, Owner, Remember, Requester};

pub(crate) struct GrantKeeper {
    pub(crate) store: Arc<dyn GrantStore>,
    pub(crate) reporter: Arc<Reporter>,
    /// The person who is told when a grant cannot be saved.
    pub(crate) prompter: Option<Arc<dyn Prompter>>,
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
        let mut found = Vec::new();
        for owner in owners {
            let grants = self.store.grants(GrantQuery { owner: &owner, asking: Some(asking) })?;
            found.extend(grants.into_iter().map(|grant| (owner.clone(), grant)));
        }
        Ok(found)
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
        let held = asking.and_then(|_| self.store.grants(GrantQuery { owner: &owner, asking }).ok());
        let held = held.unwrap_or_default();
        if remember.grants.iter().all(|grant| held.iter().any(|other| other.is_identical(grant))) {
            return true;
        }
        let Err(error) = self.store.save(&owner, &remember.grants).await else { return true };
        let message = format!("the call is allowed once, but the grant was not saved: {error}");
        self.reporter.warn(&message);
        if let Some(prompter) = &self.prompter {
            prompter.warn(&message);
        }
        false
    }

    /// Starts to remove the session's grants. The future says when that is done, and reports a failure.
    pub(crate) fn end_session(&self) -> BoxFuture<'static, ()> {
        let (store, owner, reporter) = (Arc::clone(&self.store), self.own(), Arc::clone(&self.reporter));
        let mut clearing = Box::pin(async move {
            if let Err(error) = store.clear(&owner).await {
                reporter.warn(&format!("the session's grants were not removed: {error}"));
            }
        });
        // The first poll starts the work, which then goes on whether or not the caller waits for it.
        match clearing.as_mut().now_or_never() {
            Some(()) => std::future::ready(()).boxed(),
            None => clearing,
        }
    }
}
