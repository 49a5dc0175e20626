//! Picks out the few names that a rule could match, since judging every file would take too long.

use super::Exposure;
use crate::files::Resolver;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::text::path_text;
use crate::text::pattern::{expand_home, literal_prefix};
use crate::text::prefilter::{Name, Prefilter, Signature};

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

    fn prefilter(&self) -> Prefilter {
        match self.bearing {
            // A `?` can match the made-up name that stands for a whole folder, and yet no real name.
            Bearing::Allows if self.pattern.contains('?') => Prefilter::default(),
            // What lies below a folder that it has opened must be judged too.
            Bearing::Allows => Prefilter::of(&format!("{}*", self.pattern)),
            _ => Prefilter::of(&self.pattern),
        }
    }
}

/// Every pattern that names files, the guard's included.
pub(super) struct Sieve {
    pub named: Vec<Named>,
    prefilters: Vec<(Prefilter, Bearing)>,
}

impl Sieve {
    pub(super) fn new(policy: &Policy, resolver: &Resolver<'_>) -> Self {
        let workspace = policy.workspace();
        let mut named = Vec::new();
        for rule in policy.rules().iter().filter(|rule| !rule.is_catch_all()) {
            let pattern = expand_home(&rule.pattern, &workspace.home).unwrap_or_else(|| rule.pattern.clone());
            named.extend(Bearing::of(rule).map(|bearing| Named { pattern, bearing }));
        }
        let behind_links =
            |it: &Named| Some(Named { pattern: resolver.behind_links(&it.pattern)?, bearing: it.bearing });
        let linked: Vec<Named> = named.iter().filter_map(behind_links).collect();
        named.extend(linked);
        named.sort();
        named.dedup();

        let guarded = workspace
            .guarded
            .iter()
            .map(|name| (Prefilter::of(&format!("{name}*")), Bearing::RefusesWriting));
        let prefilters = named.iter().map(|it| (it.prefilter(), it.bearing)).chain(guarded).collect();
        Self { named, prefilters }
    }

    /// The test for the names in `folder`, which has the given exposure.
    pub(super) fn in_folder(&self, folder: &str, exposure: Exposure) -> NameTest<'_> {
        let signature = Signature::of(&path_text::child(folder, ""));
        NameTest { folder: folder.to_owned(), signature, exposure, prefilters: &self.prefilters }
    }
}

/// Passes every name in one folder whose verdict could differ from the folder's.
pub(super) struct NameTest<'a> {
    folder: String,
    signature: Signature,
    exposure: Exposure,
    prefilters: &'a [(Prefilter, Bearing)],
}

impl NameTest<'_> {
    pub(super) fn passes(&self, name: &str) -> bool {
        let name = Name::new(name);
        let path = self.signature | name.signature;
        self.prefilters.iter().any(|(prefilter, bearing)| {
            prefilter.admits(path)
                && bearing.stands_out_from(self.exposure)
                && (prefilter.admits_name(name) || prefilter.admits_all_below(&self.folder))
        })
    }
}
