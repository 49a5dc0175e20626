//! The ports that read a call for an ask, carry it, and answer it.

use async_trait::async_trait;
use serde_json::Value;

use super::PortError;
use crate::vocabulary::{Answer, Ask, Preferences, Ruling};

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

/// Answers asks.
///
/// ```
/// use async_trait::async_trait;
/// use sayso_authority::{Ask, Authorizer, Ruling};
///
/// struct NoPublishing;
///
/// #[async_trait]
/// impl Authorizer for NoPublishing {
///     async fn authorize(&self, ask: &Ask) -> Ruling {
///         if ask.subject.contains("publish") { Ruling::deny("releases go through CI") } else { Ruling::Defer }
///     }
/// }
/// ```
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait Authorizer: Send + Sync {
    /// Rules on `ask`. Dropping the future withdraws it.
    async fn authorize(&self, ask: &Ask) -> Ruling;
}

/// All that the gate and the server know about getting an answer.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait ApprovalRequester: Send + Sync {
    /// Gets `ask` answered, or says why it cannot be. Dropping the future withdraws it.
    async fn request(&self, ask: &Ask) -> Ruling;
}

/// Finds the files in the input of a tool that does not call them `path`.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait PathExtractor: Send + Sync {
    /// The paths that the call would use. An error blocks the call.
    async fn paths(&self, input: &Value) -> Result<Vec<String>, PortError>;
}

/// Describes a tool's input for a prompt.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait InputFormatter: Send + Sync {
    /// The description, or `None` to show the input as JSON.
    async fn format(&self, input: &Value) -> Option<String>;
}
