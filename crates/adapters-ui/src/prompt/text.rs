//! Rows of text that are safe to show and never wider than the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use sayso_domain::printable;
use unicode_width::UnicodeWidthChar;

pub(crate) type Row = Line<'static>;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub(crate) const DIM: Style = Style::new().add_modifier(Modifier::DIM);
pub(crate) const WARNING: Style = BOLD.fg(Color::Yellow);

/// Never less than a terminal gives `char`, so that the end of a row cannot be pushed out of sight.
fn char_width(char: char) -> usize {
    match char {
        '\u{fe0f}' | '\u{ff9e}' | '\u{ff9f}' => 1,
        _ => char.width().unwrap_or(0),
    }
}

pub(crate) fn width_of(text: &str) -> usize {
    text.chars().map(char_width).sum()
}

/// The length in bytes of the longest start of `text` that fits in `width`, and at least one character.
fn fitting(text: &str, width: usize) -> usize {
    let mut used = 0;
    let overflow = text.char_indices().find(|&(at, char)| {
        used += char_width(char);
        used > width && at > 0
    });
    overflow.map_or(text.len(), |(at, _)| at)
}

/// Where the first row of `text` ends: after a space, if there is one in its second half.
pub(crate) fn row_end(text: &str, width: usize) -> usize {
    let end = fitting(text, width);
    let space = text[..end].rfind(' ').filter(|&space| end < text.len() && space > end / 2);
    space.map_or(end, |space| space + 1)
}

/// `text` escaped, and cut with an ellipsis if it is wider than `width`.
pub(crate) fn clip(text: &str, width: usize) -> String {
    let start = printable(&text[..fitting(text, width.saturating_add(2))]);
    match width {
        _ if width_of(&start) <= width => start.into_owned(),
        0 | 1 => "…".repeat(width),
        _ => format!("{}…", &start[..fitting(&start, width - 1)]),
    }
}

/// `text` escaped, and exactly `width` wide.
pub(crate) fn pad(text: &str, width: usize) -> String {
    let clipped = clip(text, width);
    format!("{clipped}{}", " ".repeat(width.saturating_sub(width_of(&clipped))))
}

/// `text` escaped and broken at spaces, behind `lead` on the first row and an indent on the others.
pub(crate) fn wrap(lead: &str, text: &str, style: Style, width: usize) -> Vec<Row> {
    let (text, indent) = (printable(text), width_of(lead));
    let (mut rest, mut rows) = (&*text, Vec::new());
    loop {
        let end = row_end(rest, width.saturating_sub(indent));
        let lead = if rows.is_empty() { lead.to_owned() } else { " ".repeat(indent) };
        rows.push(Line::from(Span::styled(lead + &rest[..end], style)));
        rest = &rest[end..];
        if rest.is_empty() {
            return rows;
        }
    }
}

/// Keys with their meanings, on as few rows as hold them.
pub(crate) fn hints(keys: &[(String, &str)], width: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (key, meaning) in keys {
        let spans =
            [Span::styled(printable(key).into_owned(), BOLD.fg(Color::Cyan)), format!(" {meaning}").into()];
        match rows.last_mut() {
            Some(row) if row.width() + 2 + spans.iter().map(Span::width).sum::<usize>() <= width => {
                row.push_span("  ");
                row.spans.extend(spans);
            }
            _ => rows.push(Line::from(spans.to_vec())),
        }
    }
    rows
}

/// Draws as many of `rows` as fit at the top of `area`, and returns the area below them.
pub(crate) fn draw_rows<'a>(
    rows: impl IntoIterator<Item = &'a Row>,
    mut area: Rect,
    buffer: &mut Buffer,
) -> Rect {
    for row in rows.into_iter().take(area.height.into()) {
        buffer.set_line(area.x, area.y, row, area.width);
        area.y += 1;
        area.height -= 1;
    }
    area
}
