//! Turns a word into the paths that it names.

use super::field::Field;
use super::state::State;
use super::walker::Walker;
use crate::files::{Entry, Usage, expand_glob, is_stream, locate};
use crate::model::access::{Argument, Certainty, Direction, Reach, Shape, Target, UNKNOWN};
use crate::model::limits::{MAX_EXPANSION, OVER_MAX_EXPANSION, WORK_PER_WORD};
use crate::programs::FileUse;
use crate::text::glob::GlobOptions;
use crate::text::pattern::expand_home;
use crate::text::{file_url_path, path_text};

/// Where a word's path leads.
pub(crate) struct Location {
    absolute: String,
    /// From the project's root, if it lies below it.
    relative: Option<String>,
}

/// Lets rules on commands know `word` by its path.
pub(crate) fn spell_path(word: &mut Argument, location: Option<Location>) {
    if let Some(location) = location {
        word.absolute = Some(location.absolute);
        word.relative = location.relative;
    }
}

impl Walker<'_> {
    /// A word that is a path if it looks like one, exists, or is named by a rule.
    pub(crate) fn possible_path(
        &mut self,
        field: &Field,
        direction: Direction,
        slash_decides: bool,
        state: &State,
    ) -> Option<Location> {
        const LONGEST_PATH: usize = 4096;
        let value = field.value.as_str();
        if let Some(file) = aws_file(value) {
            let in_home = expand_home(file, &self.resolver.workspace.home);
            self.possible_path(&field.with_value(in_home.as_deref().unwrap_or(file)), direction, true, state);
        }
        if let Some(file) = file_url_path(value) {
            return self.possible_path(&field.with_value(&file), direction, true, state).and(None);
        }
        let strict = self.settings.strict_paths == Some(true);
        if value.is_empty()
            || value.len() > LONGEST_PATH
            || value.contains("://") && !value.starts_with(['/', '.'])
            || (field.is_wholly_computed() && !strict)
        {
            return None;
        }
        let cwd = &state.cwd[0];
        let platform = self.resolver.platform();
        let exists = self.exists(field, state);
        let anchored = platform.is_absolute(&platform.normalise(value))
            || ["./", "../"].iter().any(|start| value.starts_with(start))
            || value == "..";
        let is_prose = value.contains('\n') || (value.contains(' ') && !anchored);
        if !exists && is_prose {
            return None;
        }
        if !exists && value.contains(',') {
            self.paths_in_pairs(field, direction, state);
        }
        // As in `key=file`, `@file` and `HEAD:file`.
        let inner = value.strip_prefix('@').or_else(|| {
            Some(value.split_once(['=', ':']).filter(|(key, _)| !key.contains('/') || !slash_decides)?.1)
        });
        if let Some(inner) = inner.filter(|inner| !exists && !anchored && !inner.contains(['=', ':', '@'])) {
            let certainty = if value.contains(':') || !inner.starts_with(['/', '.']) {
                Certainty::IfNamed
            } else {
                Certainty::Sure
            };
            let usage = Usage { certainty, ..Usage::new(direction, Reach::Tree) };
            return self.path(&field.with_value(inner), usage, cwd, state.glob).and(None);
        }
        let is_range = path_text::has_two_dots(value) && path_text::climbs(value) == 0;
        let sure = exists
            || anchored
            || path_text::climbs(value) > 0
            || (strict && field.is_computed())
            || (slash_decides && !is_range && (value.contains('/') || value.starts_with('.')));
        let usage = Usage {
            certainty: if sure { Certainty::Sure } else { Certainty::IfNamed },
            ..Usage::new(direction, Reach::Tree)
        };
        self.path(field, usage, cwd, state.glob).filter(|_| sure)
    }

    /// As in `id=token,src=file`. Most such values are no files, so only a rule that names one counts.
    fn paths_in_pairs(&mut self, field: &Field, direction: Direction, state: &State) {
        let usage = Usage { certainty: Certainty::IfNamed, ..Usage::new(direction, Reach::Tree) };
        let pairs = field.value.split(',').filter_map(|pair| pair.split_once('='));
        for (_, value) in pairs.filter(|(_, value)| !value.is_empty()) {
            self.path(&field.with_value(value), usage, &state.cwd[0], state.glob);
        }
    }

    pub(crate) fn exists(&mut self, field: &Field, state: &State) -> bool {
        let cwd = &state.cwd[0];
        self.budget.spend(cwd.len())
            && (self.resolver.resolve(&path_text::join(self.resolver.platform(), cwd, &field.value)).exists()
                || !self.glob_matches(field, cwd, state.glob).is_empty())
    }

    pub(crate) fn glob_matches(&mut self, field: &Field, cwd: &str, options: GlobOptions) -> Vec<String> {
        let Some(glob) = field.glob.as_deref().filter(|_| !self.budget.has_stopped()) else {
            return Vec::new();
        };
        let mut work = 0;
        let mut matches = expand_glob(self.resolver, cwd, glob, options, &mut work).unwrap_or_else(|| {
            self.unreadable(field.span, OVER_MAX_EXPANSION);
            self.budget.spend(MAX_EXPANSION * WORK_PER_WORD);
            Vec::new()
        });
        self.budget.spend(work + matches.len() * WORK_PER_WORD);
        // These are the matches if the unknown text is empty, and it may be anything else.
        matches.extend((field.is_computed() && !matches.is_empty()).then(|| field.value.to_string()));
        matches
    }

    /// Records each file that `field` names.
    pub(crate) fn path(
        &mut self,
        field: &Field,
        usage: Usage,
        cwd: &str,
        options: GlobOptions,
    ) -> Option<Location> {
        if is_stream(&field.value) {
            self.reopen(field, usage);
            return None;
        }
        let usage =
            Usage { may_stray: usage.may_stray && (field.may_escape || cwd.starts_with(UNKNOWN)), ..usage };
        let matches = self.glob_matches(field, cwd, options);
        for name in &matches {
            self.one_path(field, name, usage, cwd);
        }
        // What `find` supplies lies in the folder that it searches, which the guard can know.
        let is_found = field.shape == Shape::Word && !field.may_escape && usage.direction.writes();
        if let Some((folder, _)) = field.value.rsplit_once("/\0").filter(|_| is_found) {
            let usage =
                Usage { certainty: Certainty::IfNamed, ..Usage::new(usage.direction, Reach::Contents) };
            self.one_path(field, folder, usage, cwd);
        }
        // An earlier command may yet create a file that the glob matches.
        let certainty = if matches.is_empty() { usage.certainty } else { Certainty::IfNamed };
        self.one_path(field, &field.value, Usage { certainty, ..usage }, cwd)
    }

    /// The program may print the file's name, for a later command to open.
    fn note_named_file(&mut self, word: &Field, path: &str) {
        let is_handed_on = self.context.is_captured || self.context.writes_file;
        if self.context.file_use == FileUse::Listed && is_handed_on {
            self.listed.push(Field { glob: None, ..word.with_value(path) });
        }
    }

    fn one_path(&mut self, field: &Field, path: &str, usage: Usage, cwd: &str) -> Option<Location> {
        if path.is_empty()
            || is_stream(path)
            || !self.budget.spend(4 * (path.len() + cwd.len()) + WORK_PER_WORD)
        {
            return None;
        }
        let (mut access, entry) = locate(self.resolver, self.settings, cwd, path, usage);
        if entry == Entry::Unknown {
            self.unreadable(field.span, "a path that cannot be resolved");
        }
        if access.reach == Reach::Removal {
            self.removed.add(&access.resolved);
        }
        let located = Location { absolute: access.resolved.clone(), relative: access.relative.clone() };
        let is_file_inside = !access.outside && entry != Entry::Folder;
        let is_only_named = self.context.file_use != FileUse::Opened && usage.direction == Direction::Read;
        let is_unknown = (path.contains(UNKNOWN) && field.may_be_any_file(usage.direction))
            || (!path.starts_with(['/', UNKNOWN]) && is_unknown_folder(cwd));
        if is_unknown && !is_only_named && usage.certainty == Certainty::Sure {
            access.computed_by = Some(self.text_behind(field));
        }
        access.is_from_template = self.context.copies_template && entry == Entry::Missing;
        if is_only_named && is_file_inside && self.judges_deeply() {
            self.note_named_file(field, &path_text::join(self.resolver.platform(), cwd, path));
        } else {
            self.push(Target::Path(access), field.span);
        }
        Some(located)
    }
}

/// The AWS command line takes what follows `file://` or `fileb://` as a path, which may be relative.
fn aws_file(word: &str) -> Option<&str> {
    let relative = || word.strip_prefix("file://").filter(|file| !file.starts_with('/'));
    // A path that is a URL again would be followed once for each scheme in it.
    word.strip_prefix("fileb://").or_else(relative).filter(|file| !file.contains("://"))
}

/// A folder that `mktemp` has made is known well enough.
fn is_unknown_folder(folder: &str) -> bool {
    folder.contains(UNKNOWN) && (!folder.starts_with("/tmp/") || folder.contains("/\0"))
}
