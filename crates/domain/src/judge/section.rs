//! The rules that apply on one surface, indexed by how they start.

use std::sync::{Arc, OnceLock};

use ecow::EcoString;

use super::index::PrefixIndex;
use super::loose;
use super::pipe_rule::PipeRule;
use super::spelling::Spelling;
use crate::model::rule::{Action, Rule};
use crate::text::pattern::{is_catch_all, literal_folder, literal_prefix, pattern_matches};
use crate::text::prefilter::Prefilter;

/// A rule, ready to be matched.
#[derive(Debug)]
pub(super) struct Entry {
    pub rule: Arc<Rule>,
    /// With the home folder expanded and, for paths, folded as the platform folds them.
    pub pattern: EcoString,
    /// For an ask or a deny on commands: the pattern with its paths written as loose spellings write them.
    pub loose: EcoString,
    /// Whether it names all of a folder above the project. `rm -rf /*` is not about `rm -rf out`.
    pub spares_project: bool,
    /// On a surface of paths: what any path that it matches must hold.
    pub prefilter: Prefilter,
    /// The number of the scope that it comes from. Later scopes have higher ones.
    pub scope: usize,
    /// Its place in the section.
    pub position: usize,
}

impl Entry {
    pub(super) fn names_something(&self) -> bool {
        !is_catch_all(&self.pattern)
    }

    pub(super) fn refuses(&self) -> bool {
        self.rule.action != Action::Allow
    }

    /// As an ask or a deny matches.
    pub(super) fn catches(&self, spelling: &Spelling) -> bool {
        !(self.spares_project && spelling.shows_project_root)
            && pattern_matches(&self.pattern, &spelling.text)
    }

    pub(super) fn refuses_by_name(&self) -> bool {
        self.refuses() && self.names_something()
    }

    pub(super) fn refuses_everything(&self) -> bool {
        self.refuses() && !self.names_something()
    }
}

#[derive(Debug)]
pub(super) struct Section {
    pub entries: Vec<Entry>,
    pub exact: PrefixIndex,
    absolute_folders: OnceLock<Arc<[String]>>,
    /// The asks and denies on commands, by the words before their first option.
    pub loose: PrefixIndex,
    /// The rules on commands that are written across a pipe.
    pub pipes: Vec<PipeRule>,
}

impl Section {
    pub(super) fn new(entries: Vec<Entry>, pipes: Vec<PipeRule>) -> Self {
        let exact = entries.iter().map(|entry| (literal_prefix(&entry.pattern), entry.position));
        let refusals = entries.iter().filter(|entry| !entry.loose.is_empty() && entry.names_something());
        Self {
            exact: PrefixIndex::new(exact),
            loose: PrefixIndex::new(refusals.map(|entry| (loose::index_key(&entry.loose), entry.position))),
            absolute_folders: OnceLock::new(),
            entries,
            pipes,
        }
    }

    /// On a surface of paths: the folders that its absolute patterns start with.
    pub(super) fn absolute_folders(&self) -> &Arc<[String]> {
        self.absolute_folders.get_or_init(|| {
            let folders = self.entries.iter().map(|entry| literal_folder(&entry.pattern));
            let mut folders: Vec<&str> = folders.filter(|folder| folder.starts_with('/')).collect();
            folders.sort_unstable();
            folders.dedup();
            folders.into_iter().map(str::to_owned).collect()
        })
    }

    pub(super) fn last_matching<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Option<&Entry> {
        let found = texts
            .into_iter()
            .filter_map(|text| self.last_where(text, |entry| pattern_matches(&entry.pattern, text)));
        found.max_by_key(|entry| entry.position)
    }

    /// The last entry that passes `test`, among those whose literal start fits `text`.
    pub(super) fn last_where(&self, text: &str, test: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        let last_of =
            |list: &[usize]| list.iter().rev().map(|&at| &self.entries[at]).find(|entry| test(entry));
        self.exact.starting(text).filter_map(last_of).max_by_key(|entry| entry.position)
    }

    pub(super) fn last_catch_all(&self) -> Option<&Entry> {
        self.last_where("", |entry| !entry.names_something())
    }
}
