//! What one call needs of its sandbox.

/// What one call needs beyond the default plan.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// What the call does with git.
    pub git: GitUse,
    /// Whether its programs are known only to look. No stand-in holds a free name then, or shows in its listings.
    pub only_looks: bool,
    /// Absolute paths outside the project that it is allowed to read.
    pub read: Vec<String>,
    /// Absolute paths outside the project that it is allowed to write.
    pub write: Vec<String>,
}

/// What a call does with git. The order is that of how much it needs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GitUse {
    /// It does not run git.
    #[default]
    None,
    /// It runs git only to look.
    Reads,
    /// It may change a repository.
    Writes,
}

impl GitUse {
    /// The word used on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Reads => "reads",
            Self::Writes => "writes",
        }
    }

    /// The use that `word` names.
    pub fn from_word(word: &str) -> Option<Self> {
        [Self::None, Self::Reads, Self::Writes].into_iter().find(|it| it.as_str() == word)
    }
}
