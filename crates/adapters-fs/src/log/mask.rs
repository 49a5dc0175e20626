//! Masks secrets before they are written down.

use std::borrow::Cow;

use serde_json::Value;

const MASK: &str = "[redacted]";
const SECRET_WORDS: [&str; 7] =
    ["authorization", "token", "secret", "password", "passwd", "credential", "cookie"];
/// The starts of well-known tokens, which are masked wherever they stand.
const TOKEN_PREFIXES: [&str; 9] =
    ["sk-", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA"];
const SHORTEST_TOKEN: usize = 20;

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with("key") || SECRET_WORDS.iter().any(|word| name.contains(word))
}

fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '_' | '-')
}

/// Masks the values of secret names (`TOKEN=x`, `--password x`, `Authorization: x`), passwords in URLs, and known tokens.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(start) = text[at..].find(is_name_char).map(|offset| at + offset) {
        let end = text[start..].find(|char| !is_name_char(char)).map_or(text.len(), |length| start + length);
        let word = &text[start..end];
        let is_token =
            word.len() >= SHORTEST_TOKEN && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix));
        let secret = if is_token {
            Some(start..end)
        } else {
            secret_after(word, &text[end..]).map(|range| end + range.start..end + range.end)
        };
        at = end;
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, at) = (secret.end, secret.end);
        }
    }
    if masked.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// The secret in `rest`, which follows `word`.
fn secret_after(word: &str, rest: &str) -> Option<std::ops::Range<usize>> {
    let ends_word = |char: char| char.is_whitespace() || "\"'`;&|)".contains(char);
    let until = |start: usize, end: &dyn Fn(char) -> bool| {
        start..rest[start..].find(end).map_or(rest.len(), |length| start + length)
    };
    if rest.starts_with("://") || (matches!(word, "-u" | "--user") && rest.starts_with([' ', '='])) {
        let start = rest.len() - rest.trim_start_matches([':', '/', ' ', '=', '"', '\'']).len();
        let authority = until(start, &|char| char == '/' || ends_word(char));
        let end = if rest.starts_with(':') { rest[authority.clone()].rfind('@')? } else { authority.len() };
        return Some(start + rest[start..start + end].find(':')? + 1..start + end);
    }
    if !is_secret_name(word) {
        return None;
    }
    let after_quote = rest.trim_start_matches(['"', '\'', '\\']);
    let separator = after_quote.chars().next().filter(|&char| {
        matches!(char, '=' | ':') || (char == ' ' && word.starts_with("--") && after_quote == rest)
    })?;
    let value = after_quote[1..].trim_start_matches(' ');
    let start = rest.len() - value.len();
    match value.trim_start_matches('\\').chars().next()? {
        quote @ ('"' | '\'') => Some(until(start + value.find(quote)? + 1, &|char| char == quote)),
        '-' if separator == ' ' => None,
        // A header's value, as in `Authorization: Bearer x`, runs to the end of its quotes.
        _ if separator == ':' => Some(until(start, &|char| "\"'`\n,}".contains(char))),
        _ => Some(until(start, &ends_word)),
    }
}

/// Masks every string in `value`, and caps its length. Says whether anything changed.
pub(super) fn mask_value(value: &mut Value, width: usize) -> bool {
    match value {
        Value::String(text) => {
            // What lies far past the cap is never written, so it need not be searched.
            let masked =
                mask(&text[..text.floor_char_boundary(width.saturating_mul(16).saturating_add(4096))]);
            let capped: String = match masked.char_indices().nth(width) {
                Some((end, _)) => format!("{}…", &masked[..end]),
                None => masked.into_owned(),
            };
            std::mem::replace(text, capped) != *text
        }
        Value::Array(items) => {
            items.iter_mut().fold(false, |changed, item| mask_value(item, width) | changed)
        }
        Value::Object(fields) => fields.iter_mut().fold(false, |changed, (name, field)| {
            if is_secret_name(name) && !field.is_null() {
                *field = MASK.into();
                return true;
            }
            mask_value(field, width) | changed
        }),
        _ => false,
    }
}
