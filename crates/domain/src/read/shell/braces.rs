//! Brace expansion.

use std::borrow::Cow;

use super::syntax::Part;
use crate::model::limits::{MAX_EXPANSION, MAX_NESTING};

/// Matching braces is quadratic in their number.
const MAX_OPENING_BRACES: usize = 256;
/// The pieces of one word, and of all the words that it expands to.
const MAX_WORD_TOKENS: usize = 1 << 16;
const MAX_TOKENS: usize = 1 << 18;

#[derive(Clone)]
pub(super) enum Token<'a> {
    Bare(Cow<'a, str>),
    Other(&'a Part),
}

impl Token<'_> {
    fn is(&self, text: &str) -> bool {
        matches!(self, Self::Bare(own) if own == text)
    }
}

/// The words that `parts` stands for, or `None` if there are too many. The cost is added to `work`.
pub(crate) fn expand<'a>(parts: &'a [Part], work: &mut usize) -> Option<Vec<Vec<Token<'a>>>> {
    let has =
        |wanted: &[char]| parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(wanted)));
    let active = has(&['{']) && has(&['}']) && has(&[',', '.']);
    let mut tokens = Vec::new();
    for part in parts {
        match part {
            Part::Bare(text) if active => {
                for piece in text.split_inclusive(['{', ',', '}']) {
                    if tokens.len() > MAX_WORD_TOKENS {
                        return None;
                    }
                    let body = piece.trim_end_matches(['{', ',', '}']);
                    let pieces = [body, piece.get(body.len()..).unwrap_or_default()];
                    tokens.extend(
                        pieces.into_iter().filter(|it| !it.is_empty()).map(|it| Token::Bare(it.into())),
                    );
                }
            }
            Part::Bare(text) => tokens.push(Token::Bare(text.as_str().into())),
            other => tokens.push(Token::Other(other)),
        }
    }
    if !active {
        return Some(vec![tokens]);
    }
    let openings = tokens.iter().filter(|token| token.is("{")).count();
    *work += tokens.len() * (8 + openings.min(MAX_OPENING_BRACES));
    let words = (openings <= MAX_OPENING_BRACES).then(|| words(&tokens, 0)).flatten();
    *work += if words.is_none() { MAX_EXPANSION * 64 } else { 0 };
    words
}

/// The texts that the braces in `text` stand for, or `text` alone if there are too many.
pub(crate) fn expand_braces(text: &str, work: &mut usize) -> Vec<String> {
    let join = |tokens: &Vec<Token<'_>>| {
        tokens.iter().map(|token| if let Token::Bare(text) = token { text.as_ref() } else { "" }).collect()
    };
    let parts = [Part::Bare(text.into())];
    expand(&parts, work).map_or_else(|| vec![text.to_owned()], |words| words.iter().map(join).collect())
}

fn words<'a>(mut tokens: &[Token<'a>], depth: usize) -> Option<Vec<Vec<Token<'a>>>> {
    let mut results: Vec<Vec<Token<'a>>> = vec![Vec::new()];
    let size = |words: &[Vec<Token<'_>>]| words.iter().map(Vec::len).sum::<usize>();
    while let Some((open, close, commas)) = next_group(tokens) {
        let mut options = Vec::new();
        if commas.is_empty() {
            let Sequence::Items(items) = sequence(&tokens[open + 1..close])? else { return None };
            options.extend(items.into_iter().map(|text| vec![Token::Bare(text.into())]));
        } else if depth >= MAX_NESTING {
            return None;
        } else {
            let bounds: Vec<usize> = [open].into_iter().chain(commas).chain([close]).collect();
            let mut total = 0;
            for pair in bounds.windows(2) {
                let mut inner = words(&tokens[pair[0] + 1..pair[1]], depth + 1)?;
                total += size(&inner);
                options.append(&mut inner);
                if options.len() > MAX_EXPANSION || total > MAX_TOKENS {
                    return None;
                }
            }
        }
        let count = results.len() * options.len();
        let around = tokens.len() - (close - open);
        let total = size(&results) * options.len() + size(&options) * results.len() + count * around;
        if count > MAX_EXPANSION || total > MAX_TOKENS {
            return None;
        }
        let before = &tokens[..open];
        results = results
            .iter()
            .flat_map(|start| options.iter().map(move |option| [start, before, option].concat()))
            .collect();
        tokens = &tokens[close + 1..];
    }
    results.iter_mut().for_each(|word| word.extend_from_slice(tokens));
    Some(results)
}

/// The first `{...}` that expands, with its commas. As in bash, a `}` before the first comma is text.
fn next_group(tokens: &[Token<'_>]) -> Option<(usize, usize, Vec<usize>)> {
    let is_empty_start = |open: usize| open == 0 && tokens.get(1).is_some_and(|next| next.is("}"));
    (0..tokens.len()).filter(|&open| tokens[open].is("{") && !is_empty_start(open)).find_map(|open| {
        let mut level = 0_usize;
        let mut commas = Vec::new();
        for (at, token) in tokens.iter().enumerate().skip(open + 1) {
            if token.is("}")
                && level == 0
                && (!commas.is_empty() || sequence(&tokens[open + 1..at]).is_some())
            {
                return Some((open, at, commas));
            } else if token.is("}") {
                level = level.saturating_sub(1);
            } else if token.is("{") {
                level += 1;
            } else if token.is(",") && level == 0 {
                commas.push(at);
            }
        }
        None
    })
}

enum Sequence {
    Items(Vec<String>),
    Unreadable,
}

/// `None` if this is no sequence such as `1..9` or `a..f..2`.
fn sequence(tokens: &[Token<'_>]) -> Option<Sequence> {
    let [Token::Bare(text)] = tokens else { return None };
    let mut ends = text.split("..");
    let (first, last) = (ends.next()?, ends.next()?);
    let step = ends.next().map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
    let letter = |text: &str| match text.as_bytes() {
        [byte] if byte.is_ascii_alphabetic() => Some(i64::from(*byte)),
        _ => None,
    };
    let letters = letter(first).zip(letter(last));
    if ends.next().is_some() {
        return None;
    }
    let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
    let count = from.abs_diff(to) / step;
    // A range across the two cases yields a backtick, which bash then expands.
    if count >= MAX_EXPANSION as u64 || (letters.is_some() && (from < 0x60) != (to < 0x60)) {
        return Some(Sequence::Unreadable);
    }
    let padded =
        |text: &str| text.trim_start_matches('-').starts_with('0') && text.trim_start_matches('-').len() > 1;
    let width = if padded(first) || padded(last) { first.len().max(last.len()).min(64) } else { 0 };
    let spell = |index: u64| {
        let value = i128::from(from) + i128::from(index * step) * if to < from { -1 } else { 1 };
        match letters.and_then(|_| u8::try_from(value).ok()) {
            Some(byte) => char::from(byte).to_string(),
            None => format!("{value:0width$}"),
        }
    };
    Some(Sequence::Items((0..=count).map(spell).collect()))
}
