//! The scrolling body of a prompt.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sayso_authority::Ask;
use sayso_domain::Grant;

use super::content::{self, count};
use super::input::Key;
use super::text::{Row, draw_rows};

/// A command of up to this many rows stands above the list of parts, and a longer one below it.
const SHORT_SUBJECT_ROWS: usize = 8;
/// The summary stays in place if it leaves this many rows for the rest.
const LEAST_SCROLLING_ROWS: usize = 3;

/// A summary (who asks, the parts, the notes, the patterns), and then a long command or a diff.
#[derive(Default)]
pub(super) struct Pane {
    /// The width that `rows` were made for.
    width: Option<u16>,
    rows: Vec<Row>,
    summary_rows: usize,
    part_ends: Vec<usize>,
    first_marked: usize,
    /// The first row of the scrolling region, once the person has moved it.
    chosen_top: Option<usize>,
    top: usize,
    pinned: usize,
    page: usize,
    /// One past the lowest row that has been on screen.
    reached: usize,
}

impl Pane {
    pub(super) fn invalidate(&mut self) {
        self.width = None;
    }

    fn lay_out(&mut self, ask: &Ask, grants: &[Grant], columns: u16) {
        let width = usize::from(columns);
        let mut rows = content::requester(ask, width);
        let mut subject = content::subject(ask, width, true);
        if subject.rows.len() <= SHORT_SUBJECT_ROWS {
            rows.extend(std::mem::take(&mut subject).rows);
        }
        let (parts, ends) = content::parts(ask, width);
        self.part_ends = ends.iter().map(|end| end + rows.len()).collect();
        rows.extend(parts);
        rows.extend(content::notes(ask, width));
        rows.extend(content::grants(grants, width));
        subject.rows.extend(content::preview(ask, width));
        rows.extend((!subject.rows.is_empty()).then(Row::default));
        self.summary_rows = rows.len();
        self.first_marked = rows.len() + subject.first_marked;
        rows.extend(subject.rows);
        (self.rows, self.width, self.reached) = (rows, Some(columns), 0);
    }

    /// Returns the row below the last that it drew.
    pub(super) fn draw(&mut self, ask: &Ask, grants: &[Grant], area: Rect, buffer: &mut Buffer) -> u16 {
        if self.width != Some(area.width) {
            self.lay_out(ask, grants, area.width);
        }
        let height = usize::from(area.height);
        self.pinned = if self.summary_rows + LEAST_SCROLLING_ROWS <= height { self.summary_rows } else { 0 };
        self.page = height - self.pinned;
        let start = if self.pinned == 0 { 0 } else { self.first_marked.saturating_sub(self.page / 4) };
        self.top = self.within_rows(self.chosen_top.unwrap_or(start));
        self.reached = self.reached.max(self.top + self.page);
        draw_rows(self.rows[..self.pinned].iter().chain(&self.rows[self.top..]), area, buffer).y
    }

    fn within_rows(&self, top: usize) -> usize {
        top.min(self.rows.len().saturating_sub(self.page)).max(self.pinned)
    }

    pub(super) fn scroll(&mut self, key: Key) {
        let page = self.page.saturating_sub(1).max(1);
        self.top = self.within_rows(match key {
            Key::Up | Key::Char('k') => self.top.saturating_sub(1),
            Key::Down | Key::Char('j') => self.top + 1,
            Key::PageUp => self.top.saturating_sub(page),
            Key::PageDown | Key::Char(' ') => self.top + page,
            Key::Home => 0,
            Key::End => usize::MAX,
            _ => return,
        });
        self.chosen_top = Some(self.top);
    }

    /// Brings the patterns, which end the summary, into sight, unless that would skip a part.
    pub(super) fn show_grants(&mut self) {
        if self.pinned == 0 && self.unseen_parts() == 0 {
            self.chosen_top = Some(self.summary_rows.saturating_sub(self.page));
        }
    }

    /// How many of the listed parts the person has not scrolled to.
    pub(super) fn unseen_parts(&self) -> usize {
        self.part_ends.iter().filter(|&&end| end > self.reached).count()
    }

    /// What is out of sight, if anything is.
    pub(super) fn overflow(&self) -> Option<String> {
        let (above, below) = (self.top - self.pinned, self.rows.len().saturating_sub(self.top + self.page));
        match (above, below, self.unseen_parts()) {
            (0, 0, _) => None,
            (_, _, unseen @ 1..) => Some(format!("{} below", count(unseen, "more asking part"))),
            (0, ..) => Some(format!("{} below", count(below, "more row"))),
            (_, 0, _) => Some(format!("{} above", count(above, "more row"))),
            _ => Some(format!("{} above, {below} below", count(above, "row"))),
        }
    }
}
