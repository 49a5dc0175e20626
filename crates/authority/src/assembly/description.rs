//! What a session is, as plain data.

use std::time::Duration;

use sayso_domain::{Action, Decision, EffectKind, Policy, Rule, Target, ToolCall};

use crate::Lineage;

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
    /// That program's own permission flow, if it has one.
    pub host_flow: Option<HostFlow>,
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
            host_flow: None,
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

/// What a host does with a call that sayso says nothing about.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostFlow {
    /// Whether the host can put sayso's asks to its user.
    pub prompts: bool,
    /// Whether the host's present mode lets edits through unasked.
    pub accepts_edits: bool,
    /// The tools that touch nothing but the host's own state, by the host's names for them.
    pub bookkeeping: Vec<String>,
}

impl HostFlow {
    /// Whether the host's flow decides `call` in sayso's place.
    pub(crate) fn takes(&self, call: &ToolCall, policy: &Policy, decision: &Decision) -> bool {
        let tool = call.host_name.as_ref().unwrap_or(&call.tool);
        let has_no_rule = || decision.findings().iter().all(|it| it.rule().is_some_and(Rule::is_fallback));
        if self.bookkeeping.contains(tool) && has_no_rule() {
            return true;
        }
        match decision.action() {
            // A host that accepts edits would still ask about a command that makes one, so that allow is said
            // aloud.
            Action::Allow => decision.defers() && !(self.accepts_edits && defers_only_edits(decision)),
            Action::Ask => policy.is_valid() && (decision.asks_by_default() || decision.defers()),
            Action::Deny => false,
        }
    }
}

/// A mode that accepts edits has accepted nothing else, such as a skill or a read outside the project.
fn defers_only_edits(decision: &Decision) -> bool {
    let mut deferring = decision.deciding().filter(|finding| finding.rule().is_some_and(|rule| rule.defers));
    deferring.all(|finding| match &finding.access.target {
        Target::Path(path) => path.direction.writes(),
        _ => finding.effect == Some(EffectKind::Edit),
    })
}
