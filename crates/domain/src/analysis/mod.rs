//! Working on a policy: what is wrong with it, what an edit changes, and which rules would save prompts.

mod causes;
mod cover;
mod diff;
mod examples;
mod lint;
mod replay;
mod settings;
mod suggest;
mod tracked;
mod trust;
mod unify;
mod variants;

pub use causes::PromptCauses;
pub use diff::{Change, Comparison, HistoryComparison, compare};
pub use lint::{Lint, LintKind, lint, lost_refusals};
pub use settings::loosened_settings;
pub use suggest::{Advice, Advisor, Suggestion};
pub use tracked::tracked_secrets;
pub use trust::{ignored_for_lack_of_trust, once_trusted};

use crate::model::rule::Rule;
use crate::model::surface;
use crate::model::surface::FILE_TOOLS;

/// Stands for whatever a wildcard could match. Real rules are unlikely to name it.
const FILLER: &str = "xyz";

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
