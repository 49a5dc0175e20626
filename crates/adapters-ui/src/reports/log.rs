//! Recent decisions, and a chart of what prompts.

use sayso_domain::Action;
use unicode_width::UnicodeWidthStr;

use super::shortened;
use crate::palette::Palette;

/// One decision: when, its verdict, what it was about, and any notes on how it came about.
pub fn render_log_line(
    time: &str,
    verdict: Action,
    subject: &str,
    notes: &[&str],
    palette: Palette,
) -> String {
    let notes =
        if notes.is_empty() { String::new() } else { format!("  ({})", shortened(&notes.join(", "))) };
    let verdict = palette.verdict(verdict, format_args!("{verdict:5}"));
    format!("{}  {verdict}  {}{}\n", palette.dim(shortened(time)), shortened(subject), palette.dim(notes))
}

/// A bar for each label, in the order given.
pub fn render_chart(rows: &[(String, u64)], palette: Palette) -> String {
    const LONGEST_BAR: u64 = 30;
    let most = rows.iter().map(|(_, count)| *count).max().unwrap_or(1).max(1);
    let widest = rows.iter().map(|(label, _)| shortened(label).width()).max().unwrap_or(0);
    let row = |(label, count): &(String, u64)| {
        let label = shortened(label);
        let bar = "█".repeat((count * LONGEST_BAR).div_ceil(most) as usize);
        format!(
            "{label}{}  {} {count}\n",
            " ".repeat(widest - label.width()),
            palette.verdict(Action::Ask, bar)
        )
    };
    rows.iter().map(row).collect()
}
