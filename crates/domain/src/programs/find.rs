//! The expression of `find` and bfs.

use std::iter::Peekable;

use super::invocation::{Invocation, Item, Used, WordRef};
use super::program::{Role, Runs, Syntax};

/// An expression that nests deeper is not worked out.
const MOST_LEVELS: usize = 64;

/// What an expression says. A test may also be an action, such as `-print`, or a setting, such as `-depth`.
pub(crate) enum Expression<'a> {
    Test(&'a Used<'a>),
    Not(Box<Self>),
    /// `-exclude` of bfs, which keeps it away from what matches.
    Excluded(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Parts that are joined by commas, each of which is tried.
    Each(Vec<Self>),
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Open,
    Close,
    Not,
    Exclude,
    Or,
    Comma,
    Test(&'a Used<'a>),
}

impl<'w> Invocation<'w> {
    /// Whether it is `find` or bfs, and not `fd`.
    pub(crate) fn is_find(&self) -> bool {
        self.program()
            .is_some_and(|program| program.runs == Runs::Finder && program.syntax == Syntax::SingleDash)
    }

    pub(crate) fn is_find_operator(&self, at: usize) -> bool {
        self.find_operator(at).is_some()
    }

    fn find_operator(&self, at: usize) -> Option<Token<'static>> {
        match self.text(WordRef { at, offset: 0 }) {
            "(" => Some(Token::Open),
            ")" => Some(Token::Close),
            "!" => Some(Token::Not),
            "," => Some(Token::Comma),
            _ => None,
        }
    }

    /// `None` if it cannot be worked out.
    pub(crate) fn find_expression(&self) -> Option<Expression<'_>> {
        let tokens = self.items.iter().filter_map(|item| match item {
            Item::Operand(at) | Item::Subcommand(at) => self.find_operator(*at),
            Item::Option(used) => match used.name {
                "a" | "and" => None,
                "o" | "or" => Some(Token::Or),
                "not" => Some(Token::Not),
                "exclude" => Some(Token::Exclude),
                _ => Some(Token::Test(used)),
            },
        });
        let mut parser = Parser { tokens: tokens.peekable() };
        parser.each(0).filter(|_| parser.tokens.next().is_none())
    }

    /// The globs that every file has matched before the action at `action_at`.
    ///
    /// There are none in an expression with operators. The caller must know that no computed word hides one.
    pub(crate) fn binding_globs(&self, action_at: usize) -> Vec<WordRef> {
        let Some(Expression::All(terms)) = self.find_expression() else { return Vec::new() };
        let mut globs = Vec::new();
        for term in terms {
            match term {
                // Behind a link that is followed, a file goes by another name.
                Expression::Test(used) if !matches!(used.name, "L" | "follow") => {
                    let is_glob = matches!(used.role(), Some(Role::Glob | Role::AnyCaseGlob));
                    globs.extend(used.value.filter(|_| is_glob && used.at < action_at));
                }
                _ => return Vec::new(),
            }
        }
        globs
    }

    /// The tests that choose files: not those that are negated, or that lead only to `-prune`.
    pub(crate) fn choosing_tests(&self) -> Vec<&Used<'_>> {
        let Some(expression) = self.find_expression() else { return self.options().collect() };
        let mut chosen = Vec::new();
        self.choose(&expression, false, &mut chosen);
        chosen
    }

    fn choose<'a>(&self, expression: &Expression<'a>, is_negated: bool, chosen: &mut Vec<&'a Used<'a>>) {
        match expression {
            Expression::Test(used) => chosen.extend((!is_negated).then_some(*used)),
            Expression::Not(inner) | Expression::Excluded(inner) => self.choose(inner, !is_negated, chosen),
            Expression::All(terms) if terms.last().is_some_and(|last| self.only_prunes(last)) => {}
            Expression::All(parts) | Expression::Any(parts) | Expression::Each(parts) => {
                parts.iter().for_each(|part| self.choose(part, is_negated, chosen));
            }
        }
    }

    /// At the very end of an expression, what is pruned is still printed.
    fn only_prunes(&self, term: &Expression<'_>) -> bool {
        let Expression::Test(used) = term else { return false };
        used.name == "prune" && matches!(self.text(WordRef { at: used.end, offset: 0 }), "-o" | "-or" | ")")
    }

    /// Whether it acts on every file, so that to remove what it finds is to remove the folders.
    pub(crate) fn finds_every_file(&self) -> bool {
        let acts = |used: &Used<'_>| used.role() == Some(Role::Command) || used.name == "delete";
        let spares_none = |used: &Used<'_>| match used.name {
            "type" => used.value.is_some_and(|word| self.text(word) == "f"),
            name => acts(used) || matches!(name, "depth" | "print"),
        };
        self.is_find() && self.options().any(acts) && self.options().all(spares_none)
    }
}

struct Parser<I: Iterator> {
    tokens: Peekable<I>,
}

impl<'a, I: Iterator<Item = Token<'a>>> Parser<I> {
    fn each(&mut self, level: usize) -> Option<Expression<'a>> {
        let mut parts = vec![self.any(level)?];
        while self.tokens.next_if(|token| matches!(token, Token::Comma)).is_some() {
            parts.push(self.any(level)?);
        }
        if parts.len() == 1 { parts.pop() } else { Some(Expression::Each(parts)) }
    }

    fn any(&mut self, level: usize) -> Option<Expression<'a>> {
        let mut parts = vec![self.all(level)?];
        while self.tokens.next_if(|token| matches!(token, Token::Or)).is_some() {
            parts.push(self.all(level)?);
        }
        if parts.len() == 1 { parts.pop() } else { Some(Expression::Any(parts)) }
    }

    fn all(&mut self, level: usize) -> Option<Expression<'a>> {
        let mut terms = Vec::new();
        while !matches!(self.tokens.peek(), None | Some(Token::Or | Token::Comma | Token::Close)) {
            terms.push(self.term(level)?);
        }
        Some(Expression::All(terms))
    }

    fn term(&mut self, level: usize) -> Option<Expression<'a>> {
        match self.tokens.next().filter(|_| level < MOST_LEVELS)? {
            Token::Test(used) => Some(Expression::Test(used)),
            Token::Not => Some(Expression::Not(Box::new(self.term(level + 1)?))),
            Token::Exclude => Some(Expression::Excluded(Box::new(self.term(level + 1)?))),
            Token::Open => {
                let group = self.each(level + 1);
                self.tokens.next();
                group
            }
            Token::Close | Token::Or | Token::Comma => None,
        }
    }
}
