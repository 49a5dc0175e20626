//! What a person says to an ask.

use sayso_domain::{Grant, UnknownWord};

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
