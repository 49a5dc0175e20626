//! Live authority: whatever can answer an ask.

mod local;
mod parent;

use async_trait::async_trait;
use sayso_domain::{Grant, UnknownWord};

pub use local::LocalUserAuthorizer;
pub use parent::ParentAuthorizer;

use crate::{Ask, Settlement};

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
#[async_trait]
pub trait Authorizer: Send + Sync {
    /// Rules on `ask`. Dropping the future withdraws it.
    async fn authorize(&self, ask: &Ask) -> Ruling;

    /// As [`authorize`](Self::authorize), with evidence such as the name of the person who answered.
    ///
    /// A session calls this one, except on a link.
    async fn settle(&self, ask: &Ask) -> Settlement {
        self.authorize(ask).await.into()
    }
}

/// What an authorizer says.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ruling {
    /// The call may run.
    Allow {
        /// Who said so.
        by: Decider,
        /// What to remember.
        remember: Option<Remember>,
    },
    /// The call may not run.
    Deny {
        /// Who said so.
        by: Decider,
        /// What the agent is told.
        reason: Option<String>,
    },
    /// No opinion: the next authorizer is asked.
    Defer,
    /// Nobody could be asked this way, for the given cause. The next authorizer is asked.
    Unavailable(String),
    /// Somebody was asked, and did not answer in time.
    TimedOut,
    /// The host will put the ask to its user itself.
    LeftToHost,
}

impl Ruling {
    /// Allows once.
    pub fn allow() -> Self {
        Self::Allow { by: Decider::Person, remember: None }
    }

    /// Denies, with a reason for the agent.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::Deny { by: Decider::Person, reason: Some(reason.into()) }
    }

    pub(crate) fn allows(&self) -> bool {
        matches!(self, Self::Allow { .. })
    }

    /// Who allowed or denied, if anyone did.
    pub(crate) fn decider(&self) -> Option<&Decider> {
        match self {
            Self::Allow { by, .. } | Self::Deny { by, .. } => Some(by),
            _ => None,
        }
    }

    pub(crate) fn remember(&self) -> Option<&Remember> {
        match self {
            Self::Allow { remember, .. } => remember.as_ref(),
            _ => None,
        }
    }
}

impl From<Answer> for Ruling {
    fn from(answer: Answer) -> Self {
        let by = Decider::Person;
        match answer {
            Answer::Once => Self::allow(),
            Answer::Remember(remember) => Self::Allow { by, remember: Some(remember) },
            Answer::Deny(reason) => Self::Deny { by, reason: reason.filter(|it| !it.trim().is_empty()) },
        }
    }
}

/// Who gave a ruling.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decider {
    /// A person.
    Person,
    /// The link of this name.
    Link(String),
    /// A session's rules.
    Policy,
    /// A grant.
    Grant,
    /// A session's yolo.
    Yolo,
}

/// What a person says.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Allow this call.
    Once,
    /// Allow this call, and record grants.
    Remember(Remember),
    /// Deny, perhaps with a reason for the agent.
    Deny(Option<String>),
}

/// Grants, and how long they last.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remember {
    /// How long they last.
    pub lifetime: Lifetime,
    /// The ask's own grants, or the person's edits of them.
    pub grants: Vec<Grant>,
}

impl Remember {
    /// `grants`, for `lifetime`.
    pub fn new(lifetime: Lifetime, grants: Vec<Grant>) -> Self {
        Self { lifetime, grants }
    }
}

/// How long a grant lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifetime {
    /// For the session that made the call.
    Session,
    /// For the session that answers, with all of its subagents.
    WholeSession,
    /// For the requester's project.
    Project,
    /// Everywhere.
    Always,
}

impl Lifetime {
    const ALL: [Self; 4] = [Self::Session, Self::WholeSession, Self::Project, Self::Always];

    /// The word used in answers, messages and logs.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::WholeSession => "whole-session",
            Self::Project => "project",
            Self::Always => "always",
        }
    }

    /// The lifetime that `word` names.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|lifetime| lifetime.as_str() == word)
    }
}

impl std::str::FromStr for Lifetime {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        Self::from_word(word).ok_or_else(|| UnknownWord::new(word, Self::ALL.map(Self::as_str)))
    }
}

impl std::fmt::Display for Lifetime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}

/// The last resort. It refuses as "no one to ask", never as the user's denial.
#[derive(Debug, Clone)]
pub struct DenyingAuthorizer {
    cause: String,
}

impl DenyingAuthorizer {
    /// Refuses, and gives `cause`.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into() }
    }
}

#[async_trait]
impl Authorizer for DenyingAuthorizer {
    async fn authorize(&self, _ask: &Ask) -> Ruling {
        Ruling::Unavailable(self.cause.clone())
    }
}
