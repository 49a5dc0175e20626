//! One line of an agent file.

use std::ops::Range;

use sayso_domain::Action;

pub(super) const TAB_STOP: usize = 8;
const LIST_MARK: &str = "- ";

#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    /// The column of `text`.
    pub indent: usize,
    /// The blanks that it starts with.
    pub blanks: &'t str,
    /// Without its indentation, or the dash of a list item.
    pub text: &'t str,
    pub offset: usize,
}

/// The lines that are not blank.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for whole in text.split_inclusive('\n') {
        let (blanks, content) = whole.split_at(whole.len() - whole.trim_start().len());
        let item = content.strip_prefix(LIST_MARK).map_or(content, str::trim_start);
        let before = &whole[..whole.len() - item.len()];
        let advance =
            |column: usize, char| if char == '\t' { (column / TAB_STOP + 1) * TAB_STOP } else { column + 1 };
        if !item.is_empty() {
            let indent = before.chars().fold(0, advance);
            lines.push(Line { indent, blanks, text: item.trim_end(), offset: start + before.len() });
        }
        start += whole.len();
    }
    lines
}

impl<'t> Line<'t> {
    /// An entry of `{ key: value, ... }`, which is reported where its map starts.
    pub(super) fn inline(text: &'t str, offset: usize) -> Self {
        Self { indent: 0, blanks: "", text, offset }
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    /// Whether it belongs to a key at `indent`. A closing brace may line up with its key.
    pub(super) fn continues(&self, indent: usize) -> bool {
        self.indent > indent || (self.indent == indent && self.text.starts_with('}'))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with('#')
    }

    /// What stands before its first colon, without quotes.
    pub(super) fn key(&self) -> Option<&'t str> {
        self.text.split_once(':').map(|(key, _)| key.trim().trim_matches(['"', '\'']))
    }

    /// Whether the deeper lines after it are prose, as after `description: |`.
    pub(super) fn opens_free_text(&self) -> bool {
        self.text.split_once(':').is_some_and(|(_, value)| value.trim_start().starts_with(['|', '>']))
    }

    pub(super) fn holds_action(&self) -> bool {
        self.actions().next().is_some()
    }

    pub(super) fn asks(&self) -> bool {
        self.actions().any(|action| action == Action::Ask)
    }

    pub(super) fn denies(&self) -> bool {
        self.actions().any(|action| action == Action::Deny)
    }

    /// The actions that stand as a whole key or value, as in `git *: deny` or `deny: [rm]`.
    fn actions(&self) -> impl Iterator<Item = Action> {
        let entry = self.text.split(" #").next().filter(|entry| entry.contains(':')).unwrap_or_default();
        let words = entry.split([':', ',', '{', '}']);
        words.filter_map(|word| Action::from_word(&word.trim().trim_matches(['"', '\'']).to_lowercase()))
    }
}
