//! Suggested rules.

use sayso_domain::analysis::{Advice, Suggestion};
use sayso_domain::printable;

use super::{counted, shortened};
use crate::palette::Palette;

/// Each suggestion with its count and examples, and the prompts before and after.
pub fn render_advice(advice: &Advice, palette: Palette) -> String {
    let Advice { calls, prompts_before: before, prompts_after: after, suggestions, .. } = advice;
    let calls = counted(*calls, "call");
    if suggestions.is_empty() {
        return format!(
            "{} in {calls}. No safe rule would save more than one.\n",
            counted(*before, "prompt")
        );
    }
    let listed: String =
        suggestions.iter().map(|suggestion| render_suggestion(suggestion, palette)).collect();
    let rules = suggestions.iter().map(|suggestion| 1 + suggestion.exceptions.len() as u64).sum();
    let (rules, fewer) = (counted(rules, "rule"), (before - after) * 100 / before.max(&1));
    format!(
        "{}\n{listed}\nPrompts in {calls}: {before} before, {after} after {rules} ({fewer}% fewer).\n",
        palette.dim("saves  rule")
    )
}

/// One suggestion.
pub fn render_suggestion(suggestion: &Suggestion, palette: Palette) -> String {
    let mut out =
        format!("{:>5}  {}\n", suggestion.count, palette.bold(printable(&suggestion.rule.to_string())));
    out.extend(
        suggestion.exceptions.iter().map(|ask| format!("       but {}\n", printable(&ask.to_string()))),
    );
    out.extend(
        suggestion.examples.iter().map(|example| format!("         {}\n", palette.dim(shortened(example)))),
    );
    out
}
