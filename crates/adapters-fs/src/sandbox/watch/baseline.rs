//! The protected files as they last stood, and the check that compares the real ones with that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use sayso_domain::changes::Verb;
use sayso_domain::plan::{GitUse, Guarding};
use serde::{Deserialize, Serialize};

use super::commits::NewCommits;
use super::doubts::{Doubts, is_in_gits_hands};
use super::history::{History, tips_of};
use super::moves::Departed;
use super::neighbours::Neighbours;
use super::paths::{parent_and_name, relative};
use super::readings::{absent, is_touched_since, last_change, record, record_if_file};
use super::verdict::{Check, blame, names_any, put_back};
use crate::preserved::Preserved;
use crate::sandbox::Terms;
use crate::sandbox::layout::{Mount, Shows};
use crate::sandbox::run::Run;
use crate::sandbox::terms::Watched;

/// What a call has left running is ended when it has made one protected file this often.
const MOST_REPEATS: usize = 3;
/// Git deletes a file before it writes it, and a check in between makes the stashed version the last but one.
const MOST_FORMER: usize = 2;

/// Why the files are checked.
#[derive(Clone, Copy)]
pub(super) enum Occasion<'a> {
    Patrol,
    /// This run's call, or its last process, has ended.
    EndOf(&'a Arc<Run>),
    /// A call outside the sandbox was allowed to change these paths, and has run.
    AfterOutside(&'a [String]),
    /// The keeper was killed, and all that it confined was over by this time.
    Recovery(SystemTime),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Baseline {
    state: PathBuf,
    known: BTreeMap<String, Known>,
    /// For each repository that a run can change: the commits that were there, and have been checked.
    tips: BTreeMap<String, BTreeSet<String>>,
    /// What a call outside the sandbox may be changing right now.
    pub expected: Vec<String>,
    #[serde(skip)]
    doubts: Doubts,
    #[serde(skip)]
    neighbours: Neighbours,
    #[serde(skip)]
    repeats: BTreeMap<PathBuf, usize>,
    #[serde(skip)]
    turn: usize,
    /// The paths that were deleted from outside.
    #[serde(skip)]
    deleted: BTreeSet<PathBuf>,
    /// What a protected file held before a person changed it, newest first. A stash brings that back.
    #[serde(skip)]
    former: BTreeMap<String, Vec<Preserved>>,
    #[serde(skip)]
    departed: Departed,
}

#[derive(Serialize, Deserialize)]
struct Known {
    watched: Watched,
    /// A folder that no run can change needs none.
    copy: Option<Preserved>,
}

#[derive(Default)]
pub(super) struct Settled {
    pub has_put_back: bool,
    pub has_adopted: bool,
    /// Whether the search has missed a folder that another check has opened since.
    pub is_search_stale: bool,
    /// The runs that may have been told of it.
    pub blamed: Vec<Arc<Run>>,
    /// The paths that no run can have changed.
    out_of_reach: Vec<Watched>,
    /// The runs to end, and why.
    pub persistent: Vec<(Arc<Run>, String)>,
}

impl Baseline {
    pub(super) fn new(state: &Path, neighbours: Neighbours) -> Self {
        Self { state: state.to_owned(), neighbours, ..Self::default() }
    }

    /// `runs`, after those that have ended before a change of theirs was judged.
    pub(super) fn with_suspects(&self, runs: &[Arc<Run>]) -> Vec<Arc<Run>> {
        self.doubts.with_suspects(runs)
    }

    pub(super) fn into_copies(self) -> BTreeMap<String, Option<Preserved>> {
        self.known.into_iter().map(|(path, known)| (path, known.copy)).collect()
    }

    pub(super) fn next_turn(&mut self) -> usize {
        self.turn = self.turn.wrapping_add(1);
        self.turn
    }

    /// The protected paths among the project's own files.
    pub(super) fn project_files(&self) -> impl Iterator<Item = &String> {
        let is_own =
            |it: Guarding| matches!(it, Guarding::File | Guarding::NamedByGit | Guarding::TrackedSecret);
        self.known.iter().filter(move |(_, known)| is_own(known.watched.guarding)).map(|(path, _)| path)
    }

    /// What the file at the absolute `path` held, if it is protected and a copy was kept.
    fn content(&self, path: &Path) -> Option<&[u8]> {
        let known = path.ancestors().find_map(|it| self.known.get(it.to_str()?))?;
        known.copy.as_ref()?.content(relative(path))
    }

    pub(super) fn note_deletion(&mut self, path: &str) {
        self.deleted.insert(path.into());
    }

    /// Keeps a copy of all that `run`, which is about to start, will be able to change.
    pub(super) fn expect_changes_by(&mut self, run: &Run) {
        let lacking = self.known.values().filter(|known| known.copy.is_none()).map(|known| &known.watched);
        let lacking: Vec<Watched> =
            lacking.filter(|it| run.can_write(Path::new(&it.path))).cloned().collect();
        let copies = self.neighbours.vouch(&lacking, record, &run.terms);
        for (watched, copy) in lacking.into_iter().zip(copies) {
            // What is too large to put back keeps its mount.
            if copy.is_none() {
                let mounts = &mut run.layout.lock().mounts;
                mounts.push(Mount { path: watched.path.clone(), shows: Shows::ReadOnly });
                mounts.sort_by(|left, right| left.path.cmp(&right.path));
            }
            self.adopt(watched, copy);
        }
        for checkout in run.terms.checkouts.iter().filter(|it| run.can_write(Path::new(&it.common))) {
            let programs = run.programs();
            self.tips
                .entry(checkout.common.clone())
                .or_insert_with(|| tips_of(&programs, checkout).into_iter().collect());
        }
    }

    /// Drops what none of `runs` needs.
    pub(super) fn keep_for(&mut self, runs: &[Arc<Run>]) {
        let runs = self.with_suspects(runs);
        if runs.iter().all(|run| run.is_harmless()) {
            *self = Self::new(&self.state, std::mem::take(&mut self.neighbours));
        }
        self.tips.retain(|common, _| runs.iter().any(|run| run.can_write(Path::new(common))));
    }

    /// Compares the files that `terms` list, and those known before, with how they last stood.
    pub(super) fn settle(&mut self, terms: &Terms, runs: &[Arc<Run>], occasion: Occasion<'_>) -> Settled {
        let mut settled = Settled::default();
        self.departed = self.departures(runs);
        let (leading, others) = self.in_order(terms);
        let new_links: BTreeSet<String> =
            leading.iter().map(|it| it.path.clone()).filter(|path| !self.known.contains_key(path)).collect();
        for watched in leading {
            self.settle_one(watched, false, (terms, runs, occasion), &mut settled);
        }
        let is_in_reach = |folder: &&String| runs.iter().any(|run| run.can_write(Path::new(folder)));
        for folder in terms.unlisted.iter().filter(is_in_reach) {
            settled.has_put_back |= make_listable(Path::new(folder)).is_some();
            settled.is_search_stale |= std::fs::read_dir(folder).is_ok();
        }
        if let Occasion::EndOf(run) = occasion {
            self.check_commits(terms, runs, run);
        }
        // With those put back, other files are protected than the terms say.
        if settled.has_put_back {
            return settled;
        }
        for watched in others {
            let is_newly_named = watched.guarding != Guarding::File && watched.guarding != Guarding::GitHooks
                || watched.links.iter().any(|link| new_links.contains(link));
            self.settle_one(watched, is_newly_named, (terms, runs, occasion), &mut settled);
        }
        self.adopt_out_of_reach(terms, &mut settled);
        self.deleted.retain(|path| self.doubts.watched().any(|it| Path::new(&it.path).starts_with(path)));
        settled
    }

    fn adopt_out_of_reach(&mut self, terms: &Terms, settled: &mut Settled) {
        let mut changed = Vec::new();
        for watched in std::mem::take(&mut settled.out_of_reach) {
            match self.known.get_mut(&watched.path) {
                Some(known) if known.copy == record_if_file(&watched.path) => known.watched = watched,
                _ => changed.push(watched),
            }
        }
        let copies = self.neighbours.vouch(&changed, record_if_file, terms);
        for (watched, copy) in changed.into_iter().zip(copies) {
            settled.has_adopted |= self.known.get(&watched.path).is_none_or(|known| known.copy != copy);
            self.adopt(watched, copy);
        }
    }

    /// Only a call that runs git can move a folder with protected files in it.
    fn departures(&self, runs: &[Arc<Run>]) -> Departed {
        let mounts = runs.iter().flat_map(|run| &run.terms.layout.mounts);
        let opened = mounts.filter(|mount| mount.shows == Shows::Writable).map(|mount| mount.path.clone());
        let mut departed = Departed::new(opened.collect());
        let movers = || runs.iter().filter(|run| run.needs.git == GitUse::Writes);
        for (path, known) in self.known.iter().filter(|(_, known)| known.watched.guarding == Guarding::File) {
            if let Some(copy) = known.copy.as_ref().filter(|_| movers().any(|it| it.can_write(path.as_ref())))
            {
                departed.note(Path::new(path), copy);
            }
        }
        departed
    }

    pub(super) fn history<'a>(
        &'a self,
        terms: &'a Terms,
        runs: &'a [Arc<Run>],
        asking: &'a Run,
    ) -> History<'a> {
        History::new(&self.state, &self.tips, terms, runs, asking)
    }

    /// Records each protected file that `run` has committed unapproved. Its commits are trusted in all else.
    pub(super) fn check_commits(&mut self, terms: &Terms, runs: &[Arc<Run>], run: &Run) {
        let mut checked = Vec::new();
        let history = self.history(terms, runs, run);
        for checkout in terms.checkouts.iter().filter(|it| run.can_write(Path::new(&it.common))) {
            let (content, departed) = (&|path: &Path| self.content(path), &self.departed);
            let commits = NewCommits { checkout, history: &history, content, departed, run };
            let mut tips = tips_of(history.programs(), checkout);
            tips.retain(|tip| self.tips.get(&checkout.common).is_none_or(|known| !known.contains(tip)));
            if commits.check(&tips).is_some() {
                checked.push((checkout.common.clone(), tips));
            }
        }
        // The earlier ones stay, since a call may have dropped the very stash that it applied.
        for (common, tips) in checked {
            self.tips.entry(common).or_default().extend(tips);
        }
    }

    /// First come links and git's settings, which decide what else is protected.
    fn in_order(&self, terms: &Terms) -> (Vec<Watched>, Vec<Watched>) {
        let earlier = self.known.values().map(|known| &known.watched);
        let mut all: BTreeMap<String, Watched> = BTreeMap::new();
        let mut links = BTreeSet::new();
        for watched in earlier.chain(self.doubts.watched()).chain(&terms.watched) {
            for link in &watched.links {
                let own = Watched {
                    path: link.clone(),
                    links: Vec::new(),
                    guarding: Guarding::File,
                    ..watched.clone()
                };
                all.entry(link.clone()).or_insert(own);
                links.insert(link.clone());
            }
            all.insert(watched.path.clone(), watched.clone());
        }
        let is_inside_another = |path: &str| {
            Path::new(path)
                .ancestors()
                .skip(1)
                .any(|it| it.to_str().is_some_and(|it| all.contains_key(it) && !links.contains(it)))
        };
        let outermost = all.values().filter(|watched| !is_inside_another(&watched.path)).cloned();
        outermost.partition(|it| {
            links.contains(&it.path)
                || matches!(it.guarding, Guarding::GitSettings | Guarding::GitPointer | Guarding::GitSteps)
        })
    }

    fn adopt(&mut self, watched: Watched, copy: Option<Preserved>) {
        let path = watched.path.clone();
        let earlier = self.known.insert(path.clone(), Known { watched, copy: copy.clone() });
        let holds_file = |it: &Preserved| it.content(relative(Path::new(&path))).is_some();
        if let Some(former) =
            earlier.and_then(|it| it.copy).filter(|it| holds_file(it) && Some(it) != copy.as_ref())
        {
            let versions = self.former.entry(path).or_default();
            versions.insert(0, former);
            versions.truncate(MOST_FORMER);
        }
    }

    /// Whether a move explains the change to `file`, or what a person did while its mount was off.
    fn is_explained(
        &self,
        watched: &str,
        file: &Path,
        verb: Verb,
        now: &Preserved,
        writers: &[Arc<Run>],
    ) -> bool {
        let content = now.content(relative(file));
        let is_only_lapsed = writers.iter().all(|run| !run.layout.lock().can_write(file));
        self.departed.explains(file, verb, content)
            || (verb == Verb::Deleted && self.deleted.iter().any(|path| file.starts_with(path)))
            || (is_only_lapsed && self.former.get(watched).is_some_and(|it| it.contains(now)))
    }

    /// With `is_newly_named`, a path that was not known is taken to have been an ordinary file until now.
    fn settle_one(
        &mut self,
        watched: Watched,
        is_newly_named: bool,
        (terms, runs, occasion): (&Terms, &[Arc<Run>], Occasion<'_>),
        settled: &mut Settled,
    ) {
        let path = PathBuf::from(&watched.path);
        let writers = self.doubts.writers_of(&watched.path, runs);
        let known = self.known.get(&watched.path);
        let Some(since) = writers.iter().map(|run| run.started).min() else {
            return settled.out_of_reach.push(watched);
        };
        let nothing = absent(&watched.path);
        let copy = known.and_then(|known| known.copy.as_ref());
        let before = copy.unwrap_or(&nothing);
        // What stands is taken from this one reading, so that no later write slips in with it.
        let now = Preserved::glance(Path::new("/"), [relative(&path)]);
        let Ok(now) = now else { return };
        let mut changed = before.differences(&now);
        if changed.is_empty() && known.is_some() {
            return self.doubts.close(&watched.path);
        }
        // Another session may have made it after this one's search, and before its runs started.
        let theirs = if known.is_none() { self.neighbours.writing_since(&path) } else { None };
        let since = theirs.map_or(since, |theirs| theirs.min(since));
        let is_unguarded = |file: &Path| terms.unwatched.iter().any(|it| file.starts_with(it));
        let is_old = |file: &Path| copy.is_none() && !is_touched_since(file, since, terms);
        let is_theirs = |file: &Path| match occasion {
            Occasion::AfterOutside(paths) => paths.iter().any(|it| file.starts_with(it)),
            Occasion::Recovery(until) => last_change(file).is_none_or(|time| time > until),
            _ => false,
        };
        let is_approved = |file: &Path| writers.iter().any(|run| run.is_approved(file));
        let has_approved = changed.iter().any(|(file, _)| is_approved(&Path::new("/").join(file)));
        changed.retain(|(file, verb)| {
            let file = Path::new("/").join(file);
            let is_folder = before.is_folder(relative(&file)) || now.is_folder(relative(&file));
            let is_only_folder = is_folder && *verb != Verb::Changed;
            let is_explained = self.is_explained(&watched.path, &file, *verb, &now, &writers);
            let is_no_runs_work = is_old(&file) || is_theirs(&file);
            !(is_only_folder || is_approved(&file) || is_explained || is_unguarded(&file) || is_no_runs_work)
        });
        if known.is_none() && is_newly_named {
            changed.clear();
        }
        let history = self.history(terms, runs, &writers[0]);
        let check = Check { watched: &watched, before, now: &now, history: &history, writers: &writers };
        let refused = check.refused(&changed);
        let may_wait = is_in_gits_hands(&watched, &writers);
        if refused.is_empty() {
            self.doubts.close(&watched.path);
            // What the file held before the call explains that call's commits, such as a stash. But an approval
            // is forgotten when its own call ends.
            let is_last_chance = match occasion {
                Occasion::EndOf(_) => has_approved,
                Occasion::AfterOutside(_) => true,
                Occasion::Patrol | Occasion::Recovery(_) => false,
            };
            if !may_wait || is_last_chance {
                settled.has_adopted = true;
                self.adopt(watched, Some(now));
            }
            return;
        }
        let files: Vec<PathBuf> = refused.iter().map(|refusal| refusal.path.clone()).collect();
        let is_expected = |file: &PathBuf| self.expected.iter().any(|it| file.starts_with(it));
        let is_culprit = |run: &Run| run.needs.git != GitUse::Writes && names_any(run, &files);
        let is_named = matches!(occasion, Occasion::EndOf(run) if is_culprit(run));
        let is_last_check = matches!(occasion, Occasion::EndOf(_) | Occasion::Recovery(_));
        let may_wait = may_wait || (!is_last_check && history.is_busy_outside(&path));
        if files.iter().all(is_expected) || (may_wait && !is_named && self.doubts.has_time(&watched.path)) {
            return self.doubts.open(watched, writers);
        }
        let told = put_back(&check, &refused, &self.state);
        blame(&writers, self.neighbours.writing_since(&path).is_some(), &files, &told);
        self.doubts.close(&watched.path);
        settled.blamed.extend(writers.iter().cloned());
        settled.has_put_back = true;
        let repeats = self.repeats.entry(path.clone()).or_default();
        *repeats += 1;
        if *repeats >= MOST_REPEATS && writers.iter().all(|run| !run.is_in_call()) {
            let why = format!("{} kept changing while it ran", path.display());
            settled.persistent.extend(writers.iter().map(|run| (Arc::clone(run), why.clone())));
        }
    }
}

/// A host could open a protected file by its name in a folder that can be entered, but not searched.
fn make_listable(folder: &Path) -> Option<()> {
    const MAY_ENTER: u32 = 0o100;
    const MAY_LIST: u32 = 0o400;
    let (parent, name) = parent_and_name(folder).ok()?;
    let mode = parent.stamp(name).ok()??.permissions();
    (mode & (MAY_ENTER | MAY_LIST) == MAY_ENTER).then(|| parent.set_mode(name, mode | MAY_LIST).ok())?
}
