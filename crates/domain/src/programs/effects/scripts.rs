//! What the inline programs of `sed`, `awk`, `jq` and `yq` do besides printing.

use super::conditions::Reading;
use crate::files::is_stream;
use crate::model::access::{Shape, UNKNOWN};
use crate::model::assessment::Assessment;
use crate::model::effect::EffectKind;
use crate::programs::{Role, Runs, ScriptAction, WordRef};

/// The pieces joined as the program joins them, or `None` if one is computed.
fn text_of(reading: &Reading<'_>, pieces: impl Iterator<Item = WordRef>) -> Option<String> {
    let known = |word: WordRef| {
        let text = reading.invocation.text(word);
        (reading.words[word.at].shape <= Shape::Glob || !text.contains(UNKNOWN))
            .then(|| text.replace(UNKNOWN, "0"))
    };
    Some(pieces.map(known).collect::<Option<Vec<_>>>()?.join("\n"))
}

pub(super) fn script(reading: &Reading<'_>) -> Assessment {
    let invocation = reading.invocation;
    let after_suffix = invocation.script_after_suffix().map(|at| WordRef { at, offset: 0 });
    let Some(script) = text_of(reading, invocation.inline_scripts().chain(after_suffix)) else {
        return Assessment::unknown();
    };
    let mut assessment = Assessment::default();
    for action in invocation.script_actions(&script) {
        match action {
            ScriptAction::Reads(_) => {}
            ScriptAction::Writes(file) if is_stream(file) => {}
            ScriptAction::Writes(_) => assessment.effects |= EffectKind::Edit,
            _ => assessment.is_open = true,
        }
    }
    if invocation.program().is_some_and(|program| program.runs == Runs::Awk) {
        assessment.add(awk(&script));
    }
    assessment
}

/// The program is not parsed, so any sign of a pipe, a file or an extension leaves it open.
fn awk(script: &str) -> Assessment {
    let after_print = script.split_once("print").map_or("", |(_, after)| after);
    let bare = without_strings(after_print).replace("||", "").replace(">=", "");
    let mut statements = bare.split("print").map(|rest| rest.split([';', '}']).next().unwrap_or(rest));
    let is_open = statements.any(|statement| statement.contains(['|', '>']))
        || ["getline", "ARGV", "SYMTAB", "@"].iter().any(|sign| script.contains(sign));
    let mut assessment = Assessment { is_open, ..Assessment::default() };
    if script.contains("ENVIRON") {
        assessment.effects |= EffectKind::Reveal;
    }
    assessment
}

/// The text without what stands between double quotes. With a regular expression in it, quotes may mislead.
fn without_strings(text: &str) -> String {
    let mut outside = String::new();
    let mut is_in_string = false;
    let mut chars = text.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => drop(chars.next()),
            '"' => is_in_string = !is_in_string,
            '/' | '#' if !is_in_string => {
                return [&outside, &chars.as_str().replace([';', '}'], " ")[..]].concat();
            }
            _ if !is_in_string => outside.push(char),
            _ => {}
        }
    }
    outside
}

pub(super) fn filter(reading: &Reading<'_>) -> Assessment {
    // `yq eval FILTER` has its filter second, so every operand is looked at.
    let operands = reading.invocation.operands().take(2).filter(|&at| reading.words[at].absolute.is_none());
    let given = reading
        .invocation
        .options()
        .filter(|used| used.role() == Some(Role::Pattern))
        .filter_map(|used| used.value);
    let scripts: Vec<WordRef> = reading.invocation.inline_scripts().chain(given).collect();
    let pieces = scripts.iter().copied().chain(operands.map(|at| WordRef { at, offset: 0 }));
    let filters: Vec<&str> = pieces.map(|word| reading.invocation.text(word)).collect();
    let calls =
        |wanted: &[&str]| filters.iter().any(|filter| functions(filter).any(|name| wanted.contains(&name)));
    if calls(&["env", "ENV", "strenv", "envsubst"]) {
        return Assessment::of(EffectKind::Reveal);
    }
    let is_computed = text_of(reading, scripts.iter().copied()).is_none();
    let opens_files =
        calls(&["import", "include", "load", "load_str", "load_xml", "load_props", "load_base64", "system"]);
    Assessment { is_open: is_computed || opens_files, ..Assessment::default() }
}

/// The names in a filter that are no keys, as `.env` and `"env"` are.
fn functions(filter: &str) -> impl Iterator<Item = &str> {
    let is_name = |char: char| char.is_ascii_alphanumeric() || matches!(char, '_' | '.' | '"');
    filter.split(move |char: char| !is_name(char)).filter_map(|path| path.split('.').next())
}
