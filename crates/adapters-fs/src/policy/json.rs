//! JSON with comments and trailing commas.

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast, parse_to_ast};

use super::document::{Document, Member, Node, Value};

/// No policy nests deeper, and nothing that walks the tree has to.
const MAX_DEPTH: usize = 32;

pub(crate) const STRICT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// After a syntax error, this is whatever can still be made out, so that its denies stay.
pub(super) fn parse(document: &mut Document<'_>) -> Node {
    match parse_to_ast(document.text, &CollectOptions::default(), &STRICT).map(|parsed| parsed.value) {
        Ok(Some(value)) => return convert(value, 0, document),
        Ok(None) => {
            document.error(&(0..0), "the file is empty", "write { \"permission\": {} }, or remove the file")
        }
        Err(error) => {
            let range = error.range().start..error.range().end;
            let found = document.text.get(range.start..).unwrap_or_default();
            let fix = match found.chars().next() {
                Some('\'' | '\u{201c}' | '\u{201d}' | '\u{2018}' | '\u{2019}') => "use plain double quotes",
                Some('#') => "a comment starts with //",
                _ => "check the quotes, commas and braces here and on the line before",
            };
            document.error(&range, format!("this is not valid JSON: {}", error.kind()), fix);
        }
    }
    salvage(document.text)
}

fn convert(value: ast::Value<'_>, depth: usize, document: &mut Document<'_>) -> Node {
    let range = value.start()..value.end();
    let value = match value {
        _ if depth > MAX_DEPTH => {
            document.error(&range, format!("this is over the nesting limit of {MAX_DEPTH}"), "flatten it");
            Value::Null
        }
        ast::Value::StringLit(text) => Value::Text(text.value.into_owned()),
        ast::Value::NumberLit(number) => Value::Number(number.value.parse().unwrap_or(f64::NAN)),
        ast::Value::BooleanLit(boolean) => Value::Boolean(boolean.value),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => {
            Value::List(array.elements.into_iter().map(|item| convert(item, depth + 1, document)).collect())
        }
        ast::Value::Object(object) => {
            let member = |property: ast::ObjectProp<'_>| Member {
                key_range: property.name.start()..property.name.end(),
                key: property.name.into_string(),
                node: convert(property.value, depth + 1, document),
            };
            Value::Map(object.properties.into_iter().map(member).collect())
        }
    };
    Node { value, range }
}

/// Pairs up keys and values by their braces alone. Each line is scanned apart, so one bad line costs only itself.
fn salvage(text: &str) -> Node {
    let mut open: Vec<Member> = vec![map_member(String::new(), 0..0)];
    let mut key: Option<(String, std::ops::Range<usize>)> = None;
    let (mut offset, mut in_comment, mut started) = (0, false, false);
    for line in text.split_inclusive('\n') {
        let mut start = 0;
        while let Some(rest) = line.get(start..).filter(|rest| !rest.is_empty()) {
            if in_comment || rest.trim_start().starts_with("/*") {
                let end = rest.find("*/");
                (in_comment, start) = (end.is_none(), start + end.map_or(rest.len(), |at| at + 2));
                continue;
            }
            let mut scanner = Scanner::new(rest, &ScannerOptions::default());
            let token = scanner.scan();
            let range = offset + start + scanner.token_start()..offset + start + scanner.token_end();
            start += match &token {
                Ok(Some(_)) => scanner.token_end().max(1),
                // An unclosed string takes the rest of its line with it.
                Err(_) if !rest.trim_start().starts_with(['"', '\'']) => rest.ceil_char_boundary(1),
                _ => rest.len(),
            };
            let word = match token.ok().flatten() {
                Some(Token::String(text)) => Some(text.into_owned()),
                Some(Token::Word(word)) => Some(word.to_owned()),
                Some(Token::OpenBrace)
                    if std::mem::replace(&mut started, true) && open.len() <= MAX_DEPTH =>
                {
                    let (name, at) = key.take().unwrap_or((String::new(), range));
                    open.push(map_member(name, at));
                    continue;
                }
                // The outer two maps stay open, so that one brace too many hides no later rule.
                Some(Token::CloseBrace)
                    if open.len() > 2 || open.last().is_some_and(|map| map.key != "permission") =>
                {
                    close(&mut open);
                    None
                }
                Some(Token::Colon) => continue,
                _ => None,
            };
            key = match (key.take(), word) {
                (Some((key, key_range)), Some(value)) => {
                    add(
                        &mut open,
                        Member { key, key_range, node: Node { value: Value::Text(value), range } },
                    );
                    None
                }
                (_, word) => word.map(|word| (word, range)),
            };
        }
        offset += line.len();
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.pop().map_or(Node { value: Value::Null, range: 0..0 }, |root| root.node)
}

fn map_member(key: String, key_range: std::ops::Range<usize>) -> Member {
    Member { key, node: Node { value: Value::Map(Vec::new()), range: key_range.clone() }, key_range }
}

fn close(open: &mut Vec<Member>) {
    if let Some(inner) = (open.len() > 1).then(|| open.pop()).flatten() {
        add(open, inner);
    }
}

fn add(open: &mut [Member], member: Member) {
    if let Some(Value::Map(members)) = open.last_mut().map(|map| &mut map.node.value) {
        members.push(member);
    }
}

/// As in JavaScript, a repeated key keeps its first place and its last value.
pub(crate) fn plain(value: &ast::Value<'_>) -> serde_json::Value {
    match value {
        ast::Value::StringLit(text) => text.value.as_ref().into(),
        ast::Value::NumberLit(number) => {
            number.value.parse().map_or(serde_json::Value::Null, serde_json::Value::Number)
        }
        ast::Value::BooleanLit(boolean) => boolean.value.into(),
        ast::Value::NullKeyword(_) => serde_json::Value::Null,
        ast::Value::Array(array) => array.elements.iter().map(plain).collect(),
        ast::Value::Object(object) => serde_json::Value::Object(
            object.properties.iter().map(|it| (it.name.as_str().to_owned(), plain(&it.value))).collect(),
        ),
    }
}
