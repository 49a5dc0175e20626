//! Reads a dotenv file as the loaders for Node, Python and the shell do, without expanding anything.
//!
//! Where they disagree, more is taken for the value. A part of a secret must never pass for a name.

use std::collections::{BTreeMap, BTreeSet};

use super::edits::{Edits, span_of};
use super::harmless::{Values, has_random_run, is_words};
use super::placeholder::placeholder;

const BLANKS: [char; 4] = [' ', '\t', '\r', '\u{feff}'];

/// What is done with the value of a name, whatever it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::plan) enum Wish {
    None,
    Release,
    Withhold,
}

pub(in crate::plan) struct Dotenv<'a> {
    text: &'a str,
    /// Each name with its value as it is written, without the quotes.
    pub pairs: Vec<(&'a str, &'a str)>,
    /// They often hold old keys.
    comments: Vec<&'a str>,
}

pub(in crate::plan) struct Copy<'a> {
    pub text: String,
    /// The name, the real value and the placeholder of each pair that has one.
    pub withheld: Vec<(&'a str, &'a str, String)>,
}

impl<'a> Dotenv<'a> {
    /// On failure, the number of the line that is not understood.
    pub(in crate::plan) fn parse(text: &'a str) -> Result<Self, usize> {
        let mut dotenv = Self { text, pairs: Vec::new(), comments: Vec::new() };
        let mut rest = text;
        while !rest.is_empty() {
            let line_number = || text[..text.len() - rest.len()].matches('\n').count() + 1;
            rest = dotenv.read_entry(rest).ok_or_else(line_number)?;
        }
        Ok(dotenv)
    }

    /// `examples` are values that the repository shows to everyone.
    pub(in crate::plan) fn copy(
        &self,
        examples: &BTreeSet<(&str, &str)>,
        variables: &BTreeMap<String, String>,
        wish: impl Fn(&str) -> Wish,
    ) -> Copy<'a> {
        let names: BTreeSet<&str> = self.pairs.iter().map(|(name, _)| *name).collect();
        let values = Values { is_defined: &|name| names.contains(name) || variables.contains_key(name) };
        let mut edits = Edits::default();
        let mut withheld = Vec::new();
        self.comments.iter().for_each(|comment| edits.remove(span_of(self.text, comment)));
        for &(name, value) in &self.pairs {
            let shown = match wish(name) {
                Wish::Release => continue,
                Wish::None if examples.contains(&(name, value)) => continue,
                Wish::None => values.shown(name, value),
                Wish::Withhold => placeholder(value),
            };
            if shown != value {
                edits.replace(span_of(self.text, value), shown.clone());
                withheld.push((name, value, shown));
            }
        }
        Copy { text: edits.applied_to(self.text), withheld }
    }

    /// Reads the comment or the pair that `text` starts with, and returns what follows its last line.
    fn read_entry(&mut self, text: &'a str) -> Option<&'a str> {
        let text = text.trim_start_matches(BLANKS);
        // Some loaders end a line at a lone carriage return, and others do not.
        if first_line(text).trim_end().contains('\r') {
            return None;
        }
        if is_blank_or_comment(first_line(text)) {
            return self.finish_line(text);
        }
        let exported = text.strip_prefix("export").filter(|rest| rest.starts_with(BLANKS));
        let text = exported.map_or(text, |rest| rest.trim_start_matches(BLANKS));
        let is_in_name = |char: char| char.is_ascii_alphanumeric() || "_.-".contains(char);
        let (name, rest) = text.split_at(text.find(|char| !is_in_name(char)).unwrap_or(text.len()));
        let rest = rest.trim_start_matches(BLANKS);
        let Some(after_sign) = rest.strip_prefix('=').or_else(|| rest.strip_prefix(": ")) else {
            let is_known = exported.is_some() && self.pairs.iter().rev().any(|(known, _)| *known == name);
            return self.finish_line(rest).filter(|_| is_known);
        };
        let (value, rest) = split_value(after_sign)?;
        // The last line of a key in base64 reads as a name with no value.
        let is_doubtful = value.trim_start_matches('=').is_empty() && !is_words(name);
        if name.is_empty() || is_doubtful || (!name.contains('_') && has_random_run(name)) {
            return None;
        }
        self.pairs.push((name, value));
        self.finish_line(rest)
    }

    fn finish_line(&mut self, text: &'a str) -> Option<&'a str> {
        let line = first_line(text);
        self.comments.extend(line.contains('#').then_some(line));
        is_blank_or_comment(line).then(|| text.split_once('\n').map_or("", |(_, rest)| rest))
    }
}

/// The value that `text` starts with, and what follows it and its quotes.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let start = text.trim_start_matches([' ', '\t']);
    let Some(quote) = start.chars().next().filter(|char| "\"'`".contains(*char)) else {
        let value = unquoted(text).trim_matches([' ', '\t']);
        return Some((value, &text[span_of(text, value).end..]));
    };
    let inside = &start[1..];
    let line = first_line(inside).trim_end();
    let mut is_escaped = false;
    let first = inside.find(|char| {
        let closes = char == quote && !is_escaped;
        is_escaped = char == '\\' && !is_escaped;
        closes
    });
    let ends_line = |end: &usize| is_blank_or_comment(first_line(&inside[end + 1..]));
    // Node takes all up to the line's last quote, as in `"{"a": 1}"`.
    let last_in_line = line.strip_suffix(quote).map(str::len);
    let end = first.filter(ends_line).or(last_in_line)?;
    Some((&inside[..end], &inside[end + 1..]))
}

/// Up to a comment, or to the end of a line that does not end in a backslash.
fn unquoted(text: &str) -> &str {
    let mut end = 0;
    loop {
        let line = first_line(&text[end..]);
        let comment = line.match_indices('#').find(|(at, _)| line[..*at].ends_with([' ', '\t']));
        match (comment, text[end..].find('\n')) {
            (Some((at, _)), _) => return &text[..end + at],
            (None, Some(length)) if line.ends_with('\\') => end += length + 1,
            (None, _) => return &text[..end + line.len()],
        }
    }
}

fn first_line(text: &str) -> &str {
    let line = text.split('\n').next().unwrap_or(text);
    line.strip_suffix('\r').unwrap_or(line)
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim_start_matches(BLANKS).chars().next().is_none_or(|first| first == '#')
}
