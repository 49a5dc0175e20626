//! Picks out the few names that a refusal could match, since judging every file would take too long.

use std::borrow::Cow;

use crate::files::Resolver;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::model::workspace::Workspace;
use crate::rules::ruleset::Ruleset;
use crate::text::pattern::{expand_home, is_catch_all, literal_folder};
use crate::text::{Platform, path_text};

#[derive(Debug, Clone)]
pub(crate) struct Suspects {
    platform: Platform,
    /// A path that a pattern with a literal end matches has a last name that ends with one of these.
    endings: Pieces,
    /// A path that any other pattern matches has a name that holds one of these.
    parts: Pieces,
    /// Whether some pattern has no literal text at all.
    has_open_pattern: bool,
    patterns: Vec<String>,
    /// The patterns that start with a folder, which may be a link. Their case is not folded.
    anchored: Vec<String>,
}

/// Texts, sorted by their first byte.
#[derive(Debug, Clone)]
struct Pieces(Vec<Vec<String>>);

impl Pieces {
    fn new() -> Self {
        Self(vec![Vec::new(); 256])
    }

    fn add(&mut self, piece: &str) {
        let Some(&first) = piece.as_bytes().first() else { return };
        let known = &mut self.0[usize::from(first)];
        if !known.iter().any(|it| it == piece) {
            known.push(piece.to_owned());
        }
    }

    /// Whether some tail of `name` and some piece pass `test`.
    fn any(&self, name: &str, test: impl Fn(&[u8], &[u8]) -> bool) -> bool {
        let name = name.as_bytes();
        let starts_at =
            |at: usize| self.0[usize::from(name[at])].iter().any(|piece| test(&name[at..], piece.as_bytes()));
        (0..name.len()).any(starts_at)
    }
}

impl Suspects {
    /// From the rules alone, so that it can be kept between calls.
    pub(crate) fn new(rules: &Ruleset, workspace: &Workspace) -> Self {
        let platform = workspace.platform;
        let mut suspects = Self {
            platform,
            endings: Pieces::new(),
            parts: Pieces::new(),
            has_open_pattern: false,
            patterns: Vec::new(),
            anchored: Vec::new(),
        };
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
        for linked in self.anchored.iter().filter_map(|pattern| behind_links(pattern, resolver)) {
            suspects.to_mut().add(&self.platform.fold(&linked));
        }
        suspects
    }

    fn add(&mut self, pattern: &str) {
        self.patterns.push(pattern.to_owned());
        let whole = pattern.strip_suffix(" *").unwrap_or(pattern);
        match whole.rsplit(['*', '?', '/']).find(|piece| !matches!(*piece, "" | "." | "..")) {
            Some(piece) if pattern.ends_with(piece) => self.endings.add(piece),
            Some(piece) => self.parts.add(piece),
            None => self.has_open_pattern = true,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether a refusal could match a file because of its `name`.
    pub(super) fn holds_file(&self, name: &str) -> bool {
        self.holds_all_below(name) || self.endings.any(&self.platform.fold(name), |tail, piece| tail == piece)
    }

    /// Whether a refusal could match any file below `folder`, which is a name or a path.
    pub(super) fn holds_all_below(&self, folder: &str) -> bool {
        self.has_open_pattern || self.parts.any(&self.platform.fold(folder), <[u8]>::starts_with)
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

/// The same pattern from where its literal start really is, if that lies behind a link.
fn behind_links(pattern: &str, resolver: &Resolver<'_>) -> Option<String> {
    let start = literal_folder(pattern);
    if resolver.is_direct(start) {
        return None;
    }
    let real = resolver.resolve(&path_text::join(resolver.platform(), resolver.root(), start));
    (!real.links.is_empty()).then(|| [&real.path, &pattern[start.len()..]].concat())
}
