//! What SQL does. Any keyword of a change counts, but a query must be plain from its first token to its last.

use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};
use crate::text::secrets::is_secret_name;

const READING: &str = "select with explain describe desc";

/// The commands that only list what there is, with at most one name after them.
const LISTING: &str = "\\d \\d+ \\dt \\dt+ \\di \\dn \\dv \\df \\du \\l \\l+ \\conninfo .tables .schema \
    .indexes .databases";
const SHOWN: &str = "tables databases columns index indexes";

const CHANGING: &str = "insert update delete merge replace alter create grant revoke vacuum reindex";
/// How the functions start that act on the server.
const ACTING: [&str; 7] = ["pg_terminate", "pg_cancel", "pg_drop", "lo_", "dblink", "nextval", "setval"];

/// With one of these, a statement that starts as a read does more, or reads what is no table of the user's.
const UNSURE: &str = "into analyze analyse copy call do execute attach lock set outfile dumpfile pragma for \
    next fsdir zipfile sys performance_schema information_schema";
/// How the names start of the servers' own tables and functions.
const SYSTEM_PREFIXES: [&str; 3] = ["pg_", "pragma_", "sqlite_"];
const PLAIN_CATALOGUES: &str = "pg_tables pg_indexes pg_views sqlite_master sqlite_schema";

/// The tables and columns in which servers keep passwords.
const CREDENTIALS: &str =
    "pg_shadow pg_authid pg_user_mapping pg_user_mappings pg_subscription mysql authentication_string";

/// The words before a parenthesis that are keywords, or functions without side effects.
const PURE: &str = "select from where and or not in exists as on join using over values any all by filter \
    when then else count sum avg min max abs round coalesce nullif cast lower upper length substr substring \
    trim concat date now distinct version current_database group_concat string_agg array_agg row_number \
    rank datetime strftime date_trunc extract json_extract pg_size_pretty pg_database_size \
    pg_total_relation_size";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Word(&'a str),
    /// A name or a text. SQLite takes either for the other.
    Quoted(&'a str),
    Mark(char),
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_'
}

fn words_in(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|char| !is_name_char(char)).filter(|word| !word.is_empty())
}

/// What the statements in `text` do.
pub(super) fn assess(text: &str) -> Assessment {
    let text = text.to_lowercase();
    let changes = changes(&text);
    let open = |effects: EffectSet| Assessment { is_open: true, ..Assessment::of(effects) };
    if !changes.is_empty() {
        open(changes)
    } else if words_in(&text).any(|word| is_listed(CREDENTIALS, word)) {
        open(EffectKind::Reveal.into())
    } else if is_listing(&text) || is_query(&text) {
        Assessment::of(EffectKind::Query)
    } else {
        Assessment::unknown()
    }
}

/// The changes that the keywords in `text` point to, wherever they stand.
pub(crate) fn changes(text: &str) -> EffectSet {
    let mut effects = EffectSet::EMPTY;
    for statement in text.to_lowercase().split(';') {
        let words = words_in(statement);
        let has = |list: &str| words.clone().any(|word| is_listed(list, word));
        let changes_rows = words.clone().zip(words.clone().skip(1)).any(|pair| pair == ("delete", "from"))
            || (words.clone().next() == Some("update") && has("set"));
        let acts = words.clone().any(|word| ACTING.iter().any(|start| word.starts_with(start)));
        if has("drop truncate") || (changes_rows && !has("where")) {
            effects |= EffectSet::of(EffectKind::Publish) | EffectKind::Destroy;
        } else if acts || (has(CHANGING) && words.clone().next() != Some("show")) {
            effects |= EffectKind::Publish;
        }
    }
    effects
}

fn is_listing(text: &str) -> bool {
    let is_name = |word: &str| word.chars().all(|char| is_name_char(char) || ".*".contains(char));
    let words: Vec<&str> = text.trim_end_matches([';', ' ']).split(' ').collect();
    match words[..] {
        [command] => is_listed(LISTING, command),
        ["show", what] => is_listed(SHOWN, what),
        [command, name] => is_listed(LISTING, command) && is_name(name),
        ["show", what, "from", name] | ["show", "create", what @ "table", name] => {
            (what == "table" || is_listed(SHOWN, what)) && is_name(name)
        }
        _ => false,
    }
}

fn is_query(text: &str) -> bool {
    let Some(tokens) = tokens(text) else { return false };
    let mut statements =
        tokens.split(|token| *token == Token::Mark(';')).filter(|it| !it.is_empty()).peekable();
    let starts_as_read = |first: Token<'_>| matches!(first, Token::Word(word) if is_listed(READING, word));
    statements.peek().is_some()
        && statements
            .all(|it| starts_as_read(it[0]) && (0..it.len()).all(|at| is_plain(it[at], it.get(at + 1))))
}

fn is_plain(token: Token<'_>, next: Option<&Token<'_>>) -> bool {
    let is_called = next == Some(&Token::Mark('('));
    match token {
        Token::Word(word) if is_called => is_listed(PURE, word),
        Token::Word(name) | Token::Quoted(name) => {
            let is_system = SYSTEM_PREFIXES.iter().any(|start| name.starts_with(start));
            !is_called
                && !is_listed(UNSURE, name)
                && !is_secret_name(name)
                && (!is_system || is_listed(PLAIN_CATALOGUES, name))
        }
        // PostgreSQL calls `(value).function`.
        Token::Mark(')') => next != Some(&Token::Mark('.')),
        Token::Mark(_) => true,
    }
}

/// `None` for a comment, an escape or anything else that the servers or their clients read in different ways.
fn tokens(text: &str) -> Option<Vec<Token<'_>>> {
    if ["--", "/*", "\\", "\0", "\n."].iter().any(|odd| text.contains(odd)) {
        return None;
    }
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, after) = match first {
            '\'' | '"' => {
                let (inside, after) = rest[1..].split_once(first)?;
                (Token::Quoted(inside), after)
            }
            _ if is_name_char(first) => {
                let (word, after) =
                    rest.split_at(rest.find(|char| !is_name_char(char)).unwrap_or(rest.len()));
                (Token::Word(word), after)
            }
            _ if "(),.;*=<>!+-/%".contains(first) => (Token::Mark(first), &rest[1..]),
            _ => return None,
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Some(tokens)
}
