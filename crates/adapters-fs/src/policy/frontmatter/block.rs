//! A key and the deeper lines after it, as a tree.

use std::ops::Range;

use super::line::{Line, TAB_STOP};
use crate::policy::document::{Document, Member, Node, Value};
use crate::policy::permission::RULE_KEYS;

const MAX_DEPTH: usize = 8;

/// How many of `lines` belong to the first one's key.
pub(super) fn length(lines: &[Line<'_>]) -> usize {
    let Some((first, rest)) = lines.split_first() else { return 0 };
    1 + rest.iter().take_while(|next| next.continues(first.indent)).count()
}

/// Reads a whole `permission` block.
pub(super) fn read(block: &[Line<'_>], document: &mut Document<'_>) -> Option<Member> {
    let has_spaces = block.iter().any(|line| line.blanks.contains(' '));
    if has_spaces && let Some(line) = block.iter().find(|line| line.blanks.contains('\t')) {
        let message = format!("this block mixes tabs and spaces, so a tab counts as up to {TAB_STOP} spaces");
        document.warn(&line.range(), message, "indent with spaces");
    }
    member(block, 0, document)
}

fn member(block: &[Line<'_>], depth: usize, document: &mut Document<'_>) -> Option<Member> {
    let (line, children) = block.split_first()?;
    let Some((key, rest)) = split_key(line.text).filter(|_| depth <= MAX_DEPTH) else {
        document.error(&line.range(), "this line is not `key: value`", "write it as in `git *: ask`");
        return None;
    };
    let inline = without_comment(rest.trim());
    let start = line.range().end - rest.trim_start().len();
    let range = start..start + inline.len();
    let continued = || children.iter().map(|child| without_comment(child.text)).collect::<Vec<_>>().join(" ");
    let value = if let ("", [only]) = (inline, children)
        && !without_comment(only.text).contains(':')
    {
        Value::Text(unquote(without_comment(only.text)))
    } else if inline.is_empty() && !children.first().is_some_and(|first| first.text.starts_with('{')) {
        Value::Map(members(children, depth + 1, document))
    } else if inline.is_empty() || inline.starts_with('{') {
        flow(&format!("{inline} {}", continued()), &range, depth, document)
    } else if inline.starts_with(['|', '>']) {
        Value::Text(continued())
    } else {
        if let Some(child) = children.first() {
            document.error(
                &child.range(),
                "this line is indented under a value",
                "line it up with the key above",
            );
        }
        match inline {
            "true" | "false" if key != "reason" => Value::Boolean(inline == "true"),
            _ => Value::Text(unquote(inline)),
        }
    };
    Some(Member {
        key: unquote(key),
        key_range: line.offset..line.offset + key.len(),
        node: Node { value, range },
    })
}

fn members(mut lines: &[Line<'_>], depth: usize, document: &mut Document<'_>) -> Vec<Member> {
    let mut members: Vec<Member> = Vec::new();
    // A surface with nothing under it, whose patterns may have lost their indentation.
    let mut bare_surface = None;
    while !lines.is_empty() {
        let (block, later) = lines.split_at(length(lines));
        lines = later;
        let Some(next) = member(block, depth, document) else { continue };
        let is_pattern = next.key.contains([' ', '*', '/', '.']);
        if is_pattern
            && let Some(Member { key, node, .. }) = bare_surface.and_then(|at| members.get_mut(at))
            && let Value::Map(patterns) = &mut node.value
        {
            document.error(
                &next.key_range,
                format!("this pattern is not indented under `{key}`"),
                "indent it",
            );
            patterns.push(next);
            continue;
        }
        let is_bare = depth == 1 && matches!(&next.node.value, Value::Map(patterns) if patterns.is_empty());
        if is_bare && !block[0].text.contains('{') {
            document.warn(
                &next.key_range,
                format!("`{}` has no rules under it", next.key),
                "indent its rules",
            );
        }
        bare_surface = is_bare.then_some(members.len());
        members.push(next);
    }
    members
}

/// Reads `{ key: value, ... }`.
fn flow(text: &str, range: &Range<usize>, depth: usize, document: &mut Document<'_>) -> Value {
    let inner = text.trim().strip_prefix('{').unwrap_or(text);
    let inner = inner.strip_suffix('}').unwrap_or_else(|| {
        document.error(range, "this `{` is not closed", "add the `}`");
        inner
    });
    let mut level = 0_usize;
    let mut quote = None;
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
    let lines =
        entries.map(str::trim).filter(|entry| !entry.is_empty()).map(|text| Line::inline(text, range.start));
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
    let is_field = line.split_once(':').is_some_and(|(key, _)| RULE_KEYS.contains(&key));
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
