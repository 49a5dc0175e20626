//! What a session tells its observers and its review log.

use sayso_domain::ToolCall;

use super::{Ask, CallEnd, Outcome, Requester, Ruling, Silence};

/// Something that happened in a session.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A call raised an ask.
    #[non_exhaustive]
    Waiting {
        /// The call.
        call: &'a ToolCall,
        /// Its ask.
        ask: &'a Ask,
    },
    /// A prompt is about to be shown here.
    Prompted(&'a Ask),
    /// A call was settled. It comes once for each call that is neither cancelled nor left to the host.
    #[non_exhaustive]
    Decided {
        /// The call.
        call: &'a ToolCall,
        /// Who made it.
        requester: &'a Requester,
        /// How it ended.
        outcome: &'a Outcome,
    },
    /// A call was cancelled while its ask waited.
    Withdrawn(&'a Ask),
    /// An ask was sent on.
    #[non_exhaustive]
    Forwarded {
        /// The ask.
        ask: &'a Ask,
        /// Where to.
        address: &'a str,
    },
    /// An ask that was sent on has ended.
    #[non_exhaustive]
    Returned {
        /// The ask.
        ask: &'a Ask,
        /// Where it was sent.
        address: &'a str,
        /// What came back, or why nothing did.
        ruling: &'a Ruling,
    },
    /// Another session's ask was answered here.
    #[non_exhaustive]
    Served {
        /// The ask.
        ask: &'a Ask,
        /// The answer.
        ruling: &'a Ruling,
    },
    /// Something failed, and the session went on.
    Warning(&'a str),
    /// A call was left to the host's own permission flow, so it has no outcome here.
    #[non_exhaustive]
    LeftToHost {
        /// The call.
        call: &'a ToolCall,
        /// Who made it.
        requester: &'a Requester,
        /// What the rules said, and why the session does not.
        silence: &'a Silence,
    },
    /// The program that was to run a call has said how it ended.
    #[non_exhaustive]
    Ended {
        /// The call.
        call: &'a ToolCall,
        /// Who made it.
        requester: &'a Requester,
        /// How it ended.
        end: &'a CallEnd,
    },
    /// A confined server's port has been opened on the machine's loopback.
    #[non_exhaustive]
    PortPublished {
        /// The port.
        port: u16,
    },
    /// The sandbox refused something to a call that it held.
    #[non_exhaustive]
    SandboxRefused {
        /// The call.
        call: &'a ToolCall,
        /// Who made it.
        requester: &'a Requester,
        /// What the model was told.
        note: &'a str,
    },
}
