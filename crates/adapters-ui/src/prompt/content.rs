//! What is said about an ask, as rows of a given width.

use std::collections::HashSet;
use std::time::Duration;

use ratatui::style::Color;
use ratatui::text::{Line, Span};
use sayso_authority::{Ask, AskingPart, Preview};
use sayso_domain::{Grant, NO_RULE, printable};
use similar::{ChangeTag, TextDiff};

use super::text::{BOLD, DIM, PLAIN, Row, WARNING, clip, row_end, width_of, wrap};

/// The most of a part that the list repeats, when all of it is marked in the command.
const PART_WIDTH: usize = 160;
const DESCRIBED_PREVIEW_ROWS: usize = 40;
const DESCRIBED_PREVIEW_WIDTH: usize = 200;
/// After this a diff is still correct, but may not be the shortest.
const DIFF_EFFORT: Duration = Duration::from_millis(200);

/// An ask as plain text with no escape sequences, for a host that draws its own dialog.
///
/// It has who asks, the whole command, each part that needs approval with its rule, the notes, and the
/// start of the diff or preview.
///
/// ```
/// let mut ask = sayso_authority::Ask::default();
/// (ask.tool, ask.subject, ask.is_command) = ("bash".into(), "make\u{1b}[2K".into(), true);
/// assert!(sayso_adapters_ui::describe_ask(&ask).contains(r"$ make\u{1b}[2K"));
/// ```
pub fn describe_ask(ask: &Ask) -> String {
    let mut rows = requester(ask, usize::MAX);
    rows.extend(subject(ask, usize::MAX, false).rows);
    rows.extend(parts(ask, usize::MAX).0);
    rows.extend(notes(ask, usize::MAX));
    let preview = preview(ask, DESCRIBED_PREVIEW_WIDTH);
    let left_out = preview.len().saturating_sub(DESCRIBED_PREVIEW_ROWS);
    rows.extend(preview.into_iter().take(DESCRIBED_PREVIEW_ROWS));
    rows.extend((left_out > 0).then(|| format!("… {} not shown", count(left_out, "more line")).into()));
    rows.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

/// Who asks, and where.
pub(super) fn requester(ask: &Ask, width: usize) -> Vec<Row> {
    let who = &ask.requester;
    let agent =
        who.agent.as_deref().map_or("An agent".to_owned(), |name| format!("Agent {}", clip(name, 60)));
    let mut rows = wrap("", &format!("{agent} asks to use {}", clip(&ask.tool, 100)), BOLD, width);
    let relays: Vec<&str> =
        ask.forwarded_by.iter().map(String::as_str).filter(|id| *id != who.session).collect();
    let place = [
        ("host", who.host.as_deref().unwrap_or_default()),
        ("session", who.session.as_str()),
        ("via", &relays.join(" > ")),
        ("project", &who.root),
        ("branch", who.branch.as_deref().unwrap_or_default()),
        ("in", if who.cwd == who.root { "" } else { &who.cwd }),
    ];
    let known = place.iter().filter(|(_, value)| !value.is_empty());
    let place: Vec<String> = known.map(|(label, value)| format!("{label} {value}")).collect();
    if !place.is_empty() {
        rows.extend(wrap("", &place.join(", "), DIM, width));
    }
    rows
}

/// The whole command or subject.
#[derive(Default)]
pub(super) struct Subject {
    pub rows: Vec<Row>,
    /// The first row that holds an asking part.
    pub first_marked: usize,
}

/// The bytes of the command that `part` stands on. A forwarded span may point anywhere.
fn range(ask: &Ask, part: &AskingPart) -> Option<std::ops::Range<usize>> {
    let span = part.span.filter(|span| ask.is_command && span.start < span.end)?;
    ask.subject.get(span.start..span.end).map(|_| span.start..span.end)
}

/// With `underline`, a row of carets stands below each asking part, so the marks need no colour.
pub(super) fn subject(ask: &Ask, width: usize, underline: bool) -> Subject {
    if !ask.is_command {
        let is_listed = ask.parts.iter().any(|part| part.subject == ask.subject);
        let rows = if is_listed { Vec::new() } else { wrap("  ", &ask.subject, BOLD, width) };
        return Subject { rows, first_marked: 0 };
    }
    let mut marked = vec![false; ask.subject.len()];
    ask.parts.iter().filter_map(|part| range(ask, part)).for_each(|range| marked[range].fill(true));
    let lines: Vec<&str> = ask.subject.split_terminator('\n').collect();
    let digits = lines.len().to_string().len();
    let (mut rows, mut first_marked, mut start) = (Vec::new(), None, 0);
    for (index, line) in lines.iter().enumerate() {
        let gutter = |label: &str, mark: char| match lines.len() {
            1 if label.is_empty() => "  ".to_owned(),
            1 => "$ ".to_owned(),
            _ => format!("{mark}{label:>digits$} │ "),
        };
        let room = width.saturating_sub(width_of(&gutter("", ' ')));
        for (at, runs) in fold(line, &marked[start..], room).into_iter().enumerate() {
            let asks = runs.iter().any(|(_, asks)| *asks);
            let label = if at == 0 { (index + 1).to_string() } else { String::new() };
            let lead = if asks {
                Span::styled(gutter(&label, '>'), WARNING)
            } else {
                Span::styled(gutter(&label, ' '), DIM)
            };
            let carets: String = runs
                .iter()
                .map(|(text, asks)| if *asks { "^" } else { " " }.repeat(width_of(text)))
                .collect();
            let runs =
                runs.into_iter().map(|(text, asks)| Span::styled(text, if asks { WARNING } else { PLAIN }));
            first_marked = first_marked.or(asks.then_some(rows.len()));
            rows.push(Line::from_iter(std::iter::once(lead).chain(runs)));
            if asks && underline {
                rows.push(Line::from_iter([
                    Span::styled(gutter("", ' '), DIM),
                    Span::styled(carets, WARNING),
                ]));
            }
        }
        start += line.len() + 1;
    }
    Subject { rows, first_marked: first_marked.unwrap_or(0) }
}

/// One line, escaped, as rows of runs that are marked or not.
fn fold(line: &str, marked: &[bool], room: usize) -> Vec<Vec<(String, bool)>> {
    let (mut shown, mut marks) = (String::new(), Vec::new());
    for (at, char) in line.char_indices() {
        shown.push_str(&printable(char.encode_utf8(&mut [0; 4])));
        marks.resize(shown.len(), marked[at]);
    }
    let (mut rows, mut start) = (Vec::new(), 0);
    while start < shown.len() || rows.is_empty() {
        let end = start + row_end(&shown[start..], room);
        let runs = marks[start..end].chunk_by(|one, next| one == next).map(|run| {
            start += run.len();
            (shown[start - run.len()..start].to_owned(), run[0])
        });
        rows.push(runs.collect());
    }
    rows
}

/// Each part with its rule, and the row that each of them ends before.
pub(super) fn parts(ask: &Ask, width: usize) -> (Vec<Row>, Vec<usize>) {
    let breaks: Vec<usize> =
        ask.subject.trim_end_matches('\n').match_indices('\n').map(|(at, _)| at).collect();
    let (mut headings, mut listed): (Vec<(String, Vec<&str>)>, _) = (Vec::new(), HashSet::new());
    let mut last = None;
    for part in &ask.parts {
        let range = range(ask, part);
        let is_marked =
            range.as_ref().is_some_and(|range| ask.subject[range.clone()].contains(&part.subject));
        let line =
            range.filter(|_| !breaks.is_empty()).map(|range| breaks.partition_point(|&at| at < range.start));
        if !listed.insert((line, &part.subject, &part.explanation)) {
            continue;
        }
        let place = line.map(|line| format!("line {}: ", line + 1)).unwrap_or_default();
        let text = clip(&part.subject, if is_marked { PART_WIDTH } else { usize::MAX });
        // A part that several rules ask about is listed once, above all of them.
        let is_same_part = last.replace((line, &part.subject)) == Some((line, &part.subject));
        match headings.last_mut().filter(|_| is_same_part) {
            Some((_, reasons)) => {
                reasons.push(&part.explanation);
                reasons.retain(|reason| *reason != NO_RULE);
            }
            None => headings.push((format!("{place}{text}"), vec![&part.explanation])),
        }
    }
    let (mut rows, mut ends) = (vec![Row::default()], Vec::new());
    for (at, (heading, reasons)) in headings.iter().enumerate() {
        rows.extend(wrap("> ", heading, WARNING, width));
        let is_repeat = headings[..at].last().is_some_and(|(_, earlier)| earlier == reasons);
        let reasons = if is_repeat { &["for the same reason"] } else { reasons.as_slice() };
        rows.extend(reasons.iter().flat_map(|reason| wrap("    ", reason, PLAIN, width)));
        ends.push(rows.len());
    }
    match ends.len() {
        0 => rows.clear(),
        1 => rows[0] = Line::styled("Needs approval:", BOLD),
        many => rows[0] = Line::styled(format!("{many} parts need approval:"), BOLD),
    }
    (rows, ends)
}

pub(super) fn notes(ask: &Ask, width: usize) -> Vec<Row> {
    ask.notes.iter().flat_map(|note| wrap("Note: ", note, PLAIN.fg(Color::Magenta), width)).collect()
}

pub(super) fn grants(grants: &[Grant], width: usize) -> Vec<Row> {
    const LEAD: &str = "Would remember (e edits): ";
    match grants {
        [] => wrap("", "This can only be allowed once.", DIM, width),
        [grant] if LEAD.len() + width_of(&printable(&grant.to_string())) <= width => {
            wrap(LEAD, &grant.to_string(), PLAIN, width)
        }
        _ => {
            let patterns = grants.iter().flat_map(|grant| wrap("  ", &grant.to_string(), PLAIN, width));
            std::iter::once(Line::from(LEAD)).chain(patterns).collect()
        }
    }
}

/// The diff, or the call's arguments.
pub(super) fn preview(ask: &Ask, width: usize) -> Vec<Row> {
    match &ask.preview {
        Some(Preview::Change { before, after }) if before == after => {
            wrap("", "The text stays the same.", DIM, width)
        }
        Some(Preview::Change { before, after }) => diff(before, after, width),
        Some(Preview::Text(text)) => {
            text.split_terminator('\n').flat_map(|line| wrap("│ ", line, PLAIN, width)).collect()
        }
        _ => Vec::new(),
    }
}

fn diff(before: &str, after: &str, width: usize) -> Vec<Row> {
    let diff = TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(before, after);
    let mut rows = Vec::new();
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        rows.extend(wrap("", &hunk.header().to_string(), DIM, width));
        for change in hunk.iter_changes() {
            let (lead, style) = match change.tag() {
                ChangeTag::Delete => ("- ", PLAIN.fg(Color::Red)),
                ChangeTag::Insert => ("+ ", PLAIN.fg(Color::Green)),
                ChangeTag::Equal => ("  ", PLAIN),
            };
            let line = change.value();
            rows.extend(wrap(lead, line.strip_suffix('\n').unwrap_or(line), style, width));
        }
    }
    rows
}
