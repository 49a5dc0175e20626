//! How a call starts and ends in a host that has a permission flow of its own.

use sayso_domain::{Decision, ToolCall};

use super::Outcome;

/// What a session says of a call that a host could also decide by itself.
#[derive(Debug, Clone)]
#[must_use = "a call may run only if its outcome allows it, or its host does"]
pub enum Gating {
    /// The session has settled the call.
    Outcome(Outcome),
    /// The session says nothing, so the host's own flow decides.
    Silence(Silence),
}

impl Gating {
    /// What the rules said. If it has a confinement, the call may run only inside that, whoever allows it.
    pub fn decision(&self) -> &Decision {
        match self {
            Self::Outcome(outcome) => outcome.decision(),
            Self::Silence(silence) => &silence.decision,
        }
    }

    /// The outcome, unless the call is left to the host.
    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::Outcome(outcome) => Some(outcome),
            Self::Silence(_) => None,
        }
    }
}

/// A call that is left to its host.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Silence {
    /// What the rules said. It is never a denial.
    pub decision: Decision,
    /// Why the session does not say so.
    pub reason: WhyLeft,
}

/// Why a call is left to its host.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum WhyLeft {
    /// The tool touches nothing but the host's own state, and no rule names it.
    Bookkeeping,
    /// No rule speaks of the call.
    NoRule,
    /// A rule defers to the host.
    Deferred,
    /// An allow would skip a check that the user chose with the host's mode.
    Mode,
    /// Only a catch-all rule asks, about files that the host lets its agent use.
    WorkingFiles,
    /// Code would have run confined and unasked, but what it changes could not be undone.
    NoSnapshot,
}

impl WhyLeft {
    /// The word used in the log.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Bookkeeping => "bookkeeping",
            Self::NoRule => "no_rule",
            Self::Deferred => "deferred",
            Self::Mode => "mode",
            Self::WorkingFiles => "working_files",
            Self::NoSnapshot => "no_snapshot",
        }
    }
}

/// One call of one session.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallKey {
    /// The session's id.
    pub session: String,
    /// The same when the call begins and when it ends. It may hold a secret, so keep only a digest of it.
    pub call: String,
}

impl CallKey {
    /// Some hosts give a call no id. They repeat what it was about.
    pub(crate) fn new(session: &str, call: &ToolCall) -> Self {
        let subject =
            || format!("{} {}", call.tool, call.text("command").or(call.text("path")).unwrap_or_default());
        Self { session: session.to_owned(), call: call.id.clone().unwrap_or_else(subject) }
    }
}

/// How a call ended, as the program that ran it tells.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallEnd {
    /// The tool ran, and is not known to have failed.
    Ran,
    /// The tool ran and failed.
    Failed,
    /// The host refused it, perhaps with a reason.
    Refused(Option<String>),
}
