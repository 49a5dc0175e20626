//! A question for a person. It carries all that a prompt shows, so no interface reads a file.

use std::sync::Arc;
use std::time::Duration;

use sayso_domain::{Access, Grant, Span, reasons_in_one_line};

use super::{Answer, Lifetime, Remember};

/// A call that the rules leave to live authority.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ask {
    /// A plain name, unique to this ask.
    pub id: String,
    /// A digest of the call's whole input, its folder and its resolved accesses. A retry has the same one.
    ///
    /// It is empty in an ask that came from another session, which alone can recognise the retry.
    pub identity: String,
    /// The agent's own id for the call, if it gave one.
    pub call_id: Option<String>,
    /// When it was raised, since the Unix epoch.
    pub created_at: Duration,
    /// Who made the call, however many sessions have passed it on.
    pub requester: Requester,
    /// The sessions that have forwarded it so far, the requester first.
    pub forwarded_by: Vec<String>,
    /// What raised it.
    pub source: AskSource,
    /// The tool's name.
    pub tool: String,
    /// The whole command, or else the path, name or URL.
    pub subject: String,
    /// Whether `subject` is a shell command, which the parts' spans point into.
    pub is_command: bool,
    /// Every part that needs approval.
    pub parts: Vec<AskingPart>,
    /// Everything that the call would do, as the requester resolved it.
    pub accesses: Vec<Arc<Access>>,
    /// What a remembered answer would record. If there are none, it can only be allowed once.
    pub grants: Vec<Grant>,
    /// Whether only a person can answer, and only once: the guard, a locked rule or an invalid file raised
    /// it.
    pub person_only: bool,
    /// Whether it is to be put to no person, so that only rules, grants and links can settle it.
    pub unattended: bool,
    /// What the call would change, or its arguments.
    pub preview: Option<Preview>,
    /// What else the person should know, such as that a policy file is invalid.
    pub notes: Vec<String>,
}

impl Ask {
    /// Whether it comes from another session.
    pub fn is_forwarded(&self) -> bool {
        !self.forwarded_by.is_empty()
    }

    /// The lifetimes that an answer can be remembered for, the shortest first.
    pub fn lifetimes(&self) -> Vec<Lifetime> {
        if self.person_only || self.grants.is_empty() {
            Vec::new()
        } else if self.is_forwarded() {
            vec![Lifetime::Session, Lifetime::WholeSession, Lifetime::Project, Lifetime::Always]
        } else {
            vec![Lifetime::Session, Lifetime::Project, Lifetime::Always]
        }
    }

    /// The answer that remembers its grants for `lifetime`. `patterns` are a person's edits of them, in
    /// order.
    pub fn remember(&self, lifetime: Lifetime, patterns: &[String]) -> Answer {
        let edited = |(at, grant): (usize, &Grant)| match patterns.get(at) {
            Some(pattern) => grant.edited(pattern),
            None => grant.clone(),
        };
        Answer::Remember(Remember::new(lifetime, self.grants.iter().enumerate().map(edited).collect()))
    }

    /// The same ask about a call that no rule asks about, for a reason that only a person can weigh.
    pub(crate) fn because(self, why: &str) -> Self {
        let whole = AskingPart {
            // No policy judges this surface, so a parent cannot allow the call by its rules.
            surface: "(undo)".to_owned(),
            subject: self.subject.clone(),
            explanation: why.to_owned(),
            ..AskingPart::default()
        };
        Self { parts: vec![whole], grants: Vec::new(), person_only: true, ..self }
    }

    /// One line that says what needs approval, and why.
    pub fn summary(&self) -> String {
        const SHOWN: usize = 8;
        let reason = |part: &AskingPart| (format!("`{:.200}`", part.subject), part.explanation.clone());
        let reasons = Vec::from_iter(self.parts.iter().take(SHOWN).map(reason));
        let mut lines = Vec::from_iter((!reasons.is_empty()).then(|| reasons_in_one_line(&reasons)));
        lines.extend((self.parts.len() > SHOWN).then(|| format!("and {} more", self.parts.len() - SHOWN)));
        lines.extend(self.notes.iter().cloned());
        lines.join("; ")
    }
}

/// The session that made a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requester {
    /// Its id.
    pub session: String,
    /// Its agent's name.
    pub agent: Option<String>,
    /// Its project root.
    pub root: String,
    /// The folder that the call runs in.
    pub cwd: String,
    /// The program that the agent runs in.
    pub host: Option<String>,
    /// The git branch that is checked out where the call runs. Only an ask has it.
    pub branch: Option<String>,
}

/// What raised an ask.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AskSource {
    /// A tool call.
    #[default]
    ToolCall,
    /// `/skill:NAME`, typed as input.
    SkillInput,
    /// A read of a skill's files.
    SkillRead,
}

impl AskSource {
    /// The word used in messages and logs.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ToolCall => "tool_call",
            Self::SkillInput => "skill_input",
            Self::SkillRead => "skill_read",
        }
    }
}

/// One part of a call that needs approval.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AskingPart {
    /// The index of its access in [`Ask::accesses`].
    pub access: usize,
    /// The surface that asks.
    pub surface: String,
    /// The command, path or name.
    pub subject: String,
    /// Where it stands in the command.
    pub span: Option<Span>,
    /// The pattern of the rule that asks.
    pub pattern: Option<String>,
    /// The reason that the rule gives.
    pub reason: Option<String>,
    /// The rule with its file and line, or what stood in for one.
    pub explanation: String,
}

/// What a prompt shows below the subject.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preview {
    /// Text that would be replaced, to be shown as a diff.
    Change {
        /// The text now.
        before: String,
        /// The text afterwards.
        after: String,
    },
    /// Anything else.
    Text(String),
}
