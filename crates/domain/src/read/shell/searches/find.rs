//! The files that the expression of `find` yields.

use std::iter::Peekable;

use super::given::{Given, is_named};
use super::{Descent, WithoutStarts};
use crate::programs::{Item, Role, Used};
use crate::read::search::{Case, Filter, Links, Omission, Selection};

const OPERATORS: [&str; 4] = ["(", ")", "!", ","];
const PRINTING: [&str; 6] = ["print", "print0", "printf", "fprint", "fprint0", "fprintf"];
/// They hold for every file.
const SETTINGS: [&str; 11] =
    ["maxdepth", "mindepth", "depth", "follow", "mount", "xdev", "noleaf", "true", "H", "L", "P"];

enum Token {
    Open,
    Close,
    Not,
    Or,
    Test(Selection),
}

pub(super) fn find<'a>(given: &Given<'a>) -> Descent<'a> {
    let mut filter = Filter::everything(Omission::Find);
    filter.yields_start = true;
    filter.depth = given.depth(&["maxdepth"]);
    filter.links = if given.may_have(&["L", "follow"]) { Links::Followed } else { Links::Opened };
    if let Some(tokens) = tokens(given) {
        let mut tokens = tokens.into_iter().peekable();
        let expression = alternatives(&mut tokens);
        let has_action = given.invocation.options().any(is_action);
        if tokens.next().is_none() {
            filter.selection =
                if has_action { expression } else { Selection::All(vec![expression, Selection::Take]) };
        }
    }
    let operands = given.invocation.operands().map(|at| &given.fields[at]);
    let starts = operands.filter(|word| !OPERATORS.contains(&word.value.as_str())).collect();
    Descent { starts, otherwise: WithoutStarts::WorkingFolder, filter, only_lists: true }
}

fn is_action(used: &Used<'_>) -> bool {
    used.role() == Some(Role::Command) || is_named(used, &PRINTING) || is_named(used, &["ls"])
}

/// `None` if the expression is not worked out.
fn tokens(given: &Given<'_>) -> Option<Vec<Token>> {
    if !given.has_simple_filters() || given.uses(&["exclude"]).next().is_some() {
        return None;
    }
    let mut tokens = Vec::new();
    for item in &given.invocation.items {
        tokens.push(match item {
            Item::Option(used) if is_named(used, &["and"]) => continue,
            Item::Option(used) if is_named(used, &["or"]) => Token::Or,
            Item::Option(used) if is_named(used, &["not"]) => Token::Not,
            Item::Option(used) => Token::Test(test(given, used)),
            Item::Operand(at) | Item::Subcommand(at) => match given.fields[*at].value.as_str() {
                "(" => Token::Open,
                ")" => Token::Close,
                "!" => Token::Not,
                "," => return None,
                _ => continue,
            },
        });
    }
    Some(tokens)
}

fn test(given: &Given<'_>, used: &Used<'_>) -> Selection {
    match used.name {
        "name" => given.test(used, Selection::Name, Case::Exact),
        "iname" => given.test(used, Selection::Name, Case::Any),
        "path" | "wholename" => given.test(used, Selection::PrintedPath, Case::Exact),
        "ipath" | "iwholename" => given.test(used, Selection::PrintedPath, Case::Any),
        "type" if given.value(used) == "f" => Selection::IsFile,
        "type" if given.value(used) == "d" => Selection::IsFolder,
        // It does nothing when a folder's files come first, or at a level that is not tested.
        "prune" if given.uses(&["depth", "d", "delete", "mindepth"]).next().is_some() => Selection::Always,
        "prune" => Selection::Prune,
        _ if is_action(used) => Selection::All(vec![Selection::Take, Selection::Unsure]),
        name if SETTINGS.contains(&name) => Selection::Always,
        _ => Selection::Unsure,
    }
}

fn alternatives(tokens: &mut Peekable<impl Iterator<Item = Token>>) -> Selection {
    let mut alternatives = Vec::new();
    loop {
        alternatives.push(Selection::All(std::iter::from_fn(|| term(tokens)).collect()));
        if tokens.next_if(|token| matches!(token, Token::Or)).is_none() {
            return Selection::Any(alternatives);
        }
    }
}

/// `None` at the end of an alternative.
fn term(tokens: &mut Peekable<impl Iterator<Item = Token>>) -> Option<Selection> {
    match tokens.next_if(|token| !matches!(token, Token::Or | Token::Close))? {
        Token::Test(test) => Some(test),
        Token::Not => Some(term(tokens)?.negated()),
        _ => {
            let group = alternatives(tokens);
            tokens.next();
            Some(group)
        }
    }
}
