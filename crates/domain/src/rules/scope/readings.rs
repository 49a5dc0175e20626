//! What a refusal was plainly meant to match, where its pattern as written cannot.
//!
//! People bring habits from other tools, and paste from pages. Only asks and denies are read this way.

use crate::model::rule::{Action, Rule};
use crate::model::surface;

/// Beyond this many alternatives, braces stay as written, and the rule is reported as dead.
const MOST_ALTERNATIVES: usize = 256;

const INVISIBLE: [char; 5] = ['\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'];

/// The patterns that `rule` matches besides its own.
pub(crate) fn further_patterns(rule: &Rule) -> Vec<String> {
    if rule.action == Action::Allow || rule.is_fallback() { Vec::new() } else { meant_patterns(rule) }
}

/// The patterns that `rule`'s was likely meant as, whatever its action.
pub(crate) fn meant_patterns(rule: &Rule) -> Vec<String> {
    if !may_have_habits(rule) {
        return Vec::new();
    }
    let tidied = with_plain_blanks(&rule.pattern, rule.surface == surface::BASH);
    let alternatives = alternatives(&tidied).unwrap_or_else(|| vec![tidied]);
    let mut patterns = Vec::with_capacity(alternatives.len());
    for alternative in alternatives {
        let habit = habit(&rule.surface, &alternative);
        patterns.push(alternative);
        patterns.extend(habit);
    }
    patterns.retain(|pattern| *pattern != rule.pattern && !pattern.is_empty());
    patterns
}

/// Nearly every pattern has none, and every hook asks.
fn may_have_habits(rule: &Rule) -> bool {
    let bytes = rule.pattern.as_bytes();
    let is_unusual = |byte: &u8| !matches!(byte, b' '..=b'~') || matches!(byte, b'{' | b':');
    matches!(bytes, [b' ', ..] | [.., b' ' | b'/'])
        || bytes.iter().any(is_unusual)
        || bytes.array_windows().any(|pair| pair == b"  " || pair == b"**")
        || rule.surface == surface::MCP
}

fn with_plain_blanks(pattern: &str, is_command: bool) -> String {
    if pattern.bytes().all(|byte| byte.is_ascii_graphic()) {
        return pattern.to_owned();
    }
    let visible = pattern.replace(INVISIBLE, "");
    if is_command {
        visible.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        visible.trim().replace(char::is_whitespace, " ")
    }
}

/// `*.{env,pem}` as `*.env` and `*.pem`, or `None` if there are too many.
pub(crate) fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let mut pending = vec![pattern.to_owned()];
    let mut done = Vec::new();
    let mut count = 0;
    while let Some(pattern) = pending.pop() {
        match innermost_choice(&pattern) {
            Some((head, choices, tail)) => {
                pending.extend(choices.rsplit(',').map(|choice| [head, choice.trim(), tail].concat()));
            }
            None => {
                count += 1;
                if !done.contains(&pattern) {
                    done.push(pattern);
                }
            }
        }
        if pending.len() + count > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

/// The text before, inside and after a pair of braces that holds commas and no other brace.
pub(crate) fn innermost_choice(pattern: &str) -> Option<(&str, &str, &str)> {
    let mut openings = pattern.bytes().enumerate().filter(|(_, byte)| *byte == b'{');
    openings.find_map(|(at, _)| {
        let inside = &pattern[at + 1..];
        let (choices, tail) = inside.split_at(inside.bytes().position(|byte| matches!(byte, b'{' | b'}'))?);
        // Quotes show a script or JSON, whose braces mean themselves.
        let is_quoted = choices.bytes().any(|byte| matches!(byte, b'"' | b'\'' | b'$'));
        let is_choice = choices.contains(',') && !is_quoted;
        tail.strip_prefix('}').filter(|_| is_choice).map(|tail| (&pattern[..at], choices, tail))
    })
}

/// The pattern as another tool's syntax means it.
fn habit(surface: &str, pattern: &str) -> Option<String> {
    match surface {
        surface::BASH => command_prefix(pattern),
        surface::WEBFETCH => pattern.strip_prefix("domain:").map(|host| host.trim().to_owned()),
        surface::NETWORK => {
            let address = pattern.strip_prefix("domain:").unwrap_or(pattern);
            let address = address.split_once("://").map_or(address, |(_, rest)| rest);
            address.split('/').next().filter(|host| *host != pattern).map(str::to_owned)
        }
        surface::MCP => {
            let server = pattern.strip_prefix("mcp__")?;
            (!server.contains("__") && !server.ends_with('*')).then(|| format!("{pattern}__*"))
        }
        textual if surface::is_textual(textual) => None,
        _ if pattern.len() > 1 && pattern.ends_with('/') => Some(format!("{pattern}*")),
        // Elsewhere `**` also stands for no folder at all.
        _ => pattern
            .as_bytes()
            .array_windows()
            .any(|four| four == b"/**/")
            .then(|| pattern.replace("/**/", "/")),
    }
}

/// Claude Code's `git push:*`. After `run`, a colon is part of a task's name.
fn command_prefix(pattern: &str) -> Option<String> {
    let prefix = pattern.strip_suffix(":*").filter(|prefix| !prefix.ends_with([' ', '*']))?;
    let mut words = prefix.rsplit(' ');
    let is_option = words.next()?.starts_with('-');
    let names_task = !is_option && matches!(words.next(), Some("run" | "run-script"));
    (!names_task && !prefix.is_empty()).then(|| format!("{prefix} *"))
}
