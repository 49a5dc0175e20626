//! What a session needs from the world. [`memory`](crate::memory) has an adapter for each that needs nothing.

mod asking;
#[cfg(feature = "mocks")]
mod mocks;
mod snapshots;
mod stores;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;

pub use asking::{ApprovalRequester, Authorizer, InputFormatter, PathExtractor, Prompter};
pub use snapshots::Snapshots;
pub use stores::{AskRegister, GrantQuery, GrantStore, ReviewLog, Unanswered};
pub use transport::{Deliveries, Delivery, Reply, Transport};
#[cfg(feature = "mocks")]
pub use {
    asking::{MockApprovalRequester, MockAuthorizer, MockInputFormatter, MockPathExtractor},
    mocks::{MockAskRegister, MockGrantStore, MockPolicySource, MockPrompter, MockReviewLog},
    snapshots::MockSnapshots,
    transport::{MockReply, MockTransport},
};

use crate::vocabulary::{Event, LoadedPolicy};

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

/// Hears what a session does.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait Observer: Send + Sync {
    /// Called as it happens, so it should be quick.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the name")]
    fn observe<'a>(&self, event: &Event<'a>);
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
