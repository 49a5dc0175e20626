//! The ignore files in force in a folder.

use std::rc::Rc;

use super::glob::{Case, IgnoreRule, Truth};
use crate::files::Resolver;
use crate::text::path_text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum IgnoreFile {
    Ripgrep,
    Fd,
    Plain,
    /// It counts only inside a repository, and not above the repository's top.
    Git,
}

impl IgnoreFile {
    pub(crate) const OF_RIPGREP: &[Self] = &[Self::Ripgrep, Self::Plain, Self::Git];

    fn name(self) -> &'static str {
        match self {
            Self::Ripgrep => ".rgignore",
            Self::Fd => ".fdignore",
            Self::Plain => ".ignore",
            Self::Git => ".gitignore",
        }
    }
}

/// What a rule has said of a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ruling {
    LeftOut,
    /// It is searched even if it is hidden.
    Kept,
}

#[derive(Clone)]
struct Loaded {
    kind: IgnoreFile,
    /// How many bytes of a path lead to the file's folder.
    folder_length: usize,
    rules: Rc<[IgnoreRule]>,
}

#[derive(Clone, Default)]
pub(super) struct Ignores {
    /// The weakest first.
    files: Rc<Vec<Loaded>>,
    in_repository: bool,
}

impl Ignores {
    /// Those that the folders above `start` hold.
    pub(super) fn above(start: &str, kinds: &[IgnoreFile], resolver: &Resolver<'_>) -> Self {
        let mut ignores = Self::default();
        for (end, _) in start.match_indices('/').filter(|(end, _)| end + 1 < start.len()) {
            let folder = &start[..=end];
            let holds = |name: &str| resolver.resolve(&path_text::child(folder, name)).exists();
            ignores = ignores.entering(folder, holds, kinds, resolver);
        }
        ignores
    }

    /// Without the exclusions that name a path. Before version 15, ripgrep misses those of the folders
    /// above a relative start.
    pub(super) fn without_anchored_exclusions(mut self) -> Self {
        for file in Rc::make_mut(&mut self.files) {
            let kept = file.rules.iter().filter(|rule| rule.is_negated || !rule.is_anchored);
            file.rules = kept.cloned().collect();
        }
        self
    }

    /// These, and those in `folder`.
    pub(super) fn entering(
        mut self,
        folder: &str,
        holds: impl Fn(&str) -> bool,
        kinds: &[IgnoreFile],
        resolver: &Resolver<'_>,
    ) -> Self {
        if kinds.contains(&IgnoreFile::Git) && holds(".git") {
            self.in_repository = true;
            Rc::make_mut(&mut self.files).retain(|file| file.kind != IgnoreFile::Git);
            self.load(IgnoreFile::Git, folder, ".git/info/exclude", resolver);
        }
        for &kind in kinds {
            if (kind != IgnoreFile::Git || self.in_repository) && holds(kind.name()) {
                // Git itself does not follow an ignore file that is a link.
                let is_link = || !resolver.resolve(&path_text::child(folder, kind.name())).links.is_empty();
                if kinds == [IgnoreFile::Git] && is_link() {
                    continue;
                }
                self.load(kind, folder, kind.name(), resolver);
            }
        }
        self
    }

    fn load(&mut self, kind: IgnoreFile, folder: &str, name: &str, resolver: &Resolver<'_>) {
        let Some(content) = resolver.ignore_file(&path_text::child(folder, name)) else { return };
        let rules = content.lines().filter_map(|line| IgnoreRule::parse(line, Case::Exact)).collect();
        let folder_length = folder.trim_end_matches('/').len() + 1;
        Rc::make_mut(&mut self.files).push(Loaded { kind, folder_length, rules });
    }

    pub(super) fn rule_count(&self) -> usize {
        self.files.iter().map(|file| file.rules.len()).sum()
    }

    /// The last rule that matches the absolute `path`, in the deepest file of the strongest kind.
    pub(super) fn ruling(&self, path: &str, is_folder: bool, kinds: &[IgnoreFile]) -> Option<Ruling> {
        let name = path_text::file_name(path);
        let in_file = |file: &Loaded| {
            let below = path.get(file.folder_length..)?;
            file.rules.iter().rev().find_map(|rule| match rule.matches(below, name, is_folder) {
                Truth::Yes | Truth::Maybe if rule.is_negated => Some(Ruling::Kept),
                Truth::Yes => Some(Ruling::LeftOut),
                _ => None,
            })
        };
        let of_kind = |kind| self.files.iter().rev().filter(|file| file.kind == kind).find_map(in_file);
        kinds.iter().copied().find_map(of_kind)
    }
}

/// Whether a rule in git's ignore files names the absolute `path` itself.
pub(crate) fn is_ignored_by_git(path: &str, is_folder: bool, resolver: &Resolver<'_>) -> bool {
    let kinds = [IgnoreFile::Git];
    Ignores::above(path, &kinds, resolver).ruling(path, is_folder, &kinds) == Some(Ruling::LeftOut)
}
