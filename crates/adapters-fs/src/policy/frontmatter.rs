//! The `permission` block of an agent file.
//!
//! These files are often not YAML: `*: ask` would be an alias, and other fields hold free text. So the
//! block is read by indentation, as Pi users know it, and the other fields are never looked at.

use std::ops::Range;

use super::document::{Document, Member, Node, Value};

const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// Without its indentation.
    text: &'a str,
    offset: usize,
}

impl Line<'_> {
    /// Whether it belongs to a key at `indent`. A closing brace may line up with its key.
    fn continues(&self, indent: usize) -> bool {
        self.indent > indent || (self.indent == indent && self.text.starts_with('}'))
    }
}

/// A map with the file's `permission` members, which is empty if it has no frontmatter.
pub(super) fn parse(document: &mut Document<'_>) -> Node {
    let mut offset = 0;
    let mut lines = document.text.split_inclusive('\n').map(|whole| {
        let indent = whole.len() - whole.trim_start().len();
        offset += whole.len();
        Line { indent, text: whole.trim(), offset: offset - whole.len() + indent }
    });
    let mut members = Vec::new();
    if lines.find(|line| !line.text.is_empty()).is_some_and(|first| first.text == "---") {
        let inside = lines.take_while(|line| !(line.indent == 0 && matches!(line.text, "---" | "...")));
        let lines: Vec<Line<'_>> =
            inside.filter(|line| !line.text.is_empty() && !line.text.starts_with('#')).collect();
        let margin = lines.first().map_or(0, |line| line.indent);
        for block in lines.chunk_by(|_, next| next.continues(margin)) {
            if block[0].text.split_once(':').is_some_and(|(key, _)| unquote(key.trim()) == "permission") {
                members.extend(member(block, 0, document));
            }
        }
    }
    Node { value: Value::Map(members), range: 0..0 }
}

/// Reads a line and the deeper lines after it.
fn member(block: &[Line<'_>], depth: usize, document: &mut Document<'_>) -> Option<Member> {
    let (line, children) = block.split_first()?;
    let whole = line.offset..line.offset + line.text.len();
    let Some((key, rest)) = split_key(line.text).filter(|_| depth <= MAX_DEPTH) else {
        document.error(&whole, "this line is not `key: value`", "write it as in `git *: ask`");
        return None;
    };
    let inline = without_comment(rest.trim());
    let start = whole.end - rest.trim_start().len();
    let range = start..start + inline.len();
    let continued = || children.iter().map(|child| without_comment(child.text)).collect::<Vec<_>>().join(" ");
    let value = if let ("", [only]) = (inline, children)
        && !without_comment(only.text).contains(':')
    {
        Value::Text(unquote(without_comment(only.text)))
    } else if inline.is_empty() && !children.first().is_some_and(|first| first.text.starts_with('{')) {
        let mut members = Vec::new();
        let mut rest = children;
        while let Some(first) = rest.first() {
            let (block, later) =
                rest.split_at(1 + rest[1..].iter().take_while(|next| next.continues(first.indent)).count());
            members.extend(member(block, depth + 1, document));
            rest = later;
        }
        Value::Map(members)
    } else if inline.is_empty() || inline.starts_with('{') {
        flow(&format!("{inline} {}", continued()), &range, depth, document)
    } else if inline.starts_with(['|', '>']) {
        Value::Text(continued())
    } else {
        if let Some(child) = children.first() {
            document.error(
                &(child.offset..child.offset + child.text.len()),
                "this line is indented under a value",
                "line it up with the key above",
            );
        }
        Value::Text(unquote(inline))
    };
    Some(Member {
        key: unquote(key),
        key_range: line.offset..line.offset + key.len(),
        node: Node { value, range },
    })
}

/// Reads `{ key: value, ... }`.
fn flow(text: &str, range: &Range<usize>, depth: usize, document: &mut Document<'_>) -> Value {
    let inner = text.trim().strip_prefix('{').unwrap_or(text);
    let inner = inner.strip_suffix('}').unwrap_or_else(|| {
        document.error(range, "this `{` is not closed", "add the `}`");
        inner
    });
    let (mut level, mut quote) = (0_usize, None);
    let entries = inner.split(|char: char| {
        match (quote, char) {
            (Some(open), _) if open == char => quote = None,
            (None, '"' | '\'') => quote = Some(char),
            (None, '{') => level += 1,
            (None, '}') => level = level.saturating_sub(1),
            _ => {}
        }
        char == ',' && level == 0 && quote.is_none()
    });
    let lines = entries.map(str::trim).filter(|entry| !entry.is_empty()).map(|text| Line {
        indent: 0,
        text,
        offset: range.start,
    });
    Value::Map(lines.filter_map(|line| member(&[line], depth + 1, document)).collect())
}

/// A pattern may itself hold colons, as in `github:*: deny`.
fn split_key(line: &str) -> Option<(&str, &str)> {
    let quoted_end = line.chars().next().filter(|quote| matches!(quote, '"' | '\'')).and_then(|quote| {
        line.match_indices(quote)
            .map(|(at, _)| at + 1)
            .skip(1)
            .find(|&end| line[end..].trim_start().starts_with(':'))
    });
    let is_field = ["reason:", "action:"].iter().any(|field| line.starts_with(field));
    let colons = || line.match_indices(':').map(|(at, _)| at);
    let ends_key = |at: &usize| line[at + 1..].chars().next().is_none_or(char::is_whitespace);
    let before_value = |at: &usize| {
        let rest = unquote(without_comment(line[at + 1..].trim()));
        rest.is_empty() || rest.starts_with('{') || sayso_domain::Action::from_word(&rest).is_some()
    };
    let colon = match quoted_end {
        Some(end) => colons().find(|&at| at >= end),
        None if is_field => colons().next(),
        None => colons()
            .take(64)
            .filter(ends_key)
            .find(before_value)
            .or_else(|| colons().find(ends_key))
            .or_else(|| colons().next_back()),
    }?;
    Some((line[..colon].trim_end(), &line[colon + 1..]))
}

fn without_comment(value: &str) -> &str {
    let after_quotes = value.chars().next().and_then(|first| match first {
        '"' | '\'' => value.rfind(first),
        '{' => value.rfind('}'),
        _ => None,
    });
    let is_comment = |at: &usize| {
        *at >= after_quotes.unwrap_or(0) && (*at == 0 || value[..*at].ends_with(char::is_whitespace))
    };
    value.match_indices('#').map(|(at, _)| at).find(is_comment).map_or(value, |at| value[..at].trim_end())
}

fn unquote(text: &str) -> String {
    let between = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    match (between('"'), between('\'')) {
        (Some(inner), _) => serde_json::from_str(text).unwrap_or_else(|_| inner.to_owned()),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ => text.to_owned(),
    }
}
