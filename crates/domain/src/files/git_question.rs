//! The questions about a repository that only git can answer.

/// Asks for the names of some files, and never for what they hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GitQuestion {
    /// Which files.
    pub files: GitFiles,
    /// Revisions, and the options that only choose commits.
    pub revisions: Vec<String>,
    /// With none, the whole checkout counts.
    pub pathspecs: Vec<String>,
}

/// The kinds of [`GitQuestion`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitFiles {
    /// Those in the index.
    Tracked,
    /// Those that are neither in the index nor ignored.
    Untracked,
    /// Those in which the index differs from the revision, or from `HEAD`.
    Staged,
    /// Those in which two revisions differ.
    Compared,
    /// Those that the chosen commits change.
    Committed,
}

/// Why a [`GitQuestion`] has no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoGitAnswer {
    /// Git refused it, as it does a revision that is no commit.
    Refused,
    /// Git could not be run, or took too long.
    Unknown,
}
