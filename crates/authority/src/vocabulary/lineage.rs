//! Where a session stands among others, and the addresses that they reach each other at.

/// The address of the inbox that takes the asks which nobody else can answer.
pub const GENERAL_INBOX: &str = "sayso-inbox";
/// The address of an inbox that comes before a host's own prompt.
pub const PRIORITY_INBOX: &str = "sayso-inbox-all";

/// A session's place in its tree.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lineage {
    /// It is no subagent.
    Root,
    /// It is a subagent of the session with this id.
    Child(String),
    /// It is a subagent, but nothing says whose. The text says what was checked.
    Orphan(String),
}
