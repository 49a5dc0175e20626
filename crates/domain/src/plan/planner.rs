//! The state of a plan in the making, and the order of its steps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::carried::Carried;
use super::git_settings::GitSetting;
use super::machine::Remembered;
use super::places::holds;
use super::sieve::Sieve;
use super::verdict::Judge;
use super::{
    Cause, Checkout, Exposure, Gap, GapKind, KnownRemote, Link, Machine, Place, Plan, Watched, hosts,
};
use crate::files::{Entry, PathProbe, Resolver};
use crate::model::needs::Needs;
use crate::policy::Policy;
use crate::text::path_text;

pub(super) struct Planner<'a> {
    pub judge: Judge<'a>,
    pub probe: &'a dyn PathProbe,
    pub resolver: &'a Resolver<'a>,
    pub sieve: &'a Sieve,
    pub machine: &'a Machine,
    pub needs: &'a Needs,
    pub places: BTreeMap<String, Place>,
    /// The links that lead to a place, which must stay as they are.
    pub links: BTreeSet<String>,
    /// The links that lead to a protected name.
    pub protected_links: BTreeSet<String>,
    /// The folders that hold a `.git`.
    pub repositories: BTreeSet<String>,
    /// The folders that hold the first name of something guarded.
    pub guarding: BTreeSet<String>,
    /// Git's own folders, with those of worktrees and submodules.
    pub git_folders: BTreeSet<String>,
    pub settings_by_folder: BTreeMap<String, Vec<GitSetting>>,
    pub checkouts: Vec<Checkout>,
    pub remotes: Vec<KnownRemote>,
    pub watched: BTreeMap<String, Watched>,
    pub unlisted: Vec<String>,
    pub host_folder: Option<String>,
    /// The file that the setting `core.attributesFile` names.
    pub git_attributes: Option<String>,
    pub carried: Carried,
    gaps: BTreeSet<(GapKind, String)>,
}

impl Plan {
    /// What `policy` lets a program reach on this machine, for a call with the given needs.
    pub fn new(policy: &Policy, needs: &Needs, machine: &Machine, probe: &dyn PathProbe) -> Self {
        let remembered = Remembered::new(probe);
        let guards = OnceLock::new();
        let resolver = Resolver::new(&remembered, policy.workspace(), &guards);
        let judging = policy.resolver(&remembered);
        let mut planner = Planner {
            judge: Judge { policy, probe: &remembered, resolver: &judging },
            probe,
            resolver: &resolver,
            sieve: &Sieve::new(policy, &resolver),
            machine,
            needs,
            places: BTreeMap::new(),
            links: BTreeSet::new(),
            protected_links: BTreeSet::new(),
            repositories: BTreeSet::new(),
            guarding: BTreeSet::new(),
            git_folders: BTreeSet::new(),
            settings_by_folder: BTreeMap::new(),
            checkouts: Vec::new(),
            remotes: Vec::new(),
            watched: BTreeMap::new(),
            unlisted: Vec::new(),
            host_folder: None,
            git_attributes: None,
            carried: Carried::default(),
            gaps: BTreeSet::new(),
        };
        let openings = planner.open();
        planner.search(&openings);
        planner.protect_names();
        planner.protect_repositories();
        planner.carry_in();
        let unwatched = planner.exceptions();
        planner.close_live_folders();
        planner.release();
        planner.open_approved();
        planner.hide_secrets();
        Plan { unwatched, ..planner.finish() }
    }
}

impl Planner<'_> {
    pub(super) fn entry(&self, path: &str) -> Entry {
        self.judge.probe.entry(path)
    }

    pub(super) fn exposure(&self, path: &str) -> Exposure {
        let place = ancestors(path).find_map(|folder| self.places.get(folder));
        place.map_or(Exposure::Hidden, |place| place.exposure)
    }

    pub(super) fn set(&mut self, path: &str, exposure: Exposure, cause: impl Into<Cause>) -> &mut Place {
        let place = Place {
            path: path.to_owned(),
            exposure,
            cause: cause.into(),
            replacement: None,
            is_draft: false,
        };
        self.places.entry(path.to_owned()).insert_entry(place).into_mut()
    }

    /// Lowers `path`, and all that it holds, to at most `ceiling`.
    pub(super) fn cap(&mut self, path: &str, ceiling: Exposure, cause: impl Into<Cause>) {
        if self.exposure(path) > ceiling {
            self.set(path, ceiling, cause);
        }
        self.places.retain(|below, place| below == path || !holds(path, below) || place.exposure < ceiling);
    }

    /// What can be written inside a watched folder.
    fn exceptions(&self) -> Vec<String> {
        let is_inside_watched = |path: &str| ancestors(path).skip(1).any(|it| self.watched.contains_key(it));
        let writable = self.places.values().filter(|place| place.exposure == Exposure::Writable);
        writable.map(|place| place.path.clone()).filter(|path| is_inside_watched(path)).collect()
    }

    pub(super) fn note_gap(&mut self, path: &str, kind: GapKind) {
        self.gaps.insert((kind, path.to_owned()));
    }

    fn finish(mut self) -> Plan {
        // A masked folder cannot be entered, so the project, and one with an exception inside, is shown as empty.
        let root = self.resolver.root();
        let reachable = self.places.values().filter(|place| place.exposure > Exposure::Hidden);
        let entered: BTreeSet<String> = reachable
            .flat_map(|place| ancestors(&place.path).skip(1))
            .chain([root])
            .map(str::to_owned)
            .collect();
        for place in self.places.values_mut().filter(|place| entered.contains(&place.path)) {
            place.exposure = place.exposure.max(Exposure::Hidden);
        }
        let is_needed = |place: &&Place| {
            let around = self.exposure(path_text::parent(&place.path));
            entered.contains(&place.path) || place.exposure > Exposure::Hidden || around > Exposure::Hidden
        };
        let places: Vec<Place> = self.places.values().filter(is_needed).cloned().collect();
        Plan {
            links: self.hidden_links(),
            pinned: self.pinned(&places),
            places,
            forwarded_ports: hosts::forwarded_ports(self.judge.policy),
            watched: self.watched.into_values().collect(),
            unwatched: Vec::new(),
            unlisted: self.unlisted,
            host_folder: self.host_folder,
            checkouts: self.checkouts,
            remotes: self.remotes,
            carried: self.carried,
            gaps: self.gaps.into_iter().map(|(kind, path)| Gap { path, kind }).collect(),
        }
    }

    fn hidden_links(&self) -> Vec<Link> {
        let is_hidden = |path: &&String| matches!(self.exposure(path), Exposure::Hidden | Exposure::Scratch);
        let link = |path: &String| match self.entry(path) {
            Entry::Link(target) => Some(Link { path: path.clone(), target }),
            _ => None,
        };
        self.links.iter().filter(is_hidden).filter_map(link).collect()
    }

    /// Renaming a folder would carry its masks away, and leave their names free.
    fn pinned(&self, places: &[Place]) -> Vec<String> {
        let above_places = places.iter().flat_map(|place| ancestors(&place.path).skip(1));
        let links = self.protected_links.iter().flat_map(|link| ancestors(link));
        let can_move =
            |path: &&str| !self.places.contains_key(*path) && self.exposure(path) == Exposure::Writable;
        let pinned: BTreeSet<&str> = above_places.chain(links).filter(can_move).collect();
        pinned.into_iter().map(str::to_owned).collect()
    }
}

/// `path`, and then each folder above it.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        Some(path_text::parent(path)).filter(|parent| !parent.is_empty())
    })
}
