//! Picks out the few names that a rule could match, since judging every file would take too long.

use super::Exposure;
use crate::files::Resolver;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::text::path_text;
use crate::text::pattern::{expand_home, has_wildcard, literal_prefix};

const READING: [&str; 3] = [surface::PATH_READ, surface::EXTERNAL_READ, "read"];
const WRITING: [&str; 4] = [surface::PATH_WRITE, surface::EXTERNAL_WRITE, "write", "edit"];

/// What a rule about files does to those that it matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bearing {
    Allows,
    RefusesReading,
    RefusesWriting,
}

impl Bearing {
    fn of(rule: &Rule) -> Option<Self> {
        let applies = |surfaces: &[&str]| surfaces.iter().any(|it| surface::applies(&rule.surface, it));
        match (applies(&READING), applies(&WRITING)) {
            (false, false) => None,
            _ if rule.action == Action::Allow => Some(Self::Allows),
            (true, _) => Some(Self::RefusesReading),
            (false, true) => Some(Self::RefusesWriting),
        }
    }

    /// Whether a file that it matches could differ from a folder with this exposure.
    fn stands_out_from(self, exposure: Exposure) -> bool {
        match self {
            Self::Allows => exposure != Exposure::Writable,
            Self::RefusesReading => exposure.is_readable(),
            Self::RefusesWriting => exposure == Exposure::Writable,
        }
    }
}

/// The pattern of a rule that names files.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Named {
    /// With the home folder expanded.
    pub pattern: String,
    pub bearing: Bearing,
}

impl Named {
    /// The folder that the pattern starts with, and the start of a name in it.
    pub(super) fn anchor(&self) -> Option<(&str, &str)> {
        match literal_prefix(&self.pattern) {
            "" => None,
            prefix => Some(prefix.rfind('/').map_or(("", prefix), |slash| prefix.split_at(slash + 1))),
        }
    }

    /// The longest text that every matching path holds.
    fn needle(&self) -> &str {
        // A `?` can match the made-up name that stands for a whole folder, and yet no real name.
        if self.bearing == Bearing::Allows && self.pattern.contains('?') {
            return "";
        }
        let pattern = self.pattern.strip_suffix(" *").unwrap_or(&self.pattern);
        pattern.split(['*', '?']).max_by_key(|piece| piece.len()).unwrap_or_default()
    }

    /// The same pattern from where its folder really is, if that lies behind a link.
    fn through_links(&self, resolver: &Resolver<'_>) -> Option<Self> {
        let (folder, _) = self.anchor()?;
        let start = if has_wildcard(&self.pattern) { folder } else { &self.pattern };
        let written = path_text::join(resolver.platform(), resolver.root(), start);
        let real = resolver.resolve(&written);
        if real.path == written.trim_end_matches('/') {
            return None;
        }
        let pattern = match &self.pattern[start.len()..] {
            "" => real.path.clone(),
            rest => path_text::child(&real.path, rest),
        };
        Some(Self { pattern, bearing: self.bearing })
    }
}

/// Every pattern that names files, the guard's included.
pub(super) struct Sieve {
    pub named: Vec<Named>,
    needles: Vec<(String, Bearing)>,
}

impl Sieve {
    pub(super) fn new(policy: &Policy, resolver: &Resolver<'_>) -> Self {
        let workspace = policy.workspace();
        let mut named = Vec::new();
        for rule in policy.rules().iter().filter(|rule| !rule.is_catch_all()) {
            let pattern = expand_home(&rule.pattern, &workspace.home).unwrap_or_else(|| rule.pattern.clone());
            named.extend(Bearing::of(rule).map(|bearing| Named { pattern, bearing }));
        }
        let linked: Vec<Named> = named.iter().filter_map(|it| it.through_links(resolver)).collect();
        named.extend(linked);
        named.sort();
        named.dedup();

        let guarded = workspace.guarded.iter().map(|name| (name.clone(), Bearing::RefusesWriting));
        let mut needles: Vec<_> = named.iter().map(|it| (it.needle().to_owned(), it.bearing)).collect();
        needles.extend(guarded);
        // An allow for `folder/*` also lets the folder itself be read, and a link is judged by its own name.
        for (needle, _) in &mut needles {
            needle.truncate(needle.trim_end_matches('/').len());
        }
        needles.sort();
        needles.dedup();
        Self { named, needles }
    }

    /// The test for the names in `folder`, which has the given exposure.
    pub(super) fn in_folder(&self, folder: &str, exposure: Exposure) -> NameTest<'_> {
        let mut test = NameTest::default();
        for (needle, _) in self.needles.iter().filter(|(_, bearing)| bearing.stands_out_from(exposure)) {
            test.passes_all |= folder.contains(needle.as_str());
            match needle.rsplit_once('/') {
                Some((before, start)) if folder.ends_with(before) => test.starts.push(start),
                Some(_) => {}
                None => test.parts.push(needle),
            }
        }
        test
    }
}

/// Passes every name in one folder whose verdict could differ from the folder's.
#[derive(Default)]
pub(super) struct NameTest<'a> {
    passes_all: bool,
    starts: Vec<&'a str>,
    parts: Vec<&'a str>,
}

impl NameTest<'_> {
    pub(super) fn passes(&self, name: &str) -> bool {
        self.passes_all
            || self.starts.iter().any(|start| name.starts_with(start))
            || self.parts.iter().any(|part| name.contains(part))
    }
}
