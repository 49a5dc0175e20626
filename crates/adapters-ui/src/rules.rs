//! The configured rules, as a table.

use sayso_domain::{EffectKind, Policy, Rule, Scope, printable, surface};
use unicode_width::UnicodeWidthStr;

use crate::palette::Palette;

const WIDEST_COLUMN: usize = 48;

/// Lists every scope's rules with their configured actions, in the order in which they count.
pub fn render_rules(policy: &Policy, palette: Palette) -> String {
    let mut out = String::new();
    for scope in policy.scopes() {
        let rules = scope.ordered_rules();
        let rules: Vec<&Rule> = rules.iter().collect();
        for of_file in rules.chunk_by(|left, right| file(left) == file(right)) {
            out += &table(of_file, scope, palette);
        }
    }
    if out.is_empty() {
        out += "No rules, so every call asks. `sayso init` writes a policy to start from.\n";
    }
    if policy.is_yolo() {
        out += "Yolo is on: every ask above is allowed. Denies, locked asks and the guard hold.\n";
    }
    if !policy.is_valid() {
        out += "A policy file is invalid: every allow above asks until it is fixed.\n";
    }
    out
}

fn file(rule: &Rule) -> &str {
    rule.source.as_ref().map_or("rules set in code", |source| &source.file)
}

/// The rules of one file, of which there is at least one.
fn table(rules: &[&Rule], scope: &Scope, palette: Palette) -> String {
    let standing = match (scope.valid, scope.trusted) {
        (false, _) => ", invalid: it can only tighten",
        (_, false) => ", untrusted: it can only tighten",
        _ => "",
    };
    let title = palette.bold(printable(file(rules[0])));
    let mut out = format!("{title} ({}{standing})\n", rules[0].origin.as_str());
    let widest = |text: fn(&Rule) -> &str| {
        rules.iter().map(|rule| printable(text(rule)).width()).max().unwrap_or(0).min(WIDEST_COLUMN)
    };
    let surfaces = widest(|rule| &rule.surface);
    let patterns = widest(|rule| &rule.pattern);
    for rule in rules {
        let line = palette.dim(format_args!("{:>5}", rule.source.as_ref().map_or(0, |source| source.line)));
        let surface = padded(&rule.surface, surfaces);
        let pattern = padded(&rule.pattern, patterns);
        let action = palette.verdict(rule.action, rule.action);
        out += &format!("{line}  {surface}  {pattern}  {action}{}\n", remarks(rule));
    }
    out + "\n"
}

fn padded(text: &str, width: usize) -> String {
    let text = printable(text);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn remarks(rule: &Rule) -> String {
    let mark = match (rule.locked, rule.defers) {
        (true, _) => ", locked",
        (_, true) => ", deferring",
        _ => "",
    };
    match (&rule.reason, EffectKind::from_word(&rule.pattern)) {
        (Some(reason), _) => format!("{mark}  {}", printable(reason)),
        (None, Some(effect)) if rule.surface == surface::EFFECT => {
            format!("{mark}  ({})", effect.description())
        }
        _ => mark.to_owned(),
    }
}
