//! One rule, and where it came from.

use std::fmt;
use std::sync::Arc;

use crate::text::pattern::is_catch_all;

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
    /// The administrator's policy.
    Admin,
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
            Self::Admin => "admin",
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
    /// A tool's name or a name from [`surface`](crate::model::surface). It may hold wildcards; `*` is the fallback.
    pub surface: String,
    /// The pattern as written.
    pub pattern: String,
    /// What a match gets.
    pub action: Action,
    /// What the agent, or the person who is asked, is told when this rule refuses.
    pub reason: Option<String>,
    /// Who gave it this action.
    pub origin: Origin,
    /// Where it is written, if anywhere.
    pub source: Option<Source>,
    /// Whether this ask or deny is a floor, which no other scope, grant, link or yolo weakens.
    pub locked: bool,
    /// Whether this allow or ask leaves the call to a host that has a permission flow of its own.
    pub defers: bool,
}

impl Rule {
    pub(crate) fn is_from_preset(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.file.starts_with("preset:"))
    }

    /// A rule of the user's own policy, written nowhere.
    pub fn new(surface: impl Into<String>, pattern: impl Into<String>, action: Action) -> Self {
        Self {
            surface: surface.into(),
            pattern: pattern.into(),
            action,
            reason: None,
            origin: Origin::Global,
            source: None,
            locked: false,
            defers: false,
        }
    }

    /// The top-level `"*"`, which decides what no other rule matches.
    pub fn fallback(action: Action) -> Self {
        Self::new("*", "*", action)
    }

    /// Sets what is said when this rule asks or denies.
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

    /// Makes this ask or deny a floor. It does nothing to an allow.
    #[must_use]
    pub fn locked(self) -> Self {
        Self { locked: true, ..self }
    }

    /// Leaves what this allow or ask matches to a host that has a permission flow of its own.
    #[must_use]
    pub fn deferring(self) -> Self {
        Self { defers: true, ..self }
    }

    /// Whether it is an ask or a deny that nothing outside its scope can weaken.
    pub(crate) fn is_floor(&self) -> bool {
        self.locked && self.action != Action::Allow
    }

    /// Whether it is the fallback that nobody has set.
    pub(crate) fn is_unset_fallback(&self) -> bool {
        self.is_fallback() && self.origin == Origin::Builtin
    }

    /// Whether a host's own permission flow may take its place.
    pub(crate) fn leaves_to_host(&self) -> bool {
        self.defers && !self.is_floor() && self.action != Action::Deny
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
            crate::model::surface::PRIVILEGED => {
                write!(f, "a change of user that no rule names: {}", self.action)
            }
            surface => write!(f, "{surface} \"{}\": {}", self.pattern, self.action),
        }?;
        if self.is_floor() {
            f.write_str(", locked")?;
        } else if self.leaves_to_host() {
            f.write_str(", deferring")?;
        }
        Ok(())
    }
}
