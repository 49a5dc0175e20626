//! A problem with a policy, and its likely fix.

use std::fmt;
use std::ops::Range;

use super::rule::Source;

/// How much a problem matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The policy works, but perhaps not as meant.
    Warning,
    /// The file is invalid.
    Error,
}

/// A problem with a policy.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
    /// Where it is.
    pub source: Option<Source>,
    /// The text of that line, and the bytes of it that are wrong.
    pub snippet: Option<(String, Range<usize>)>,
}

impl Diagnostic {
    /// A diagnostic without a fix or a snippet.
    pub fn new(severity: Severity, message: impl Into<String>, source: Option<Source>) -> Self {
        Self { severity, message: message.into(), fix: None, source, snippet: None }
    }

    /// Sets the fix.
    #[must_use]
    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.iter().try_for_each(|source| write!(f, "{source}: "))?;
        f.write_str(&self.message)?;
        self.fix.iter().try_for_each(|fix| write!(f, " ({fix})"))
    }
}

/// The one of `known` that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = Some(word.trim().to_lowercase()).filter(|word| word.len() <= 64)?;
    let distances =
        known.into_iter().map(|known| (strsim::damerau_levenshtein(&word, &known.to_lowercase()), known));
    distances
        .filter(|(distance, known)| *distance <= known.len().div_ceil(3).min(3))
        .min()
        .map(|(_, known)| known)
}
