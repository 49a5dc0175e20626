//! Shell globs. In a glob, a backslash makes the next character literal.

use smallvec::SmallVec;

use super::{Entry, Resolver};
use crate::model::access::UNKNOWN;
use crate::model::limits::{MAX_EXPANSION, MAX_WORK};
use crate::text::path_text;
use crate::text::pattern::Piece;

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

/// The paths that `glob` can name from `cwd`, spelled as bash would, or `None` if there are too many.
///
/// A literal name after the last wildcard need not exist, since an earlier command may create it.
/// The cost of the search is added to `work`.
pub(crate) fn expand_glob(
    resolver: &Resolver<'_>,
    cwd: &str,
    glob: &str,
    options: GlobOptions,
    work: &mut usize,
) -> Option<Vec<String>> {
    let resolve = |path: &str| resolver.resolve(&path_text::join(resolver.platform(), cwd, path));
    // Each ends with a slash, or is empty.
    let mut prefixes = vec![String::new()];
    let mut names = glob.split('/').peekable();
    while let Some(name) = names.next() {
        let separator = if names.peek().is_some() { "/" } else { "" };
        let tokens = tokens(name);
        let literal: Option<String> = tokens
            .iter()
            .map(|token| if let Token::Char(char) = token { Some(*char) } else { None })
            .collect();
        if let Some(literal) = literal {
            *work += prefixes.len() * (literal.len() + 1);
            if *work > MAX_WORK {
                return None;
            }
            prefixes.iter_mut().for_each(|prefix| prefix.extend([&literal, separator]));
            continue;
        }
        let recurses = options.recurses && name == "**";
        let options = GlobOptions { matches_hidden: options.matches_hidden || name.contains('('), ..options };
        let mut found = if recurses && separator == "/" { prefixes.clone() } else { Vec::new() };
        while let Some(prefix) = prefixes.pop() {
            let entries = resolver.list(&resolve(&prefix).path);
            *work += cwd.len() + prefix.len() + entries.len() * (8 + tokens.len() / 8);
            if *work > MAX_WORK {
                return None;
            }
            for entry in entries.iter().filter(|entry| name_matches(&tokens, entry, options)) {
                let path = [prefix.as_str(), entry].concat();
                let folder = (recurses || separator == "/")
                    .then(|| resolve(&path))
                    .filter(|it| it.entry == Entry::Folder);
                if recurses
                    && folder.as_ref().is_some_and(|it| it.links.len() == resolve(&prefix).links.len())
                {
                    prefixes.push(format!("{path}/"));
                }
                if separator.is_empty() || folder.is_some() {
                    found.push(path + separator);
                }
            }
            if found.len() > MAX_EXPANSION {
                return None;
            }
        }
        prefixes = found;
    }
    Some(prefixes)
}
