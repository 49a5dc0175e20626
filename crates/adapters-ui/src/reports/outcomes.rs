//! A failed test, and what an import left out.

use sayso_domain::{Action, Decision, Source, printable};

use crate::explanation::render_explanation;
use crate::palette::Palette;

/// A call that did not get the `expected` verdict, explained. `command` is the call's, if it has one.
pub fn render_test_failure(
    source: &Source,
    name: Option<&str>,
    expected: Action,
    command: Option<&str>,
    decision: &Decision,
    palette: Palette,
) -> String {
    let name = name.map(|name| format!("{name}: ")).unwrap_or_default();
    let title = format!("{source}: {name}expected {expected}, got {}", decision.action());
    let explanation = render_explanation(command, decision, palette);
    // The title has given the verdict with which an explanation ends.
    let parts = explanation.rsplit_once("\n\n").map_or(explanation.as_str(), |(parts, _)| parts);
    let indented: String = parts.lines().map(|line| format!("  {line}\n")).collect();
    format!("{} {}\n{indented}\n", palette.verdict(Action::Deny, "FAIL"), printable(&title))
}

/// A rule that an import could not express as it was.
pub fn render_omission(rule: &str, why: &str, palette: Palette) -> String {
    format!("{} {}: {}\n", palette.verdict(Action::Ask, "not expressed:"), printable(rule), printable(why))
}
