//! Wildcard patterns: `*` is any run of characters, `?` is one, and a final ` *` is optional.

/// Whether `pattern` matches all of `text`.
///
/// ```
/// use sayso_domain::pattern_matches;
///
/// assert!(pattern_matches("git *", "git"));
/// assert!(!pattern_matches("git *", "gitk"));
/// ```
pub fn pattern_matches(pattern: &str, text: &str) -> bool {
    forms(pattern).any(|form| matches_whole(form, text))
}

/// The pattern, and the same without its optional ending.
pub(crate) fn forms(pattern: &str) -> impl Iterator<Item = &str> {
    std::iter::once(pattern).chain(pattern.strip_suffix(" *"))
}

/// Each piece between stars is placed once, as far left as it fits, so nothing is retried.
fn matches_whole(pattern: &str, text: &str) -> bool {
    // Patterns are short, so a plain scan beats a searcher that has to be set up.
    let is_star = |byte: u8| byte == b'*';
    let Some((first, last)) = pattern.bytes().position(is_star).zip(pattern.bytes().rposition(is_star))
    else {
        return strip_start(pattern, text) == Some("");
    };
    let (head, middle, end) = (&pattern[..first], &pattern[first..last], &pattern[last + 1..]);
    strip_start(head, text).and_then(|rest| strip_end(end, rest)).is_some_and(|rest| {
        let mut pieces = middle.split('*').filter(|piece| !piece.is_empty());
        middle.is_empty() || pieces.try_fold(rest, |rest, piece| after_first(piece, rest)).is_some()
    })
}

fn strip_start<'t>(piece: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    piece.chars().all(|wanted| fits(wanted, rest.next())).then_some(rest.as_str())
}

fn strip_end<'t>(piece: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    piece.chars().rev().all(|wanted| fits(wanted, rest.next_back())).then_some(rest.as_str())
}

fn fits(wanted: char, found: Option<char>) -> bool {
    found.is_some_and(|found| wanted == '?' || wanted == found)
}

fn after_first<'t>(piece: &str, text: &'t str) -> Option<&'t str> {
    if piece.contains('?') {
        text.char_indices().find_map(|(at, _)| strip_start(piece, text.get(at..)?))
    } else {
        text.split_once(piece).map(|(_, rest)| rest)
    }
}

pub(crate) fn has_wildcard(pattern: &str) -> bool {
    pattern.bytes().any(is_wildcard)
}

fn is_wildcard(byte: u8) -> bool {
    matches!(byte, b'*' | b'?')
}

pub(crate) fn is_catch_all(pattern: &str) -> bool {
    !pattern.is_empty() && pattern.bytes().all(|byte| byte == b'*')
}

/// The text that every match starts with.
pub(crate) fn literal_prefix(pattern: &str) -> &str {
    let pattern = pattern.strip_suffix(" *").unwrap_or(pattern);
    pattern.bytes().position(is_wildcard).map_or(pattern, |end| &pattern[..end])
}

/// The folder that a pattern on paths starts with, or the whole path if it has no wildcard.
pub(crate) fn literal_folder(pattern: &str) -> &str {
    let prefix = literal_prefix(pattern);
    if !has_wildcard(pattern) {
        return prefix;
    }
    &prefix[..prefix.bytes().rposition(|byte| byte == b'/').unwrap_or(0)]
}

/// Replaces a leading `~`, `$HOME` or `${HOME}` that stands alone or before a slash.
pub(crate) fn expand_home(text: &str, home: &str) -> Option<String> {
    let rest = ["~", "$HOME", "${HOME}"].into_iter().find_map(|prefix| text.strip_prefix(prefix))?;
    match rest.chars().next() {
        _ if home.is_empty() => None,
        None => Some(home.to_owned()),
        Some('/') => Some(format!("{}{rest}", home.trim_end_matches('/'))),
        Some(_) => None,
    }
}

/// One step of a text that is only partly known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece {
    Char(char),
    One,
    Any,
    Digits,
}

impl Piece {
    fn repeats(self) -> bool {
        matches!(self, Self::Any | Self::Digits)
    }

    fn shares_a_char(self, other: Self) -> bool {
        match (self, other) {
            (Self::Char(left), Self::Char(right)) => left == right,
            (Self::Char(char), Self::Digits) | (Self::Digits, Self::Char(char)) => char.is_ascii_digit(),
            _ => true,
        }
    }
}

pub(crate) fn pieces(pattern: &str) -> Vec<Piece> {
    let piece = |char| match char {
        '*' => Piece::Any,
        '?' => Piece::One,
        other => Piece::Char(other),
    };
    pattern.chars().map(piece).collect()
}

/// Whether some text matches `pattern` and also has the given shape.
pub(crate) fn could_match(pattern: &str, shape: &[Piece]) -> bool {
    forms(pattern).any(|form| intersects(&pieces(form), shape))
}

/// Whether some text matches both patterns.
pub fn patterns_overlap(left: &str, right: &str) -> bool {
    forms(right).any(|form| could_match(left, &pieces(form)))
}

fn intersects(left: &[Piece], right: &[Piece]) -> bool {
    // `reached[i]`: the first `i` pieces of `left` can produce the same text as `right` has so far.
    let mut reached = vec![false; left.len() + 1];
    let mut next = reached.clone();
    reached[0] = true;
    for step in right.iter().copied().map(Some).chain([None]) {
        next.fill(false);
        for at in 0..=left.len() {
            if !reached[at] {
                continue;
            }
            let piece = left.get(at).copied();
            let shared = piece.zip(step).is_some_and(|(piece, step)| piece.shares_a_char(step));
            let (piece_repeats, step_repeats) =
                (piece.is_some_and(Piece::repeats), step.is_some_and(Piece::repeats));
            if piece_repeats || (shared && step_repeats) {
                reached[at + 1] = true;
            }
            next[at] |= step_repeats || (shared && piece_repeats);
            if shared {
                next[at + 1] = true;
            }
        }
        if step.is_none() {
            break;
        }
        if !next.contains(&true) {
            return false;
        }
        std::mem::swap(&mut reached, &mut next);
    }
    reached[left.len()]
}

/// Whether `outer` is sure to match whatever `inner` matches. It can miss a cover, but never invents one.
pub(crate) fn pattern_covers(outer: &str, inner: &str) -> bool {
    // A `?` of the outer pattern could swallow the marker that stands for a whole run.
    let comparable = !(outer.contains('?') && inner.contains('*'));
    let marked = |form: &str| form.replace('*', "\u{fdd0}").replace('?', "\u{fdd1}");
    outer == inner || (comparable && forms(inner).all(|form| pattern_matches(outer, &marked(form))))
}
