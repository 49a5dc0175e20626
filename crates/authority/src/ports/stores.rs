//! The ports that keep something: grants, unanswered asks and the review log.

use async_trait::async_trait;
use futures::stream::BoxStream;
use sayso_domain::{Decision, Grant};

use super::PortError;
use crate::vocabulary::{Ask, CallKey, Event, Lifetime, Owner, Preferences};

/// Where grants are kept. A store that has to wait must not block the thread.
#[async_trait]
pub trait GrantStore: Send + Sync {
    /// The grants that `query` asks for.
    fn grants(&self, query: GrantQuery<'_>) -> Result<Vec<Grant>, PortError>;

    /// Adds grants. Adding one again changes nothing. Once polled, it should finish even if it is dropped.
    async fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError>;

    /// Removes all of an owner's grants. Once polled, it should finish even if it is dropped.
    async fn clear(&self, owner: &Owner) -> Result<(), PortError>;

    /// Yields whenever grants may have been added. It is opened only while an ask waits.
    ///
    /// Without one, a waiting ask reads the store twice a second.
    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        None
    }
}

/// Which grants are wanted.
#[derive(Debug, Clone, Copy)]
pub struct GrantQuery<'a> {
    /// Whose they are.
    pub owner: &'a Owner,
    /// If there is one, a large store may leave out the grants that cannot lift this decision.
    pub asking: Option<&'a Decision>,
}

impl<'a> GrantQuery<'a> {
    /// Asks for every grant of `owner`.
    pub fn all_of(owner: &'a Owner) -> Self {
        Self { owner, asking: None }
    }
}

/// Asks that nobody could answer in time, kept so that a person can approve a retry.
pub trait AskRegister: Send + Sync {
    /// Keeps an ask.
    fn keep(&self, unanswered: Unanswered<'_>) -> Result<(), PortError>;

    /// Uses up an approval for the [`identity`](Ask::identity) of `ask`, if there is one.
    fn take_approval(&self, ask: &Ask) -> bool;

    /// For how long the person who approved `ask` wants its grants remembered. It is asked before the taking.
    fn approved_lifetime(&self, _ask: &Ask) -> Option<Lifetime> {
        None
    }

    /// Leaves an approval for `identity`, a later step of a call that a person has just allowed.
    ///
    /// Without one, a host that gates the step apart makes the person answer again.
    fn approve_step(&self, _identity: &str) {}

    /// Notes that the kept `ask` is what a host's own prompt shows about `call`.
    fn note_shown(&self, _call: &CallKey, _ask: &Ask) {}

    /// Notes that a host has run or refused `call`, so that an ask which it showed about it has been answered.
    fn note_ended(&self, _call: &CallKey) {}
}

/// An ask that the session could not get answered.
#[derive(Debug, Clone, Copy)]
pub struct Unanswered<'a> {
    /// The ask.
    pub ask: &'a Ask,
    /// Whether a host's own prompt shows it, where a person may yet answer.
    pub is_shown_by_host: bool,
}

/// The review log. A session gives it events whose secrets are masked.
pub trait ReviewLog: Send + Sync {
    /// Records `event` of `session`. `preferences` are those of the policy that the session last loaded.
    fn record(&self, session: &str, event: &Event<'_>, preferences: &Preferences) -> Result<(), PortError>;

    /// Whether it would record `event`, which is not masked yet. If not, the session spares that work.
    fn wants(&self, _event: &Event<'_>, _preferences: &Preferences) -> bool {
        true
    }
}
