//! One rule, and where it came from.

use std::fmt;
use std::sync::Arc;

use crate::pattern::is_catch_all;

/// What happens to a call. The order is that of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// The call runs.
    Allow,
    /// A person decides.
    Ask,
    /// The call is refused.
    Deny,
}

impl Action {
    /// Every action, loosest first.
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    /// The word used in policies.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    /// The action that `word` names.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|action| action.as_str() == word)
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Who gave a rule its action.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// A default of sayso's own.
    Builtin,
    /// MCP discovery, which any MCP allow opens.
    Baseline,
    /// The user's own policy.
    #[default]
    Global,
    /// The project's policy.
    Project,
    /// One of the user's agent files.
    Agent,
    /// One of the project's agent files.
    ProjectAgent,
    /// An ask that yolo turned into an allow.
    Yolo,
    /// An allow that became an ask because a policy file is invalid.
    FailClosed,
}

impl Origin {
    /// The word used in logs and events.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::Baseline => "baseline",
            Self::Global => "global",
            Self::Project => "project",
            Self::Agent => "agent",
            Self::ProjectAgent => "project-agent",
            Self::Yolo => "yolo",
            Self::FailClosed => "fail-closed",
        }
    }
}

/// The place where a rule is written.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The file's path, or a label such as `preset:everyday`.
    pub file: Arc<str>,
    /// The line, counted from one.
    pub line: usize,
}

impl Source {
    /// A line of a file.
    pub fn new(file: impl Into<Arc<str>>, line: usize) -> Self {
        Self { file: file.into(), line }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Gives an action to whatever matches a pattern on a surface.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// A tool's name or a name from [`surface`](crate::surface). It may hold wildcards; `*` is the fallback.
    pub surface: String,
    /// The pattern as written.
    pub pattern: String,
    /// What a match gets.
    pub action: Action,
    /// What the agent is told when this rule denies.
    pub reason: Option<String>,
    /// Who gave it this action.
    pub origin: Origin,
    /// Where it is written, if anywhere.
    pub source: Option<Source>,
}

impl Rule {
    /// A rule of the user's own policy, written nowhere.
    pub fn new(surface: impl Into<String>, pattern: impl Into<String>, action: Action) -> Self {
        Self {
            surface: surface.into(),
            pattern: pattern.into(),
            action,
            reason: None,
            origin: Origin::Global,
            source: None,
        }
    }

    /// The top-level `"*"`, which decides what no other rule matches.
    pub fn fallback(action: Action) -> Self {
        Self::new("*", "*", action)
    }

    /// Sets what the agent is told on a deny.
    #[must_use]
    pub fn with_reason(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// Sets the origin.
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Sets the place where it is written.
    #[must_use]
    pub fn with_source(self, source: Source) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Whether this is the top-level `"*"`.
    pub fn is_fallback(&self) -> bool {
        self.surface == "*"
    }

    /// Whether the pattern matches everything, so that the rule names nothing.
    pub fn is_catch_all(&self) -> bool {
        is_catch_all(&self.pattern)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.surface.as_str() {
            "*" => write!(f, "the fallback \"*\": {}", self.action),
            crate::surface::PRIVILEGED => write!(f, "a change of user that no rule names: {}", self.action),
            surface => write!(f, "{surface} \"{}\": {}", self.pattern, self.action),
        }
    }
}
