//! What literal SQL does, by its keywords. It is not parsed, so only the plainest reads count as a query.

use super::conditions::Reading;
use crate::model::access::UNKNOWN;
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};
use crate::programs::Role;

const READING: &str = "select with show describe desc explain table values";

/// The clients' own commands that only list what there is.
const LISTING: &str =
    "\\d \\d+ \\dt \\dt+ \\di \\dn \\dv \\df \\du \\l \\l+ \\conninfo .tables .schema .indexes .databases";

const CHANGING: &str = "insert update delete merge replace alter create grant revoke vacuum reindex";

/// With one of these, a statement that starts as a read does more.
const UNSURE: &str = "into analyze analyse copy call do execute attach lock set outfile dumpfile pragma";

/// The tables and columns in which servers keep their accounts' passwords.
const CREDENTIALS: &str = "pg_shadow pg_authid pg_user_mappings mysql authentication_string";

/// The words before a parenthesis that are keywords, or functions without side effects.
const PURE: &str = "select from where and or not in exists as on join using over values any all by filter \
    when then else count sum avg min max abs round coalesce nullif cast lower upper length substr substring \
    trim concat date now distinct version current_database group_concat string_agg array_agg row_number \
    rank datetime strftime date_trunc extract json_extract pg_size_pretty pg_database_size \
    pg_total_relation_size";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The values of the options that take SQL, and the words at `operands`.
pub(super) fn statements(reading: &Reading<'_>, operands: &[usize]) -> Assessment {
    let invocation = reading.invocation;
    let given =
        invocation.options().filter(|used| used.role() == Some(Role::Pattern)).filter_map(|used| used.value);
    let texts = given
        .map(|word| invocation.text(word))
        .chain(operands.iter().map(|&at| reading.words[at].value.as_str()));
    let mut assessment = Assessment::default();
    for text in texts.map(str::to_lowercase) {
        text.split(';')
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .for_each(|text| assessment.add(statement(text)));
    }
    assessment.is_open |= assessment.effects.is_empty();
    assessment
}

fn statement(text: &str) -> Assessment {
    let is_name = |char: char| char.is_ascii_alphanumeric() || char == '_';
    let words: Vec<&str> = text.split(|char: char| !is_name(char)).filter(|word| !word.is_empty()).collect();
    let has = |list: &str| words.iter().any(|word| is_listed(list, word));
    let first = text.split_ascii_whitespace().next().unwrap_or_default();
    let changes_every_row = matches!(first, "delete" | "update") && !has("where");
    if has("drop truncate") || changes_every_row {
        return Assessment {
            is_open: true,
            ..Assessment::of(EffectSet::of(EffectKind::Publish) | EffectKind::Destroy)
        };
    }
    if has(CHANGING) && first != "show" {
        return Assessment { is_open: true, ..Assessment::of(EffectKind::Publish) };
    }
    let mut called = text
        .split('(')
        .rev()
        .skip(1)
        .filter_map(|before| before.trim_end().rsplit(|char: char| !is_name(char)).next());
    let is_plain = !text[first.len()..].contains(['\\', UNKNOWN, '`', '|', '#'])
        && !text.contains("/*")
        && !text.contains("--");
    let calls_only_pure =
        called.all(|name| name.is_empty() || is_listed(PURE, name)) && !text.contains("\"(");
    let lists = is_listed(LISTING, first) && !text.contains('\n');
    let reads = is_listed(READING, first) && !has(UNSURE) && calls_only_pure && !text.contains("\n.");
    if reads && has(CREDENTIALS) {
        return Assessment { is_open: true, ..Assessment::of(EffectKind::Reveal) };
    }
    if is_plain && (lists || reads) { Assessment::of(EffectKind::Query) } else { Assessment::unknown() }
}
