//! A ruleset prepared for look-up. A surface is indexed when it is first used.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ecow::EcoString;
use rustc_hash::FxHashMap;

use super::forms::{loose_pattern, names_all_above};
use super::pipe_rule::PipeRule;
use super::section::{Entry, Section};
use crate::model::rule::{Action, Origin, Rule};
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::read::url_pattern;
use crate::rules::ruleset::Ruleset;
use crate::text::Platform;
use crate::text::pattern::expand_home;
use crate::text::prefilter::Prefilter;

#[derive(Debug)]
pub(crate) struct IndexedRules {
    /// Each of its parts is one scope.
    rules: Ruleset,
    fallback: Arc<Rule>,
    home: String,
    root: String,
    platform: Platform,
    bash: OnceLock<Section>,
    bash_by_name: OnceLock<Option<Section>>,
    effects: OnceLock<Section>,
    network: OnceLock<Section>,
    directional: [OnceLock<Arc<Section>>; 4],
    others: Mutex<FxHashMap<String, Arc<Section>>>,
}

impl IndexedRules {
    pub(crate) fn new(rules: Ruleset, workspace: &Workspace) -> Self {
        let set = rules.shared().iter().rev().find(|rule| rule.is_fallback() && rule.is_catch_all());
        let fallback = set
            .map_or_else(|| Arc::new(Rule::fallback(Action::Ask).with_origin(Origin::Builtin)), Arc::clone);
        Self {
            rules,
            fallback,
            home: workspace.home.clone(),
            root: workspace.root.clone(),
            platform: workspace.platform,
            bash: OnceLock::new(),
            bash_by_name: OnceLock::new(),
            effects: OnceLock::new(),
            network: OnceLock::new(),
            directional: Default::default(),
            others: Mutex::default(),
        }
    }

    pub(super) fn fallback(&self) -> &Arc<Rule> {
        &self.fallback
    }

    pub(super) fn bash(&self) -> &Section {
        self.bash.get_or_init(|| self.compile(surface::BASH, |_| true))
    }

    /// The `bash` rules without the catch-all asks and denies, if one of those hides a refusal before it.
    pub(super) fn bash_by_name(&self) -> Option<&Section> {
        let compile = || {
            let mut from_first_refusal =
                self.bash().entries.iter().skip_while(|entry| !entry.refuses_by_name());
            let hides = from_first_refusal.any(Entry::refuses_everything);
            hides.then(|| {
                self.compile(surface::BASH, |rule| rule.action == Action::Allow || !rule.is_catch_all())
            })
        };
        self.bash_by_name.get_or_init(compile).as_ref()
    }

    pub(super) fn bash_catch_all(&self) -> &Arc<Rule> {
        self.bash().last_catch_all().map_or(&self.fallback, |entry| &entry.rule)
    }

    /// The fallback is the weakest of rules, whichever scope has set it.
    pub(super) fn bash_catch_all_scope(&self) -> usize {
        self.bash().last_catch_all().map_or(0, |entry| entry.scope)
    }

    /// The rules on effects, if there are any.
    pub(super) fn effects(&self) -> Option<&Section> {
        self.written_on(surface::EFFECT, &self.effects)
    }

    /// The rules on hosts, if there are any.
    pub(super) fn network(&self) -> Option<&Section> {
        self.written_on(surface::NETWORK, &self.network)
    }

    fn written_on<'s>(&self, surface: &str, section: &'s OnceLock<Section>) -> Option<&'s Section> {
        let section = section.get_or_init(|| self.compile(surface, |rule| !rule.is_fallback()));
        (!section.entries.is_empty()).then_some(section)
    }

    pub(super) fn section(&self, surface: &str) -> Arc<Section> {
        let compile = || Arc::new(self.compile(surface, |_| true));
        if let Some(at) = surface::DIRECTIONAL.iter().position(|known| *known == surface) {
            return Arc::clone(self.directional[at].get_or_init(compile));
        }
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(section) = others.get(surface) {
            return Arc::clone(section);
        }
        Arc::clone(others.entry(surface.to_owned()).or_insert_with(compile))
    }

    fn compile(&self, surface: &str, wanted: fn(&Rule) -> bool) -> Section {
        let numbered = || self.rules.shared().iter().enumerate();
        let own =
            numbered().filter(|(_, rule)| !rule.is_fallback() && surface::applies(&rule.surface, surface));
        // Patterns under `"*"` are invalid, but their denies hold everywhere, so they come last.
        let everywhere = numbered()
            .filter(|(_, rule)| rule.is_fallback() && !rule.is_catch_all() && rule.action == Action::Deny);
        let is_bash = surface == surface::BASH;
        let mut entries: Vec<Entry> = Vec::new();
        let mut pipes = Vec::new();
        for (at, rule) in own.chain(everywhere).filter(|(_, rule)| wanted(rule)) {
            for pattern in self.patterns(surface, rule) {
                let position = entries.len();
                let is_loose = is_bash && rule.action != Action::Allow;
                if is_bash {
                    pipes.extend(PipeRule::parse(&pattern, position, &self.home, &self.root));
                }
                let loose =
                    if is_loose { loose_pattern(&pattern, &self.home, &self.root) } else { EcoString::new() };
                entries.push(Entry {
                    rule: Arc::clone(rule),
                    spares_project: is_loose && names_all_above(&pattern, &self.root),
                    prefilter: if is_bash { Prefilter::default() } else { Prefilter::of(&pattern) },
                    pattern,
                    loose,
                    scope: self.rules.part_of(at),
                    position,
                });
            }
        }
        Section::new(entries, pipes)
    }

    /// A URL's pattern also stays as written: a star in its host may be meant for the path, whose case counts.
    fn patterns(&self, surface: &str, rule: &Rule) -> impl Iterator<Item = EcoString> {
        let written = self.prepare(surface, &rule.pattern);
        let is_address = matches!(surface, surface::WEBFETCH | surface::NETWORK);
        let normalised = is_address.then(|| EcoString::from(url_pattern(&written)));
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
        if surface == surface::BASH && self.allows_some_effect() {
            return false;
        }
        denied && later.all(|entry| entry.rule.action == Action::Deny)
    }

    fn allows_some_effect(&self) -> bool {
        self.effects().is_some_and(|section| !section.entries.iter().all(Entry::refuses))
    }

    pub(crate) fn denies_names(&self, surface: &str, names: &[String]) -> bool {
        let section = self.section(surface);
        let winner = section.last_matching(names.iter().map(String::as_str));
        winner.map_or(&self.fallback, |entry| &entry.rule).action == Action::Deny
    }
}
