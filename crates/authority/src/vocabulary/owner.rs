//! Whom grants belong to.

use std::time::Duration;

use super::Lifetime;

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
