//! Files that a command names in a filter, a pathspec or a revision rather than as an operand.
//!
//! Such a name may match nothing, so only an ask or a deny that names the file counts.

use super::reader::CommandReader;
use super::roles;
use crate::model::access::{Direction, UNKNOWN};
use crate::model::limits::WORK_PER_WORD;
use crate::programs::filters::{Pathspec, after_colons, is_aimed, names_in_glob, regex_as_glob};
use crate::programs::{Invocation, Mark, Role, Used};
use crate::read::shell::{Field, Input, State, expand_braces};
use crate::text::glob::GlobOptions;
use crate::text::path_text;

/// No file has a longer name.
const LONGEST_FILTER: usize = 1024;

impl CommandReader<'_, '_> {
    /// Judges the files that the filters of `grep` and its kin choose.
    pub(super) fn search_filters(&mut self, fields: &[Field], invocation: &Invocation<'_>, state: &State) {
        if !invocation.options().any(|used| is_filter(used)) {
            return;
        }
        let starts = roles::search_starts(fields, invocation, self.shell.settings);
        let chosen = self.chosen_files(fields, invocation, &starts, state);
        if invocation.has(Mark::ListsNames) {
            self.shell.listed.extend(chosen);
        } else {
            self.named_files(&chosen, Role::Read, state);
        }
    }

    /// Judges each of `files` in `role`, by the rules that name it.
    pub(super) fn named_files(&mut self, files: &[Field], role: Role, state: &State) {
        self.tentatively(|reader| {
            for file in files {
                if reader.shell.budget.spend(WORK_PER_WORD) {
                    reader.literal_operand(file, role, state);
                }
            }
        });
    }

    /// A word that is supplied at run time may be a file that an earlier search was asked to list.
    pub(super) fn listed_files(&mut self, word: &Field, role: Role, state: &State) {
        let is_supplied = word.is_wholly_computed() || word.value.ends_with("/\0");
        if is_supplied {
            self.open_listed(word, role);
        }
        if is_supplied && !self.shell.listed.is_empty() {
            let listed = std::mem::take(&mut self.shell.listed);
            self.named_files(&listed, role, state);
            self.shell.listed = listed;
        }
    }

    /// Counts the words of the input, if they are known, as listed files while `read` runs.
    pub(super) fn with_input_listed(&mut self, read: impl FnOnce(&mut Self)) {
        let earlier = self.shell.listed.len();
        if let Input::Text(words) | Input::Pipe(Some(words)) = &self.shell.context.input {
            self.shell.listed.extend(words.value.split_whitespace().map(|word| words.with_value(word)));
        }
        read(self);
        self.shell.listed.truncate(earlier);
    }

    /// The absolute paths that a search's filters spell out below `starts`.
    pub(super) fn chosen_files(
        &mut self,
        fields: &[Field],
        invocation: &Invocation<'_>,
        starts: &[Field],
        state: &State,
    ) -> Vec<Field> {
        let mut chosen = Vec::new();
        for glob in choosing_globs(fields, invocation) {
            for start in starts {
                let folder = path_text::join(self.shell.resolver.platform(), &state.cwd[0], &start.value);
                chosen.extend(self.files_in_glob(&glob, &folder));
                if self.shell.budget.has_stopped() {
                    return chosen;
                }
            }
        }
        chosen
    }

    /// The names that `glob` spells out in `folder`, and the files there that it aims at.
    fn files_in_glob(&mut self, glob: &Field, folder: &str) -> Vec<Field> {
        if glob.value.len() > LONGEST_FILTER || glob.value.starts_with(['!', '^']) {
            return Vec::new();
        }
        let mut work = WORK_PER_WORD;
        let alternatives = expand_braces(&glob.value, &mut work);
        let mut files = Vec::new();
        // Lists are written `a,b` for ugrep, and `type:a,b` for ripgrep.
        for one in alternatives.iter().flat_map(|list| list.split([',', ':'])) {
            if !self.shell.budget.spend(std::mem::take(&mut work) + folder.len() + WORK_PER_WORD) {
                break;
            }
            let mut names = names_in_glob(one);
            if let Some(pattern) = names.first().filter(|name| is_aimed(name) && !name.contains(UNKNOWN)) {
                let pattern = Field { glob: Some(pattern.clone()), ..glob.with_value(pattern) };
                let options = GlobOptions { matches_hidden: true, ..GlobOptions::default() };
                names.extend(self.shell.glob_matches(&pattern, folder, options));
            }
            let file = |name: &String| glob.with_value(&path_text::child(folder, name));
            files.extend(names.iter().map(|name| Field { glob: None, ..file(name) }));
        }
        files
    }

    /// Judges the files in git's `:(magic)glob` and `REVISION:file`. False if the word leaves files out.
    pub(super) fn pathspec(&mut self, word: &Field, role: Role, state: &State) -> bool {
        if !word.value.contains([':', '*', '?', '[', '\\']) || word.value.contains("://") {
            return true;
        }
        let pathspec = Pathspec::parse(&word.value);
        if pathspec.excludes {
            return false;
        }
        let glob =
            if pathspec.ignores_case { pathspec.glob.to_lowercase() } else { pathspec.glob.to_owned() };
        let root = &self.shell.resolver.workspace.root;
        let mut files = Vec::new();
        // Git takes some forms from the working folder, and some from the repository's root.
        for folder in [&state.cwd[0]].into_iter().chain((state.cwd[0] != *root).then_some(root)) {
            if !word.value[1..].contains(':') {
                files.extend(self.files_in_glob(&word.with_value(&glob), folder));
            }
            files.extend(
                after_colons(&word.value).map(|file| word.with_value(&path_text::child(folder, file))),
            );
        }
        let reads_only = matches!(role, Role::Maybe(Direction::Read) | Role::Search);
        self.named_files(&files, if reads_only { Role::Search } else { Role::ChangeAll }, state);
        true
    }
}

fn is_filter(used: &Used<'_>) -> bool {
    matches!(used.role(), Some(Role::Glob | Role::AnyCaseGlob | Role::Regex | Role::Extension))
}

/// The filters that choose files, as globs.
fn choosing_globs(fields: &[Field], invocation: &Invocation<'_>) -> Vec<Field> {
    let mut filters =
        if invocation.is_find() { invocation.choosing_tests() } else { invocation.options().collect() };
    filters.retain(|used| is_filter(used));
    let mut globs = Vec::new();
    for used in filters {
        let Some(word) = used.value else { continue };
        let text = invocation.text(word);
        let spellings = match used.role() {
            Some(Role::AnyCaseGlob) => vec![text.to_owned(), text.to_lowercase()],
            Some(Role::Regex) => vec![regex_as_glob(text)],
            Some(Role::Extension) if text.starts_with(['!', '^']) => Vec::new(),
            Some(Role::Extension) => vec![format!("*.{}", text.trim_start_matches('.').replace(',', ",*."))],
            _ => vec![text.to_owned()],
        };
        globs.extend(spellings.iter().map(|glob| fields[word.at].with_value(glob)));
    }
    // The pattern of `fd` is one for names.
    if invocation.is_finder() && invocation.starts_with_pattern() {
        let pattern = invocation.operands().next().map(|at| &fields[at]);
        globs.extend(pattern.map(|pattern| pattern.with_value(&regex_as_glob(&pattern.value))));
    }
    globs
}
