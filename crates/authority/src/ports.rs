//! What a session needs from the world. [`memory`](crate::memory) has an adapter for each that needs nothing.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;
use sayso_domain::Grant;

use crate::{Answer, Ask, Event, LoadedPolicy, Owner, Preferences, Ruling};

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
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait PolicySource: Send + Sync {
    /// The policy for `agent`. It is asked for on every call, so that an edit applies at once.
    fn current(&self, agent: Option<String>) -> Arc<LoadedPolicy>;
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

/// Puts an ask to a person.
#[cfg_attr(feature = "mocks", mockall::automock)]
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
}

/// Where grants are kept.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait GrantStore: Send + Sync {
    /// The grants of any of `owners`.
    fn grants(&self, owners: &[Owner]) -> Result<Vec<Grant>, PortError>;

    /// Adds grants. Adding one again changes nothing.
    fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError>;

    /// Removes all of an owner's grants.
    fn clear(&self, owner: &Owner) -> Result<(), PortError>;
}

/// Asks that nobody could answer in time, kept so that a person can approve a retry.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait AskRegister: Send + Sync {
    /// Keeps `ask`.
    fn keep(&self, ask: &Ask) -> Result<(), PortError>;

    /// Uses up an approval of the same call, if a person has given one.
    fn take_approval(&self, ask: &Ask) -> bool;
}

/// The asking side of a mailbox. An address is the id of the session that serves it.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait Outbox: Send + Sync {
    /// Whether someone is serving `address` now.
    fn is_served(&self, address: &str) -> bool;

    /// Leaves `ask` there. The stream yields whenever the answer may have come.
    fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError>;

    /// The answer, if it has come.
    fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError>;

    /// Removes the ask and any answer.
    fn retract(&self, address: &str, id: &str);
}

/// The serving side of a mailbox.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait Inbox: Send + Sync {
    /// Starts serving `address`. The stream yields whenever an ask may have come or gone.
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError>;

    /// Stops serving `address`.
    fn close(&self, address: &str);

    /// The ids of the asks that wait there. It is called at least every few seconds while the address is open.
    fn waiting(&self, address: &str) -> Vec<String>;

    /// Takes an ask, unless another server has it or it is gone. One that is malformed is dropped, with an error.
    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError>;

    /// Whether a claimed ask's sender is still alive and waiting.
    fn is_wanted(&self, address: &str, id: &str) -> bool;

    /// Answers a claimed ask. On an error the ask stays.
    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError>;

    /// Gives up a claim, so that another server can take the ask if it is still there.
    fn release(&self, address: &str, id: &str);
}

/// The review log.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait ReviewLog: Send + Sync {
    /// Records `event` of `session`, with no field longer than `field_width` characters.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the name")]
    fn record<'a>(&self, session: &str, event: &Event<'a>, field_width: usize) -> Result<(), PortError>;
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
