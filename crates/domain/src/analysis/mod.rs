//! Working on a policy: what is wrong with it, what an edit changes, and which rules would save prompts.

mod causes;
mod diff;
mod lint;
mod replay;
mod suggest;

pub use causes::PromptCauses;
pub use diff::{Change, Comparison, HistoryComparison, compare};
pub use lint::{Lint, LintKind, lint};
pub use suggest::{Advice, Advisor, Suggestion};

use crate::rule::Rule;
use crate::surface;

/// Stands for whatever a wildcard could match. Real rules are unlikely to name it.
const FILLER: &str = "xyz";

/// The tools whose own patterns match a path.
pub(crate) const FILE_TOOLS: [&str; 6] = ["read", "write", "edit", "ls", "grep", "find"];

/// Whether `rule` is consulted on `surface`, as the fallback never is.
fn counts_on(rule: &Rule, surface: &str) -> bool {
    match surface {
        _ if rule.is_fallback() => false,
        surface::UNREADABLE => rule.surface == surface,
        _ => surface::applies(&rule.surface, surface),
    }
}

/// A text that `pattern` matches.
fn instance(pattern: &str) -> String {
    pattern.replace('*', FILLER).replace('?', "q")
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}
