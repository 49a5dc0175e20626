//! A shell glob for one name. In a glob, a backslash makes the next character literal.

use smallvec::SmallVec;

use super::UNKNOWN;
use super::pattern::Piece;

const MAX_BRACKETS: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct GlobOptions {
    pub matches_hidden: bool,
    pub ignores_case: bool,
    pub recurses: bool,
    /// Whether a glob without matches is dropped.
    pub may_vanish: bool,
}

/// A glob for one name, ready to be matched many times.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NameGlob(Vec<Token>);

impl NameGlob {
    pub(crate) fn new(glob: &str) -> Self {
        Self(tokens(glob))
    }

    /// The one name that it matches, if it has no wildcard.
    pub(crate) fn literal(&self) -> Option<String> {
        self.0.iter().map(|token| if let Token::Char(char) = token { Some(*char) } else { None }).collect()
    }

    /// How many characters and wildcards it has.
    pub(crate) fn length(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn matches(&self, name: &str, options: GlobOptions) -> bool {
        name_matches(&self.0, name, options)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Token {
    Char(char),
    One,
    Any,
    Set { negated: bool, ranges: Vec<(char, char)> },
}

/// An extended glob or a named class is widened, so that it matches at least what bash would match.
fn tokens(glob: &str) -> Vec<Token> {
    // Finding the end of a set is quadratic in the number of brackets.
    if glob.matches('[').nth(MAX_BRACKETS).is_some() {
        return vec![Token::Any];
    }
    let chars: Vec<char> = glob.chars().collect();
    let last_bracket = chars.iter().rposition(|&char| char == ']').unwrap_or(0);
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(&char) = chars.get(at) {
        at += 1;
        tokens.push(match char {
            '\\' if at < chars.len() => {
                at += 1;
                Token::Char(chars[at - 1])
            }
            '?' | '*' | '+' | '@' | '!' if chars.get(at) == Some(&'(') => {
                at = chars.iter().rposition(|&char| char == ')').map_or(chars.len(), |end| end.max(at) + 1);
                Token::Any
            }
            '*' | UNKNOWN => Token::Any,
            '?' => Token::One,
            '[' if at < last_bracket => {
                set(&chars[at..=last_bracket]).map_or(Token::Char('['), |(token, length)| {
                    at += length;
                    token
                })
            }
            other => Token::Char(other),
        });
    }
    tokens
}

/// The set that starts after a `[`, and its length.
fn set(chars: &[char]) -> Option<(Token, usize)> {
    let negated = matches!(chars.first(), Some('!' | '^'));
    let mut at = usize::from(negated);
    let mut ranges = Vec::new();
    let mut has_class = false;
    loop {
        match chars.get(at..)? {
            [']', ..] if at > usize::from(negated) => {
                return Some((if has_class { Token::One } else { Token::Set { negated, ranges } }, at + 1));
            }
            ['[', ':' | '=' | '.', rest @ ..] => {
                has_class = true;
                at += 3 + rest.iter().position(|&char| char == ']')?;
            }
            ['\\', char, ..] => {
                ranges.push((*char, *char));
                at += 2;
            }
            [low, '-', high, ..] if *high != ']' => {
                ranges.push((*low, *high));
                at += 3;
            }
            [char, ..] => {
                ranges.push((*char, *char));
                at += 1;
            }
            [] => return None,
        }
    }
}

/// What the words that `glob` expands to can look like.
pub(crate) fn glob_shape(glob: &str) -> impl Iterator<Item = Piece> {
    tokens(glob).into_iter().map(|token| match token {
        Token::Char(char) => Piece::Char(char),
        Token::Any => Piece::Any,
        Token::One | Token::Set { .. } => Piece::One,
    })
}

fn name_matches(tokens: &[Token], name: &str, options: GlobOptions) -> bool {
    if name.starts_with('.') && !options.matches_hidden && !matches!(tokens.first(), Some(Token::Char('.'))) {
        return false;
    }
    let accepts = |token: &Token, char: char| match token {
        Token::Char(wanted) => *wanted == char,
        Token::Set { negated, ranges } => {
            ranges.iter().any(|(low, high)| (*low..=*high).contains(&char)) != *negated
        }
        Token::One | Token::Any => true,
    };
    let fits = |token: &Token, char: char| {
        accepts(token, char)
            || (options.ignores_case
                && char.to_lowercase().chain(char.to_uppercase()).any(|other| accepts(token, other)))
    };
    let name: SmallVec<[char; 64]> = name.chars().collect();
    let mut token = 0;
    let mut at = 0;
    let mut retry = None;
    while let Some(&char) = name.get(at) {
        match (tokens.get(token), retry) {
            (Some(Token::Any), _) => {
                token += 1;
                retry = Some((token, at));
            }
            (Some(next), _) if fits(next, char) => (token, at) = (token + 1, at + 1),
            (_, Some((after_star, from))) => {
                (token, at) = (after_star, from + 1);
                retry = Some((after_star, at));
            }
            (_, None) => return false,
        }
    }
    tokens.iter().skip(token).all(|token| matches!(token, Token::Any))
}
