//! A decision, drawn: each part of the command underlined beside its verdict and its rule.

use std::collections::BTreeMap;

use sayso_domain::{Action, Basis, Decision, Finding, Target, printable};
use unicode_width::UnicodeWidthStr;

use crate::palette::Palette;

/// Past this column a label goes below its underline, so that it is not pushed off the screen.
const LAST_LABEL_COLUMN: usize = 48;
/// The findings of one line are listed rather than underlined beyond this many bytes or findings.
const LONGEST_DRAWN_LINE: usize = 2000;

/// Draws `decision`. `command` is the text that its spans point into, if the call is a command.
pub fn render_explanation(command: Option<&str>, decision: &Decision, palette: Palette) -> String {
    let mut shown: Vec<&Finding> =
        decision.findings().iter().filter(|finding| is_worth_showing(finding)).collect();
    shown.dedup_by(|a, b| a.access == b.access && a.basis == b.basis);
    let mut by_start: BTreeMap<usize, Vec<&Finding>> = BTreeMap::new();
    for finding in shown {
        by_start
            .entry(finding.access.span.filter(|_| command.is_some()).map_or(usize::MAX, |span| span.start))
            .or_default()
            .push(finding);
    }

    let mut out = String::new();
    let mut start = 0;
    for whole in command.unwrap_or_default().split_inclusive('\n') {
        let line = whole.trim_end_matches('\n');
        out += &format!("{}\n", printable(line));
        let later = by_start.split_off(&(start + whole.len()));
        for finding in std::mem::replace(&mut by_start, later).into_values().flatten() {
            let span = finding.access.span.filter(|_| line.len() <= LONGEST_DRAWN_LINE);
            out += &span.map_or_else(
                || listed(finding, palette),
                |span| underlined(finding, line, span.start - start..span.end - start, palette),
            );
        }
        start += whole.len();
    }
    out.extend(by_start.into_values().flatten().map(|finding| listed(finding, palette)));
    out + &format!("\n{}\n", palette.verdict(decision.action(), decision.action()))
}

/// That a path meets a catch-all allow says nothing.
fn is_worth_showing(finding: &Finding) -> bool {
    let passes_unnamed =
        finding.action == Action::Allow && matches!(&finding.basis, Basis::Rule(rule) if rule.is_catch_all());
    !(passes_unnamed && finding.surface.starts_with(sayso_domain::surface::PATH))
}

fn underlined(finding: &Finding, line: &str, range: std::ops::Range<usize>, palette: Palette) -> String {
    let width = |end: usize| printable(line.get(..line.floor_char_boundary(end)).unwrap_or_default()).width();
    let (indent, end) = (width(range.start), width(range.end));
    let mark = if finding.action == Action::Allow { "─" } else { "^" };
    let underline = palette.verdict(finding.action, mark.repeat((end - indent).max(1)));
    // What a word stands for is named when it is not what is written.
    let subject = finding.access.subject();
    let written = line.get(range.start..range.end.min(line.len())).unwrap_or_default();
    let is_path = matches!(finding.access.target, Target::Path(_));
    let subject = if is_path && written.trim_matches(['"', '\'']) != subject {
        format!("{}: ", printable(&subject))
    } else {
        String::new()
    };
    let gap = if end > LAST_LABEL_COLUMN {
        format!("\n{}", " ".repeat(indent.min(LAST_LABEL_COLUMN)))
    } else {
        " ".to_owned()
    };
    let verdict = palette.verdict(finding.action, finding.action);
    format!(
        "{}{underline}{gap}{verdict}  {subject}{}\n",
        " ".repeat(indent),
        printable(&finding.explanation())
    )
}

fn listed(finding: &Finding, palette: Palette) -> String {
    format!(
        "{}  {}\n",
        palette.verdict(finding.action, format_args!("{:5}", finding.action)),
        printable(&finding.to_string())
    )
}
