//! Picks out the few names that a refusal could match, since judging every file would take too long.

use std::borrow::Cow;

use crate::files::Resolver;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::rules::ruleset::Ruleset;
use crate::text::pattern::{expand_home, is_catch_all, literal_folder};
use crate::text::prefilter::{Name, Prefilter};
use crate::text::{Platform, path_text};

#[derive(Debug, Clone)]
pub(crate) struct Suspects {
    platform: Platform,
    prefilters: Vec<Prefilter>,
    patterns: Vec<String>,
    /// The patterns that start with a folder, which may be a link. Their case is not folded.
    anchored: Vec<String>,
}

impl Suspects {
    /// From the rules alone, so that it can be kept between calls.
    pub(crate) fn new(rules: &Ruleset, workspace: &Workspace) -> Self {
        let platform = workspace.platform;
        let mut suspects =
            Self { platform, prefilters: Vec::new(), patterns: Vec::new(), anchored: Vec::new() };
        for rule in rules.iter().filter(|rule| refuses_reading(rule)) {
            let expanded = expand_home(&rule.pattern, &workspace.home);
            let pattern = expanded.as_deref().unwrap_or(&rule.pattern);
            suspects.add(&platform.fold(pattern));
            if !literal_folder(pattern).is_empty() {
                suspects.anchored.push(pattern.to_owned());
            }
        }
        suspects
    }

    /// The same, with the places that the patterns' folders are links to at this moment.
    pub(super) fn through_links(&self, resolver: &Resolver<'_>) -> Cow<'_, Self> {
        let mut suspects = Cow::Borrowed(self);
        for linked in self.anchored.iter().filter_map(|pattern| resolver.behind_links(pattern)) {
            suspects.to_mut().add(&self.platform.fold(&linked));
        }
        suspects
    }

    fn add(&mut self, pattern: &str) {
        self.patterns.push(pattern.to_owned());
        self.prefilters.push(Prefilter::of(pattern));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether a refusal could match a file because of its `name`.
    pub(super) fn holds_file(&self, name: &str) -> bool {
        let folded = self.platform.fold(name);
        let name = Name::new(&folded);
        self.prefilters.iter().any(|prefilter| prefilter.admits_name(name))
    }

    /// Whether a refusal could match the file at `path`.
    pub(crate) fn holds_path(&self, path: &str) -> bool {
        self.holds_file(path_text::file_name(path)) || self.holds_all_below(path)
    }

    /// Whether a refusal could match any file below `folder`, which is a name or a path.
    pub(super) fn holds_all_below(&self, folder: &str) -> bool {
        let folder = self.platform.fold(folder);
        self.prefilters.iter().any(|prefilter| prefilter.admits_all_below(&folder))
    }

    /// Whether a refusal spells out a folder of this name.
    pub(super) fn names_folder(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.split('/').any(|own| own.trim_matches('*') == name))
    }
}

/// The start of a search meets the catch-alls of the boundary and of the tool for all its files.
fn refuses_reading(rule: &Rule) -> bool {
    let applies = |wanted: &str| surface::applies(&rule.surface, wanted);
    let is_by_name = !is_catch_all(&rule.pattern) && (applies(surface::EXTERNAL_READ) || applies("grep"));
    rule.action != Action::Allow && !rule.is_fallback() && (applies(surface::PATH_READ) || is_by_name)
}
