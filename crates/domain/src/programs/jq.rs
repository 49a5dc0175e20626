//! What a filter of `jq` or `yq` opens, though no operand names it.

/// Whether it imports a module or data, as jq can, or calls one of yq's `load` operators.
///
/// The file cannot be named, since it depends on a search path or on the input.
pub(crate) fn loads_file(filter: &str) -> bool {
    starts_with_directive(filter) || calls_load(filter)
}

/// Directives come first in a filter, after any comments.
fn starts_with_directive(filter: &str) -> bool {
    const DIRECTIVES: [&str; 3] = ["import", "include", "module"];
    let is_directive = |line: &str| DIRECTIVES.iter().any(|directive| line.starts_with(directive));
    // A backslash continues a comment in some versions only, so every line after one is looked at.
    let lines_to_try = if filter.trim_start().starts_with('#') { usize::MAX } else { 1 };
    filter.trim_start().split(['\n', '\r']).take(lines_to_try).map(str::trim_start).any(is_directive)
}

fn calls_load(filter: &str) -> bool {
    let is_name_char = |char: char| char.is_ascii_alphanumeric() || char == '_';
    let names = filter.split_inclusive('(').filter_map(|piece| {
        let before_bracket = piece.strip_suffix('(')?.trim_end();
        before_bracket.rsplit(|char| !is_name_char(char)).next()
    });
    // Older versions also have `strload` and `xmlload`.
    names.map(str::to_ascii_lowercase).any(|name| name.starts_with("load") || name.ends_with("load"))
}
