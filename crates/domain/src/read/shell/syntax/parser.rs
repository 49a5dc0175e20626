//! The parser's cursor, its limits and its entry points.

use rustc_hash::FxHashSet;

use super::tree::{Parts, PendingDocument, Script};
use crate::model::access::Span;
use crate::model::limits::{Limit, MAX_NESTING, MAX_WORDS};

const RESERVED: [&str; 21] = [
    "!", "[[", "]]", "{", "}", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
    "function", "if", "select", "then", "time", "until", "while",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    Bash,
    /// `$'`, `((`, `[[` and `&>` are not special, as in dash.
    Posix,
    Zsh,
}

/// Where parsed text lies in the call's command.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Placement {
    /// The text stands there unchanged, from this offset.
    At(usize),
    /// The text was unquoted or joined, so all of it is attributed to this span.
    Within(Span),
}

pub(crate) struct Parsed<T> {
    pub tree: T,
    /// The first thing that could not be read.
    pub problem: Option<(&'static str, Span)>,
    pub limit: Option<Limit>,
    /// Whether it has syntax that zsh could read in another way than bash. Most commands have none.
    pub may_differ_in_zsh: bool,
}

pub(crate) fn parse_script(
    text: &str,
    placement: Placement,
    depth: usize,
    dialect: Dialect,
) -> Parsed<Script> {
    let mut parser = Parser::new(text, placement, depth, dialect);
    let tree = parser.whole_script();
    parser.finish(tree)
}

/// Parses text in which only expansions are active, as in an unquoted heredoc.
pub(crate) fn parse_text(text: &str, placement: Placement, depth: usize, dialect: Dialect) -> Parsed<Parts> {
    let mut parser = Parser::new(text, placement, depth, dialect);
    let tree = parser.expanding_text();
    parser.finish(tree)
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub dialect: Dialect,
    pub pending: Vec<PendingDocument>,
    pub in_substitution: bool,
    /// How many `{` are waiting for their `}`.
    pub open_groups: usize,
    /// Offsets of `((` found not to be arithmetic, so that no retry is made twice.
    pub not_arithmetic: FxHashSet<usize>,
    pub problem: Option<(&'static str, Span)>,
    pub may_differ_in_zsh: bool,
    placement: Placement,
    depth: usize,
    words: usize,
    limit: Option<Limit>,
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, placement: Placement, depth: usize, dialect: Dialect) -> Self {
        Self {
            text,
            at: 0,
            dialect,
            pending: Vec::new(),
            in_substitution: false,
            open_groups: 0,
            not_arithmetic: FxHashSet::default(),
            problem: None,
            may_differ_in_zsh: text.contains("\\\n") || text.ends_with('\\'),
            placement,
            depth,
            words: 0,
            limit: None,
        }
    }

    fn finish<T>(self, tree: T) -> Parsed<T> {
        let may_differ_in_zsh = self.may_differ_in_zsh || self.problem.is_some();
        Parsed { tree, problem: self.problem, limit: self.limit, may_differ_in_zsh }
    }

    /// Parses `text`, which stands for the source from `start` to `end`, with a parser of its own.
    pub(super) fn reparse<T>(
        &mut self,
        text: &str,
        start: usize,
        end: usize,
        read: fn(&mut Parser<'_>) -> T,
    ) -> T {
        let span = self.span(start, end);
        let unchanged = matches!(self.placement, Placement::At(_)) && self.text.get(start..end) == Some(text);
        let placement = if unchanged { Placement::At(span.start) } else { Placement::Within(span) };
        self.count_rereading(text.len());
        let mut inner =
            Parser::new(if self.stopped() { "" } else { text }, placement, self.depth, self.dialect);
        inner.words = self.words;
        let tree = read(&mut inner);
        self.words = inner.words;
        self.problem = self.problem.or(inner.problem);
        if let Some(limit) = inner.limit {
            self.stop(limit);
        }
        tree
    }

    pub(super) fn span(&self, start: usize, end: usize) -> Span {
        match self.placement {
            Placement::At(base) => Span { start: base + start, end: base + end.max(start) },
            Placement::Within(span) => span,
        }
    }

    pub(super) fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    pub(super) fn rest(&self) -> &'a str {
        self.slice(self.at, self.text.len())
    }

    pub(super) fn complain(&mut self, what: &'static str) {
        if self.problem.is_none() {
            let line_end = self.rest().find('\n').map_or(self.text.len(), |length| self.at + length);
            let start = if self.at < line_end { self.at } else { 0 };
            self.problem = Some((what, self.span(start, line_end)));
        }
    }

    fn stop(&mut self, limit: Limit) {
        self.limit = Some(limit);
        self.at = self.text.len();
    }

    pub(super) fn stopped(&self) -> bool {
        self.limit.is_some()
    }

    pub(super) fn count_word(&mut self) {
        self.words += 1;
        if self.words > MAX_WORDS {
            self.stop(Limit::Words);
        }
    }

    /// Text that is read a second time counts as words, or nesting could make that exponential.
    pub(super) fn count_rereading(&mut self, bytes: usize) {
        const BYTES_PER_WORD: usize = 64;
        self.words += bytes / BYTES_PER_WORD;
        self.count_word();
    }

    pub(super) fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.stop(Limit::Nesting);
            return T::default();
        }
        self.depth += 1;
        let tree = read(self);
        self.depth -= 1;
        tree
    }

    /// The next byte at or after `at` with its offset, past any line continuations.
    pub(super) fn byte_from(&self, mut at: usize) -> Option<(u8, usize)> {
        let bytes = self.text.as_bytes();
        while bytes.get(at) == Some(&b'\\') && bytes.get(at + 1) == Some(&b'\n') {
            at += 2;
        }
        bytes.get(at).map(|&byte| (byte, at))
    }

    pub(super) fn peek(&mut self) -> Option<u8> {
        let next = if self.stopped() { None } else { self.byte_from(self.at) };
        self.at = next.map_or(self.text.len(), |(_, at)| at);
        next.map(|(byte, _)| byte)
    }

    /// Takes one character as it stands, even the backslash of a continuation.
    pub(super) fn take_char(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn end_of(&self, token: &str) -> Option<usize> {
        token.bytes().try_fold(self.at, |at, expected| {
            self.byte_from(at).filter(|&(byte, _)| byte == expected).map(|(_, at)| at + 1)
        })
    }

    pub(super) fn sees(&self, token: &str) -> bool {
        self.end_of(token).is_some()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.end_of(token).map(|end| self.at = end).is_some()
    }

    pub(super) fn sees_word(&self, word: &str) -> bool {
        self.end_of(word).is_some_and(|end| match self.byte_from(end) {
            // A process substitution continues the word.
            Some((b'<' | b'>', at)) => !matches!(self.byte_from(at + 1), Some((b'(', _))),
            Some((byte, _)) => ends_word(byte),
            None => true,
        })
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.sees_word(word) && self.eat(word)
    }

    pub(super) fn expect_word(&mut self, word: &str, otherwise: &'static str) {
        if !self.eat_word(word) {
            self.complain(otherwise);
        }
    }

    pub(super) fn reserved(&mut self) -> Option<&'static str> {
        let first = self.peek()?;
        RESERVED
            .into_iter()
            .find(|word| word.as_bytes().first() == Some(&first) && self.sees_word(word))
            .filter(|word| self.dialect != Dialect::Posix || !matches!(*word, "[[" | "]]"))
    }

    /// Skips blanks and a comment, but not the newline.
    pub(super) fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_documents();
            self.skip_blanks();
        }
    }
}
