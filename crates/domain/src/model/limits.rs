//! The sizes past which a call is denied without being read.

use std::fmt;

/// The longest command that is read, in bytes.
pub(crate) const MAX_COMMAND_BYTES: usize = 4 << 20;
/// The longest host payload or batch line that is read, in bytes.
pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;
/// The longest policy file that is read, in bytes.
pub const MAX_POLICY_BYTES: usize = 16 << 20;

pub(crate) const MAX_NESTING: usize = 32;
pub(crate) const MAX_WORDS: usize = 200_000;
/// More words than this from one expansion make it unreadable.
pub(crate) const MAX_EXPANSION: usize = 10_000;
pub(crate) const OVER_MAX_EXPANSION: &str = "an expansion of more than 10,000 words";
/// How many files and folders the searches of one call may pass under `deepPaths`.
pub(crate) const MAX_SEARCHED: usize = 200_000;
pub(crate) const OVER_MAX_SEARCHED: &str = "a search of more than 200,000 files";
/// What reading one command may cost, in bytes of expanded text. Loops and functions are read more than once.
pub(crate) const MAX_WORK: usize = 48 << 20;
/// The cost of one word or path, besides its text.
pub(crate) const WORK_PER_WORD: usize = 128;
/// A wrapper with more words, or with a longer one, is not spelt again for the commands inside it.
pub(crate) const MAX_RESPELT_WORDS: usize = 256;
pub(crate) const MAX_RESPELT_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    CommandSize,
    Nesting,
    Words,
    Work,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CommandSize => {
                write!(f, "the command is over the limit of {} MiB", MAX_COMMAND_BYTES >> 20)
            }
            Self::Nesting => write!(f, "the command is over the nesting limit of {MAX_NESTING}"),
            Self::Words => write!(f, "the command is over the parser's limit of {MAX_WORDS} words"),
            Self::Work => write!(f, "the command is over the expansion limit of {} MiB", MAX_WORK >> 20),
        }
    }
}
