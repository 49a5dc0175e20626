//! A ruleset prepared for look-up. A surface is indexed when it is first used.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ecow::EcoString;
use rustc_hash::FxHashMap;

use super::forms::loose_pattern;
use super::index::PrefixIndex;
use super::loose;
use crate::path::Platform;
use crate::pattern::{expand_home, is_catch_all, literal_prefix, pattern_matches};
use crate::read::url_pattern;
use crate::rule::{Action, Origin, Rule};
use crate::ruleset::Ruleset;
use crate::surface;
use crate::workspace::Workspace;

#[derive(Debug)]
pub(super) struct Entry {
    pub rule: Arc<Rule>,
    /// With the home folder expanded and, for paths, folded as the platform folds them.
    pub pattern: EcoString,
    /// For an ask or a deny on commands: the same as loose spellings meet it.
    pub loose: EcoString,
    pub position: usize,
}

impl Entry {
    pub(super) fn names_something(&self) -> bool {
        !is_catch_all(&self.pattern)
    }

    pub(super) fn refuses(&self) -> bool {
        self.rule.action != Action::Allow
    }
}

/// The rules that apply on one surface, in order.
#[derive(Debug)]
pub(super) struct Section {
    pub entries: Vec<Entry>,
    pub exact: PrefixIndex,
    /// The asks and denies, by the words before their first option.
    pub loose: PrefixIndex,
}

impl Section {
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

#[derive(Debug)]
pub(crate) struct Book {
    rules: Ruleset,
    fallback: Arc<Rule>,
    home: String,
    root: String,
    platform: Platform,
    bash: OnceLock<Section>,
    directional: [OnceLock<Arc<Section>>; 4],
    others: Mutex<FxHashMap<String, Arc<Section>>>,
}

impl Book {
    pub(crate) fn new(rules: Ruleset, workspace: &Workspace) -> Self {
        let set = rules.shared().iter().rev().find(|rule| rule.is_fallback() && rule.is_catch_all());
        let fallback = set
            .map_or_else(|| Arc::new(Rule::fallback(Action::Ask).with_origin(Origin::Builtin)), Arc::clone);
        let (home, root, platform) = (workspace.home.clone(), workspace.root.clone(), workspace.platform);
        Self {
            rules,
            fallback,
            home,
            root,
            platform,
            bash: OnceLock::new(),
            directional: Default::default(),
            others: Mutex::default(),
        }
    }

    pub(super) fn fallback(&self) -> &Arc<Rule> {
        &self.fallback
    }

    pub(super) fn bash(&self) -> &Section {
        self.bash.get_or_init(|| self.compile(surface::BASH))
    }

    pub(super) fn bash_catch_all(&self) -> &Arc<Rule> {
        self.bash().last_catch_all().map_or(&self.fallback, |entry| &entry.rule)
    }

    pub(super) fn section(&self, surface: &str) -> Arc<Section> {
        if let Some(at) = surface::DIRECTIONAL.iter().position(|known| *known == surface) {
            return Arc::clone(self.directional[at].get_or_init(|| Arc::new(self.compile(surface))));
        }
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(section) = others.get(surface) {
            return Arc::clone(section);
        }
        Arc::clone(others.entry(surface.to_owned()).or_insert_with(|| Arc::new(self.compile(surface))))
    }

    fn compile(&self, surface: &str) -> Section {
        let applies = |rule: &&Arc<Rule>| match rule.is_fallback() {
            // Patterns under `"*"` are invalid, but their denies hold everywhere, so they come last.
            true => !rule.is_catch_all() && rule.action == Action::Deny,
            // A wildcard meant for tools never waives what cannot be read, or a change of user.
            false if surface == surface::UNREADABLE || surface == surface::PRIVILEGED => {
                rule.surface == surface
            }
            false => surface::applies(&rule.surface, surface),
        };
        let applying = |everywhere: bool| {
            self.rules.shared().iter().filter(move |rule| rule.is_fallback() == everywhere).filter(applies)
        };
        let mut entries: Vec<Entry> = Vec::new();
        for rule in applying(false).chain(applying(true)) {
            for pattern in self.patterns(surface, rule) {
                let is_loose = surface == surface::BASH && rule.action != Action::Allow;
                let loose =
                    if is_loose { loose_pattern(&pattern, &self.home, &self.root) } else { EcoString::new() };
                entries.push(Entry { rule: Arc::clone(rule), pattern, loose, position: entries.len() });
            }
        }
        let refusals = entries
            .iter()
            .filter(|entry| surface == surface::BASH && entry.refuses() && entry.names_something());
        Section {
            exact: PrefixIndex::new(
                entries.iter().map(|entry| (literal_prefix(&entry.pattern), entry.position)),
            ),
            loose: PrefixIndex::new(refusals.map(|entry| (loose::index_key(&entry.loose), entry.position))),
            entries,
        }
    }

    /// A URL's pattern also stays as written, since a star in its host may be meant for the path, whose case counts.
    fn patterns(&self, surface: &str, rule: &Rule) -> impl Iterator<Item = EcoString> {
        let written = self.prepare(surface, &rule.pattern);
        let normalised = (surface == surface::WEBFETCH).then(|| EcoString::from(url_pattern(&written)));
        normalised.filter(|pattern| *pattern != written).into_iter().chain([written])
    }

    pub(super) fn prepare(&self, surface: &str, pattern: &str) -> EcoString {
        let expanded = expand_home(pattern, &self.home).map_or_else(|| pattern.into(), EcoString::from);
        if surface::is_textual(surface) {
            return expanded;
        }
        self.platform.fold(&self.platform.normalise(&expanded)).as_ref().into()
    }

    /// Whether every input on `surface` is denied. The fallback is left out unless `by_fallback`.
    pub(crate) fn denies_everything(&self, surface: &str, by_fallback: bool) -> bool {
        let section = self.section(surface);
        let catch_all = section.last_catch_all();
        let denied = catch_all.map_or(by_fallback && self.fallback.action == Action::Deny, |entry| {
            entry.rule.action == Action::Deny
        });
        let mut later = section.entries.iter().skip(catch_all.map_or(0, |entry| entry.position));
        denied && later.all(|entry| entry.rule.action == Action::Deny)
    }

    pub(crate) fn denies_names(&self, surface: &str, names: &[String]) -> bool {
        let section = self.section(surface);
        let winner = section.last_matching(names.iter().map(String::as_str));
        winner.map_or(&self.fallback, |entry| &entry.rule).action == Action::Deny
    }
}
