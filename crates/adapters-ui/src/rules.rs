//! The configured rules, as a table.

use sayso_domain::{Policy, printable};
use unicode_width::UnicodeWidthStr;

use crate::Palette;

/// Lists every scope's rules with their configured actions, in the order in which they count.
pub fn render_rules(policy: &Policy, palette: Palette) -> String {
    const WIDEST_COLUMN: usize = 48;
    let mut out = String::new();
    for scope in policy.scopes() {
        let rules = scope.ordered_rules();
        let Some(first) = rules.iter().next() else { continue };
        let file = first.source.as_ref().map_or("rules set in code", |source| &source.file);
        let standing = match (scope.valid, scope.trusted) {
            (false, _) => ", invalid: it can only tighten",
            (_, false) => ", untrusted: it can only tighten",
            _ => "",
        };
        out += &format!("{} ({}{standing})\n", palette.bold(printable(file)), first.origin.as_str());
        let widest = |text: fn(&sayso_domain::Rule) -> &str| {
            rules.iter().map(|rule| printable(text(rule)).width()).max().unwrap_or(0).min(WIDEST_COLUMN)
        };
        let (surfaces, patterns) = (widest(|rule| &rule.surface), widest(|rule| &rule.pattern));
        for rule in rules.iter() {
            let padded = |text: &str, width: usize| {
                format!("{}{}", printable(text), " ".repeat(width.saturating_sub(printable(text).width())))
            };
            let line =
                palette.dim(format_args!("{:>5}", rule.source.as_ref().map_or(0, |source| source.line)));
            let reason =
                rule.reason.as_ref().map(|reason| format!("  {}", printable(reason))).unwrap_or_default();
            let action = palette.verdict(rule.action, rule.action);
            out += &format!(
                "{line}  {}  {}  {action}{reason}\n",
                padded(&rule.surface, surfaces),
                padded(&rule.pattern, patterns)
            );
        }
        out.push('\n');
    }
    if out.is_empty() {
        out += "No rules, so every call asks. `sayso init` writes a policy to start from.\n";
    }
    if policy.is_yolo() {
        out += "Yolo is on: every ask above is allowed. Denies and the guard hold.\n";
    }
    if !policy.is_valid() {
        out += "A policy file is invalid: every allow above asks until it is fixed.\n";
    }
    out
}
