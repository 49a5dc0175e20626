//! What a session is, as plain data.

use std::time::Duration;

use crate::vocabulary::Lineage;

/// All that [`Session::assemble`](crate::Session::assemble) needs beside the ports.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The id that subagents name as their parent, and the address that the session serves.
    pub id: String,
    /// What it is for.
    pub role: Role,
    /// Its place in its tree.
    pub lineage: Lineage,
    /// The agent whose files apply, and whom prompts name.
    pub agent: Option<String>,
    /// The name of the program that the agent runs in, which prompts and the log show.
    pub host: Option<String>,
    /// Whether that program can show the session's asks in its own prompt.
    pub host_shows_asks: bool,
    /// Whether the program's author is told of tools that sayso cannot read. A host's user could not mend that.
    pub advises_author: bool,
    /// The name of the person who answers here.
    pub person: Option<String>,
    /// The longest that one of its calls may wait, through everyone who is asked.
    pub longest_wait: Option<Duration>,
    /// Whether no person is to be asked. What rules and links leave open is refused at once, and kept.
    pub unattended: bool,
}

impl Description {
    /// An agent's session that is no subagent, and has no host.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            role: Role::Agent,
            lineage: Lineage::Root,
            agent: None,
            host: None,
            host_shows_asks: false,
            advises_author: false,
            person: None,
            longest_wait: None,
            unattended: false,
        }
    }
}

/// What a session is for.
///
/// An inbox never passes an ask to another inbox. With the id [`GENERAL_INBOX`](crate::GENERAL_INBOX) it
/// serves every project, and so has no rules or parent. With any other it stands in for that session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It gates an agent's calls, and serves that agent's subagents.
    Agent,
    /// It puts the asks of other sessions to a person.
    Inbox,
    /// It is an inbox that also serves [`PRIORITY_INBOX`](crate::PRIORITY_INBOX), ahead of sessions' own
    /// prompts.
    PriorityInbox,
}
