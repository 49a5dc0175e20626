//! What an edit changes.

use sayso_domain::analysis::Change;
use sayso_domain::{Action, Origin, Rule, printable};

use super::{call_text, counted};
use crate::palette::Palette;

/// The `settings` that were loosened, the changes by their new verdicts, and then those to `past`, out of the
/// `calls` of a history.
pub fn render_edit(
    settings: &[String],
    changes: &[Change],
    past: &[Change],
    calls: u64,
    palette: Palette,
) -> String {
    let mut out = looser_settings(settings, palette) + &sections(changes, palette);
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
    let loosens = changes.iter().chain(past).map(Change::loosens).chain(settings.iter().map(|_| true));
    out + match loosens.max() {
        Some(true) => "The new policy is looser.\n",
        Some(false) => "The new policy only tightens.\n",
        None => "No call was found that the two decide differently.\n",
    }
}

/// What trusting a project's files loosens.
pub fn render_loosenings(settings: &[String], changes: &[Change], palette: Palette) -> String {
    if settings.is_empty() && changes.is_empty() {
        return "No call was found that trust would loosen.\n".to_owned();
    }
    let listed = looser_settings(settings, palette) + &sections(changes, palette);
    let what = if changes.is_empty() { "settings" } else { "calls" };
    format!("Once trusted, the project's files loosen these {what}.\n\n{listed}")
}

fn looser_settings(settings: &[String], palette: Palette) -> String {
    if settings.is_empty() {
        return String::new();
    }
    let listed: String = settings.iter().map(|setting| format!("  {}\n", printable(setting))).collect();
    format!("{}\n{listed}\n", palette.bold("Looser settings"))
}

fn sections(changes: &[Change], palette: Palette) -> String {
    let section = |title: String, belongs: &dyn Fn(&Change) -> bool| {
        let listed: String =
            changes.iter().filter(|it| belongs(it)).map(|it| with_rules(it, palette)).collect();
        if listed.is_empty() { listed } else { format!("{title}\n{listed}\n") }
    };
    let mut out = String::new();
    for (action, title) in Action::ALL.into_iter().zip(["Newly allowed", "Newly asked", "Newly denied"]) {
        out += &section(palette.verdict(action, title), &|it| it.after == action && it.before != action);
    }
    let same_verdict = [
        (true, "The same verdict, but easier to get past"),
        (false, "The same verdict, but harder to get past"),
    ];
    for (loosens, title) in same_verdict {
        out += &section(palette.bold(title), &|it| it.after == it.before && it.loosens() == loosens);
    }
    out
}

fn with_rules(change: &Change, palette: Palette) -> String {
    let line = |when: &str, action: Action, rule: Option<&Rule>| {
        let why = match rule.filter(|rule| rule.action == action) {
            Some(rule @ Rule { source: Some(source), .. }) => format!("{rule} ({source})"),
            Some(rule) if rule.origin == Origin::Builtin && rule.is_fallback() => {
                "no rule: the host decides, or else it asks".to_owned()
            }
            Some(rule) => rule.to_string(),
            None => action.to_string(),
        };
        format!("    {}\n", palette.dim(format_args!("{when} {}", printable(&why))))
    };
    let was = line("was", change.before, change.old_rule.as_ref());
    let now = line("now", change.after, change.new_rule.as_ref());
    let folder =
        change.example.cwd.as_ref().map(|cwd| format!("  (in {})", printable(cwd))).unwrap_or_default();
    format!("  {}{folder}\n{was}{now}", call_text(&change.example))
}
