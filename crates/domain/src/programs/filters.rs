//! The files that a filter, a pathspec or a revision spells out.

/// A revision may hold colons of its own. The file is looked for after this many, from the right.
const MAX_COLONS: usize = 4;

/// The names that a glob spells out: itself, and itself with every `*` empty. An exclusion names none.
pub(crate) fn names_in_glob(glob: &str) -> Vec<String> {
    if glob.starts_with(['!', '^']) {
        return Vec::new();
    }
    let glob = glob.trim_start_matches("**/").trim_start_matches("*/").trim_start_matches('/');
    let mut names = vec![glob.to_owned(), glob.replace(['*', '\\'], "").trim_start_matches('/').to_owned()];
    names.dedup();
    names.retain(|name| name.contains(|char| !matches!(char, '*' | '?' | '.' | '/')));
    names
}

/// Whether a glob aims at particular files, where `*` and `*.json` take all that there are of a kind.
pub(crate) fn is_aimed(glob: &str) -> bool {
    let name = glob.rsplit('/').next().unwrap_or(glob);
    !glob.starts_with(['!', '^'])
        && !name.starts_with("*.")
        && name.contains(|char| !matches!(char, '*' | '?'))
}

/// The glob for a regular expression that is little more than a name, as `^\.env$` and `.*/id_rsa` are.
pub(crate) fn regex_as_glob(regex: &str) -> String {
    regex
        .trim_start_matches('^')
        .trim_end_matches('$')
        .replace(".*", "*")
        .replace("[.]", ".")
        .replace('\\', "")
}

/// The file in `REVISION:file`, `:0:file` or `START,END:file`.
pub(crate) fn after_colons(word: &str) -> impl Iterator<Item = &str> {
    word.rmatch_indices(':').take(MAX_COLONS).map(|(at, _)| &word[at + 1..]).filter(|file| !file.is_empty())
}

/// A word that git takes as a set of paths.
pub(crate) struct Pathspec<'a> {
    pub glob: &'a str,
    pub excludes: bool,
    pub ignores_case: bool,
}

impl<'a> Pathspec<'a> {
    /// Takes off the magic of `:(icase,glob)name`, `:/name` and `:!name`.
    pub(crate) fn parse(word: &'a str) -> Self {
        if let Some((magic, glob)) = word.strip_prefix(":(").and_then(|rest| rest.split_once(')')) {
            let has = |wanted: &str| magic.split(',').any(|word| word == wanted);
            return Self { glob, excludes: has("exclude"), ignores_case: has("icase") };
        }
        let Some(rest) = word.strip_prefix(':') else {
            return Self { glob: word, excludes: false, ignores_case: false };
        };
        let glob = rest.trim_start_matches(['/', '!', '^']);
        let excludes = rest[..rest.len() - glob.len()].contains(['!', '^']);
        Self { glob: glob.trim_start_matches(':'), excludes, ignores_case: false }
    }
}
