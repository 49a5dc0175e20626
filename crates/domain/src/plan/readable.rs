//! Which files a program could read or change, for a caller that goes through many of them.

use std::collections::BTreeSet;

use super::Exposure;
use super::sieve::Sieve;
use super::verdict::{Counting, Judge};
use crate::files::{PathProbe, Resolver};
use crate::policy::Policy;
use crate::text::path_text;

impl Policy {
    /// Those of the absolute `paths` that a confined program may read but not change, whether or not they exist.
    pub fn protected_among(&self, paths: Vec<String>, probe: &dyn PathProbe) -> BTreeSet<String> {
        let Readable { resolver, sieve, .. } = Readable::new(self, probe);
        let judge = Judge { policy: self, probe, resolver: &resolver };
        let is_protected = |path: &String| {
            sieve.in_folder(path_text::parent(path), Exposure::Writable).passes(path_text::file_name(path))
                && judge.file(path, Exposure::Writable, Counting::Named).exposure == Exposure::ReadOnly
        };
        paths.into_iter().filter(is_protected).collect()
    }
}

/// Judges the files of a project, and of the repository around it, as a plan does.
pub(crate) struct Readable<'a> {
    policy: &'a Policy,
    probe: &'a dyn PathProbe,
    resolver: Resolver<'a>,
    sieve: Sieve,
}

impl<'a> Readable<'a> {
    pub(crate) fn new(policy: &'a Policy, probe: &'a dyn PathProbe) -> Self {
        let resolver = policy.resolver(probe);
        Self { policy, probe, sieve: Sieve::new(policy, &resolver), resolver }
    }

    /// The test of whether a file of some name could be read in the absolute `folder`.
    pub(crate) fn in_folder(&self, folder: String) -> impl Fn(&str) -> bool {
        let judge = Judge { policy: self.policy, probe: self.probe, resolver: &self.resolver };
        let root = self.resolver.root();
        let in_project =
            folder == root || path_text::below(self.resolver.platform(), &folder, root).is_some();
        let counting = if in_project { Counting::All } else { Counting::NamedOrLocked };
        let exposure = judge.folder(&folder, Exposure::ReadOnly, counting).exposure;
        let test = self.sieve.in_folder(&folder, exposure);
        move |name| match test.passes(name) {
            true => judge
                .file(&path_text::child(&folder, name), Exposure::ReadOnly, counting)
                .exposure
                .is_readable(),
            false => exposure.is_readable(),
        }
    }
}
