//! Remembered answers.

use std::fmt;

use crate::pattern::pattern_matches;
use crate::surface;

/// A person's standing yes. It turns an ask into an allow, and never lifts a deny.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Grant {
    /// The surface that it applies on.
    pub surface: String,
    /// What it covers.
    pub pattern: String,
    /// Whether `pattern` is plain text, in which `*` and `?` stand for themselves.
    pub exact: bool,
}

impl Grant {
    /// A grant of whatever matches `pattern`.
    pub fn new(surface: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self { surface: surface.into(), pattern: pattern.into(), exact: false }
    }

    /// A grant of exactly `text`.
    pub fn exact(surface: impl Into<String>, text: impl Into<String>) -> Self {
        Self { exact: true, ..Self::new(surface, text) }
    }

    /// The grant after a person has edited its pattern. Wildcards that they type are wildcards, and a blank
    /// pattern changes nothing.
    #[must_use]
    pub fn edited(&self, pattern: &str) -> Self {
        if pattern == self.pattern || pattern.trim().is_empty() {
            self.clone()
        } else {
            Self::new(&self.surface, pattern)
        }
    }

    pub(crate) fn applies_on(&self, surface: &str) -> bool {
        surface::applies(&self.surface, surface)
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        if self.exact { self.pattern == text } else { pattern_matches(&self.pattern, text) }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exactly = if self.exact { "exactly " } else { "" };
        write!(f, "{} {exactly}\"{}\"", self.surface, self.pattern.replace(crate::access::UNKNOWN, "…"))
    }
}
