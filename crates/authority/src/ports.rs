//! What a session needs from the world. [`memory`](crate::memory) has an adapter for each that needs nothing.
//!
//! The way to other sessions is a port too: [`transport`](crate::transport).

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use sayso_domain::{Decision, Grant};

#[cfg(feature = "mocks")]
pub use crate::mocks::{
    MockAskRegister, MockGrantStore, MockObserver, MockPolicySource, MockPrompter, MockReviewLog,
};
#[allow(deprecated, reason = "programs name them here")]
pub use crate::released::{Inbox, Outbox};
#[cfg(feature = "mocks")]
#[allow(deprecated, reason = "programs name them here")]
pub use crate::released::{MockInbox, MockOutbox};
use crate::{Answer, Ask, Event, LoadedPolicy, Owner, Preferences};

/// Why a port could not do what was asked, in words for a person.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PortError {
    message: String,
}

impl PortError {
    /// An error that says `cause`.
    pub fn new(cause: impl ToString) -> Self {
        Self { message: cause.to_string() }
    }
}

/// Time, as a duration since the Unix epoch.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait Clock: Send + Sync {
    /// The time now.
    fn now(&self) -> Duration;

    /// Ends once [`Clock::now`] has reached `deadline`.
    async fn sleep_until(&self, deadline: Duration);
}

/// Names for asks.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait IdSource: Send + Sync {
    /// A new name of letters, digits and hyphens.
    fn next_id(&self) -> String;
}

/// The policy as it stands now.
pub trait PolicySource: Send + Sync {
    /// The policy for `agent`. It is asked for on every call, so that an edit applies at once.
    fn current(&self, agent: Option<String>) -> Arc<LoadedPolicy>;

    /// Yields whenever the policy for `agent` may have changed. It is opened only while an ask waits.
    ///
    /// Without one, a waiting ask calls [`current`](Self::current) twice a second.
    fn changes(&self, _agent: Option<String>) -> Option<BoxStream<'static, ()>> {
        None
    }
}

/// Environment variables.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait Variables: Send + Sync {
    /// A variable's value, unless it is unset or blank.
    fn variable(&self, name: &str) -> Option<String>;
}

/// The present text of a file, for the diff in a prompt.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait FileText: Send + Sync {
    /// The text at the absolute `path`, if it is a text file of a size worth showing.
    fn text(&self, path: &str) -> Option<String>;
}

/// Version control, as far as a prompt names it.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait Branches: Send + Sync {
    /// The branch that is checked out at the absolute `folder`, if one is.
    fn branch(&self, folder: &str) -> Option<String>;
}

/// Puts an ask to a person.
#[async_trait]
pub trait Prompter: Send + Sync {
    /// Shows `ask` and waits for the answer. Dropping the future withdraws the prompt.
    ///
    /// An error means that nobody can be asked here, and is never taken as a denial.
    async fn prompt(&self, ask: &Ask, preferences: &Preferences) -> Result<Answer, PortError>;

    /// Tells the person of a failure, such as a grant that could not be saved.
    fn warn(&self, _message: &str) {}

    /// Whether it can show several asks at once. If not, they are queued.
    fn shows_many(&self) -> bool {
        false
    }

    /// The name of whoever has just answered `ask`, for a prompter that several people watch.
    fn answered_by(&self, _ask: &Ask) -> Option<String> {
        None
    }
}

/// Where grants are kept.
pub trait GrantStore: Send + Sync {
    /// The grants of any of `owners`.
    fn grants(&self, owners: &[Owner]) -> Result<Vec<Grant>, PortError>;

    /// Adds grants. Adding one again changes nothing.
    fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError>;

    /// Removes all of an owner's grants.
    fn clear(&self, owner: &Owner) -> Result<(), PortError>;

    /// The grants of `owners`, each with its owner. A large store may leave out those that cannot lift
    /// `asking`.
    fn grants_for(&self, owners: &[Owner], _asking: &Decision) -> Result<Vec<(Owner, Grant)>, PortError> {
        let mut found = Vec::new();
        for owner in owners {
            let grants = self.grants(std::slice::from_ref(owner))?;
            found.extend(grants.into_iter().map(|grant| (owner.clone(), grant)));
        }
        Ok(found)
    }

    /// [`save`](Self::save) as a session calls it. A store that may have to wait does so without blocking,
    /// and goes on even if the future is dropped.
    fn start_saving(&self, owner: &Owner, grants: &[Grant]) -> BoxFuture<'static, Result<(), PortError>> {
        Box::pin(std::future::ready(self.save(owner, grants)))
    }

    /// [`clear`](Self::clear) as a session calls it, on the terms of [`start_saving`](Self::start_saving).
    fn start_clearing(&self, owner: &Owner) -> BoxFuture<'static, Result<(), PortError>> {
        Box::pin(std::future::ready(self.clear(owner)))
    }

    /// Yields whenever grants may have been added. It is opened only while an ask waits.
    ///
    /// Without one, a waiting ask reads the store twice a second.
    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        None
    }
}

/// Asks that nobody could answer in time, kept so that a person can approve a retry.
pub trait AskRegister: Send + Sync {
    /// Keeps `ask`.
    fn keep(&self, ask: &Ask) -> Result<(), PortError>;

    /// Uses up an approval of the same call, if a person has given one.
    fn take_approval(&self, ask: &Ask) -> bool;

    /// Keeps an ask that a host's own prompt is showing, and that a person may therefore have answered.
    fn keep_left_to_host(&self, ask: &Ask) -> Result<(), PortError> {
        self.keep(ask)
    }

    /// [`take_approval`](Self::take_approval) as a session calls it, for a register whose approvals can last.
    fn take_answer(&self, ask: &Ask) -> Option<Answer> {
        self.take_approval(ask).then_some(Answer::Once)
    }
}

/// The review log. A session gives it events whose secrets are masked.
pub trait ReviewLog: Send + Sync {
    /// Records `event` of `session`, with no field longer than `field_width` characters.
    fn record(&self, session: &str, event: &Event<'_>, field_width: usize) -> Result<(), PortError>;

    /// [`record`](Self::record) as a session calls it, with the policy that it last loaded.
    fn record_under(&self, session: &str, event: &Event<'_>, policy: &LoadedPolicy) -> Result<(), PortError> {
        self.record(session, event, policy.preferences.log_field_width)
    }

    /// Whether it would record `event`, which is not masked yet. If not, the session spares that work.
    fn wants(&self, _event: &Event<'_>, _preferences: &Preferences) -> bool {
        true
    }
}

/// Hears what a session does.
pub trait Observer: Send + Sync {
    /// Called as it happens, so it should be quick.
    fn observe(&self, event: &Event<'_>);
}

impl<F: Fn(&Event<'_>) + Send + Sync> Observer for F {
    fn observe(&self, event: &Event<'_>) {
        self(event);
    }
}

/// The tools that a host offers its model.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait ToolRegistry: Send + Sync {
    /// Whether the host has a tool of this name.
    fn is_registered(&self, tool: &str) -> bool;

    /// The tools that the model sees now.
    fn active(&self) -> Vec<String>;

    /// Sets the tools that the model sees.
    fn set_active(&self, tools: Vec<String>);
}
