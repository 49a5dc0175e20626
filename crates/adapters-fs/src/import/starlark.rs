//! The literal part of Starlark: calls and assignments made of strings, lists and earlier variables.

use std::collections::HashMap;

use super::budget::{Budget, PER_ITEM};

const DEEPEST: usize = 8;
const MOST_ITEMS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Literal {
    Text(String),
    List(Vec<Literal>),
    /// `True`, `False`, `None` or a number.
    Other,
}

impl Literal {
    fn size(&self) -> usize {
        if let Self::List(items) = self { 1 + items.iter().map(Self::size).sum::<usize>() } else { 1 }
    }

    fn bytes(&self) -> usize {
        PER_ITEM
            + match self {
                Self::Text(text) => text.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Other => 0,
            }
    }
}

pub(super) struct Call {
    pub function: String,
    /// Each with its keyword, if it has one.
    pub arguments: Vec<(Option<String>, Literal)>,
}

pub(super) struct Statement {
    pub line: usize,
    /// On one line.
    pub text: String,
    /// `None` if it is anything but a call with literal arguments.
    pub call: Option<Call>,
}

#[derive(Debug, PartialEq, Eq)]
enum Token {
    Name(String),
    Text(String),
    Mark(char),
}

/// Every statement other than an assignment of a literal. The error is the line of an unclosed string or bracket.
///
/// It stops early once its variables have used up the `budget`.
pub(super) fn statements(source: &str, budget: &Budget) -> Result<Vec<Statement>, usize> {
    let (mut statements, mut variables) = (Vec::new(), HashMap::new());
    let (mut rest, mut line) = (source, 1);
    while !rest.is_empty() && budget.spend(0).is_ok() {
        let (tokens, after) = logical_line(rest).ok_or(line)?;
        let text = rest.strip_suffix(after).unwrap_or(rest);
        // What is indented belongs to a loop, a condition or a function.
        let is_plain = !text.starts_with([' ', '\t']);
        let mut parser = Parser { tokens: &tokens, variables: &variables, budget };
        if let Some((name, value)) = parser.assignment().filter(|_| is_plain) {
            variables.insert(name, value);
        } else if !tokens.is_empty() {
            let call = Parser { tokens: &tokens, variables: &variables, budget }.call().filter(|_| is_plain);
            if call.is_none() {
                variables.clear();
            }
            statements.push(Statement {
                line,
                text: text.split_whitespace().collect::<Vec<_>>().join(" "),
                call,
            });
        }
        (rest, line) = (after, line + text.matches('\n').count());
    }
    Ok(statements)
}

fn logical_line(mut rest: &str) -> Option<(Vec<Token>, &str)> {
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    let is_name = |char: char| char.is_alphanumeric() || char == '_';
    while let Some(char) = rest.chars().next() {
        let after = rest.get(char.len_utf8()..)?;
        rest = match char {
            '\n' if depth == 0 => return Some((tokens, after)),
            '#' => rest.trim_start_matches(|char| char != '\n'),
            '\\' => after.trim_start_matches('\r').strip_prefix('\n')?,
            '"' | '\'' => {
                let is_raw = tokens.pop_if(|last| *last == Token::Name("r".to_owned())).is_some();
                let (token, after) = string(rest, char, is_raw)?;
                tokens.push(token);
                after
            }
            _ if char.is_whitespace() => after,
            _ if is_name(char) => {
                let after = rest.trim_start_matches(is_name);
                tokens.push(Token::Name(rest.strip_suffix(after)?.to_owned()));
                after
            }
            _ => {
                depth = (depth + usize::from("([{".contains(char)))
                    .checked_sub(usize::from(")]}".contains(char)))?;
                tokens.push(Token::Mark(char));
                after
            }
        };
    }
    (depth == 0).then_some((tokens, rest))
}

fn string(source: &str, quote: char, is_raw: bool) -> Option<(Token, &str)> {
    let triple = quote.to_string().repeat(3);
    let close = if source.starts_with(&triple) { triple } else { quote.to_string() };
    let (mut chars, mut text, mut is_known) = (source.strip_prefix(&close)?.chars(), String::new(), true);
    loop {
        if let Some(after) = chars.as_str().strip_prefix(&close) {
            return Some((if is_known { Token::Text(text) } else { Token::Mark('\\') }, after));
        }
        match chars.next()? {
            '\n' if close.len() == 1 => return None,
            '\\' => match chars.next()? {
                escaped if is_raw && escaped != quote => text.extend(['\\', escaped]),
                'n' => text.push('\n'),
                't' => text.push('\t'),
                '\n' => {}
                escaped @ ('\\' | '"' | '\'') if !is_raw => text.push(escaped),
                _ => is_known = false,
            },
            other => text.push(other),
        }
    }
}

struct Parser<'a> {
    tokens: &'a [Token],
    variables: &'a HashMap<String, Literal>,
    budget: &'a Budget,
}

impl Parser<'_> {
    fn eat(&mut self, mark: char) -> bool {
        let found = self.tokens.first() == Some(&Token::Mark(mark));
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn name_before(&mut self, mark: char) -> Option<String> {
        let [Token::Name(name), Token::Mark(found), rest @ ..] = self.tokens else { return None };
        (*found == mark).then(|| {
            self.tokens = rest;
            name.clone()
        })
    }

    fn assignment(&mut self) -> Option<(String, Literal)> {
        Some((self.name_before('=')?, self.literal(0)?)).filter(|_| self.tokens.is_empty())
    }

    fn call(&mut self) -> Option<Call> {
        let function = self.name_before('(')?;
        let arguments = self.list(')', |parser| Some((parser.name_before('='), parser.literal(0)?)))?;
        self.tokens.is_empty().then_some(Call { function, arguments })
    }

    fn list<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') {
                return self.eat(close).then_some(items);
            }
        }
        Some(items)
    }

    fn literal(&mut self, depth: usize) -> Option<Literal> {
        let literal = match self.tokens.split_off_first()? {
            Token::Text(text) => Literal::Text(text.clone()),
            Token::Mark('[') if depth < DEEPEST => {
                Literal::List(self.list(']', |parser| parser.literal(depth + 1))?)
            }
            Token::Name(name)
                if ["True", "False", "None"].contains(&&**name) || name.parse::<u64>().is_ok() =>
            {
                Literal::Other
            }
            // Only flat lists are substituted, so that variables cannot pile up depth.
            Token::Name(name) => {
                let value = self.variables.get(name)?;
                self.budget.spend(value.bytes()).ok()?;
                (depth == 0 || is_flat(value)).then(|| value.clone())?
            }
            Token::Mark(_) => return None,
        };
        (literal.size() <= MOST_ITEMS).then_some(literal)
    }
}

fn is_flat(literal: &Literal) -> bool {
    !matches!(literal, Literal::List(items) if items.iter().any(|item| matches!(item, Literal::List(_))))
}
