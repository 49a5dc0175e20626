//! The results of checking a set-up, each with its fix.

use sayso_domain::{Action, printable};

use crate::palette::Palette;

/// How a check came out, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Health {
    /// All is well.
    Ok,
    /// Worth knowing.
    Note,
    /// It works, but perhaps not as meant.
    Warning,
    /// It needs fixing.
    Problem,
}

impl Health {
    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Problem => "problem",
        }
    }
}

/// One thing that was checked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// One word for what was checked.
    pub subject: String,
    /// How it came out.
    pub health: Health,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Check {
    /// A check without a fix.
    pub fn new(subject: impl Into<String>, health: Health, message: impl Into<String>) -> Self {
        Self { subject: subject.into(), health, message: message.into(), fix: None }
    }

    /// Sets the fix.
    #[must_use]
    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

/// Draws each check on a line, with its fix below.
pub fn render_checks(checks: &[Check], palette: Palette) -> String {
    let render = |check: &Check| {
        let word = format!("{:8}", check.health.as_str());
        let word = match check.health {
            Health::Ok => palette.verdict(Action::Allow, word),
            Health::Note => palette.dim(word),
            Health::Warning => palette.verdict(Action::Ask, word),
            Health::Problem => palette.verdict(Action::Deny, word),
        };
        let fix = check.fix.as_ref().map(|fix| format!("{:18}fix: {}\n", "", printable(fix)));
        format!(
            "{word} {:8} {}\n{}",
            printable(&check.subject),
            printable(&check.message),
            fix.unwrap_or_default()
        )
    };
    checks.iter().map(render).collect()
}
