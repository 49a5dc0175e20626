//! Remembered answers.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::effect::EffectSet;
use super::surface;
use crate::text::pattern::pattern_matches;

/// A person's standing yes. It turns an ask into an allow, and never lifts a deny.
///
/// Grants compare by what they name. [`is_identical`](Self::is_identical) compares their effects too.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Grant {
    /// The surface that it applies on.
    pub surface: String,
    /// What it covers.
    pub pattern: String,
    /// Whether `pattern` is plain text, in which `*` and `?` stand for themselves.
    pub exact: bool,
    /// The effects of the command that was approved. If they are given, it covers no command with others.
    pub effects: Option<EffectSet>,
    /// The id of the ask that it was given for, if another session saved it. It does not change what is covered.
    pub answers: Option<String>,
}

impl Grant {
    /// A grant of whatever matches `pattern`.
    pub fn new(surface: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self { surface: surface.into(), pattern: pattern.into(), exact: false, effects: None, answers: None }
    }

    /// A grant of exactly `text`.
    pub fn exact(surface: impl Into<String>, text: impl Into<String>) -> Self {
        Self { exact: true, ..Self::new(surface, text) }
    }

    /// Limits it to commands that have no effect beyond `effects`.
    #[must_use]
    pub fn with_effects(self, effects: EffectSet) -> Self {
        Self { effects: Some(effects), ..self }
    }

    /// The grant after a person has edited its pattern. Wildcards that they type are wildcards, and a blank
    /// pattern changes nothing.
    #[must_use]
    pub fn edited(&self, pattern: &str) -> Self {
        if pattern == self.pattern || pattern.trim().is_empty() {
            self.clone()
        } else {
            Self { effects: self.effects, ..Self::new(&self.surface, pattern) }
        }
    }

    /// Whether `other` covers the very same calls, so that a store need keep only one of the two.
    pub fn is_identical(&self, other: &Self) -> bool {
        self == other && self.effects == other.effects
    }

    /// Whether it opens one more thing in the sandbox. It then counts for every confined call, asking or not.
    pub fn opens_sandbox(&self) -> bool {
        self.surface == surface::SANDBOX_ACCESS
    }

    fn name(&self) -> (&str, &str, bool) {
        (&self.surface, &self.pattern, self.exact)
    }

    /// A file that may be overwritten may be read.
    pub(crate) fn applies_on(&self, surface: &str) -> bool {
        let writing = match surface {
            surface::EXTERNAL_READ => Some(surface::EXTERNAL_WRITE),
            // A pattern could hold secrets that nobody was asked about.
            surface::PATH_READ if self.exact => Some(surface::PATH_WRITE),
            _ => None,
        };
        [surface].into_iter().chain(writing).any(|surface| surface::applies(&self.surface, surface))
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        if self.exact { self.pattern == text } else { pattern_matches(&self.pattern, text) }
    }
}

impl PartialEq for Grant {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Grant {}

impl Hash for Grant {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().hash(hasher);
    }
}

impl PartialOrd for Grant {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Grant {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(&other.name())
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exactly = if self.exact { "exactly " } else { "" };
        write!(
            f,
            "{} {exactly}\"{}\"",
            self.surface,
            self.pattern.replace(crate::model::access::UNKNOWN, "…")
        )
    }
}
