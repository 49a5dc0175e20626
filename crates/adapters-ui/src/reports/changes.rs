//! What an edit changes.

use sayso_domain::analysis::Change;
use sayso_domain::{Action, Rule, printable};

use super::{call_text, counted};
use crate::Palette;

/// The changes by their new verdicts, and then those to `past`, out of the `calls` of a history.
pub fn render_changes(changes: &[Change], past: &[Change], calls: u64, palette: Palette) -> String {
    let mut out = String::new();
    for (action, title) in Action::ALL.into_iter().zip(["Newly allowed", "Newly asked", "Newly denied"]) {
        let listed: String =
            changes.iter().filter(|it| it.after == action).map(|it| with_rules(it, palette)).collect();
        if !listed.is_empty() {
            out += &format!("{}\n{listed}\n", palette.verdict(action, title));
        }
    }
    if calls > 0 {
        let changed: u64 = past.iter().map(|change| change.count).sum();
        out += &format!(
            "{}\n",
            palette.bold(format_args!("{changed} of {} would go differently", counted(calls, "past call")))
        );
        out.extend(past.iter().map(|it| {
            format!("{:>7}  {} -> {}  {}\n", it.count, it.before, it.after, call_text(&it.example))
        }));
        out.push('\n');
    }
    out + match changes.iter().chain(past).map(Change::loosens).max() {
        Some(true) => "The new policy is looser.\n",
        Some(false) => "The new policy only tightens.\n",
        None => "No call was found that the two decide differently.\n",
    }
}

fn with_rules(change: &Change, palette: Palette) -> String {
    let line = |when: &str, action: Action, rule: Option<&Rule>| {
        let source = rule
            .and_then(|rule| rule.source.as_ref())
            .map(|source| format!(" ({source})"))
            .unwrap_or_default();
        let why = rule
            .filter(|rule| rule.action == action)
            .map_or_else(|| action.to_string(), |rule| format!("{rule}{source}"));
        format!("    {}\n", palette.dim(format_args!("{when} {}", printable(&why))))
    };
    let (was, now) = (
        line("was", change.before, change.old_rule.as_ref()),
        line("now", change.after, change.new_rule.as_ref()),
    );
    format!("  {}\n{was}{now}", call_text(&change.example))
}
