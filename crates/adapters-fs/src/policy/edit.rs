//! Adds rules to a policy file, and changes nothing else in its text. The file is saved as UTF-8.

use std::io;
use std::path::Path;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, Scanner, ScannerOptions, parse_to_ast};
use sayso_domain::analysis::Suggestion;
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::{Origin, Rule};

use super::file::{Format, PolicyFile};
use super::json::STRICT;
use super::permission::RULE_KEYS;
use crate::files::{decode, read_if_present, replace};

/// Adds `suggestions` to the file at `path`, atomically, and returns its new content.
///
/// `expected` is the content that they were made for, or `None` if there was no file. If it has changed
/// since, or anything else fails, the file is left as it is.
pub fn add_rules(path: &Path, expected: Option<&[u8]>, suggestions: &[Suggestion]) -> io::Result<Vec<u8>> {
    let failure = |why: &str| io::Error::other(format!("cannot add rules to {}: {why}", path.display()));
    let before = expected.unwrap_or(b"{\n  \"permission\": {}\n}\n");
    let mut text = decode(before).map_err(|_| failure("it is neither UTF-8 nor UTF-16"))?;
    let mut added = 0;
    for suggestion in suggestions {
        for rule in [&suggestion.rule].into_iter().chain(&suggestion.exceptions) {
            text = with_rule(text, rule, suggestion.before.as_deref())
                .ok_or_else(|| failure("it is not a valid policy"))?;
            added += 1;
        }
    }
    let after = text.into_bytes();
    let scope = |bytes| PolicyFile::parse_alone("", bytes, Format::Json, Origin::Global).scope;
    let (old, new) = (scope(before), scope(&after));
    if !new.valid || new.rules.len() != old.rules.len() + added {
        return Err(failure("the result would not be a valid policy"));
    }
    if read_if_present(path, MAX_POLICY_BYTES)?.as_deref() != expected {
        return Err(failure("it has changed since it was read"));
    }
    replace(path, &after).map(|()| after)
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Each step makes one missing level, and the last adds the rule.
fn with_rule(text: String, rule: &Rule, before: Option<&str>) -> Option<String> {
    let parsed = parse_to_ast(&text, &CollectOptions::default(), &STRICT).ok()?.value?;
    let root = parsed.as_object()?;
    let Some(permission) = root.get("permission") else {
        return with_rule(insert(&text, root, None, "\"permission\": {}")?, rule, before);
    };
    let permission = permission.value.as_object()?;
    match permission.get(&rule.surface).map(|surface| &surface.value) {
        None => with_rule(
            insert(&text, permission, None, &format!("{}: {{}}", quoted(&rule.surface)))?,
            rule,
            before,
        ),
        Some(Value::Object(patterns)) if !is_one_rule(patterns) => {
            insert(&text, patterns, before, &format!("{}: \"{}\"", quoted(&rule.pattern), rule.action))
        }
        // The surface's one verdict becomes its catch-all.
        Some(verdict) => {
            let start = text.get(..verdict.start())?;
            let end = text.get(verdict.end()..)?;
            let opened = format!("{start}{{}}{end}");
            let catch_all = format!("\"*\": {}", text.get(verdict.start()..verdict.end())?);
            let reparsed = parse_to_ast(&opened, &CollectOptions::default(), &STRICT).ok()?.value?;
            let patterns = reparsed.as_object()?.get_object("permission")?.get_object(&rule.surface)?;
            with_rule(insert(&opened, patterns, None, &catch_all)?, rule, before)
        }
    }
}

/// Whether it is `{"action": ...}` rather than a map of patterns.
fn is_one_rule(object: &Object<'_>) -> bool {
    object.get("action").is_some()
        && object.properties.iter().all(|field| RULE_KEYS.contains(&field.name.as_str()))
}

/// The blanks that the line holding `at` starts with, and whether nothing else comes before `at`.
fn indent(text: &str, at: usize) -> Option<(&str, bool)> {
    let line = text.get(..at)?.rsplit('\n').next()?;
    let rest = line.trim_start_matches([' ', '\t']);
    Some((line.strip_suffix(rest)?, rest.is_empty()))
}

/// Puts `member` in front of the key `before` and the comments above it, or else last.
fn insert(text: &str, object: &Object<'_>, before: Option<&str>, member: &str) -> Option<String> {
    let members = &object.properties;
    let at = members.iter().position(|it| Some(it.name.as_str()) == before).unwrap_or(members.len());
    let previous = at.checked_sub(1).map(|previous| &members[previous]);
    let gap_start = previous.map_or(object.start() + 1, ObjectProp::end);
    let gap = text.get(gap_start..members.get(at).map_or(object.end() - 1, ObjectProp::start))?;

    // The previous member keeps its comma and the comments on its line.
    let (mut scanner, mut kept, mut has_comma) = (Scanner::new(gap, &ScannerOptions::default()), 0, false);
    while let Some(token) = scanner.scan().ok()? {
        has_comma |= token == Token::Comma;
        if token == Token::Comma || !gap.get(kept..scanner.token_start())?.contains('\n') {
            kept = scanner.token_end();
        }
    }
    let (kept, rest) = gap.split_at(gap.get(..kept)?.trim_end_matches('\r').len());

    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (outer, _) = indent(text, object.start())?;
    let (lead, close) = match previous.or(members.first()).map(|neighbour| indent(text, neighbour.start())) {
        Some(Some((blanks, starts_line))) if starts_line || kept.contains("//") => {
            (format!("{newline}{blanks}"), String::new())
        }
        Some(_) => (" ".to_owned(), String::new()),
        None if !text.trim_end().contains('\n') => (String::new(), String::new()),
        None => {
            let step = text
                .lines()
                .map(|line| line.strip_suffix(line.trim_start()).unwrap_or_default())
                .find(|it| !it.is_empty());
            let close = if rest.contains('\n') { String::new() } else { format!("{newline}{outer}") };
            (format!("{newline}{outer}{}", step.unwrap_or("  ")), close)
        }
    };
    let comma = if previous.is_some() && !has_comma { "," } else { "" };
    let own_comma = if has_comma || at < members.len() { "," } else { "" };
    let (start, end) = (text.get(..gap_start)?, text.get(gap_start + gap.len()..)?);
    Some(format!("{start}{comma}{kept}{lead}{member}{own_comma}{close}{rest}{end}"))
}
