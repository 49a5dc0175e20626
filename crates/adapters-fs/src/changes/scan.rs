//! Brings a tree up to date with the project, and says what differed.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::time::Instant;

use sayso_domain::changes::{Coverage, Gap, GitPath, LINKED_GIT_FOLDER, PathChange, State, TreePath};

use super::error::StoreError;
use super::listing::{Found, Job, Listed, Names, Scope, holds_loose_objects, list_all};
use super::look::{look, mark, secret_mark, uncovered};
use super::objects::{LARGEST_COPY, Objects};
use super::project::Project;
use super::tree::{Entry, Listing, Tree};
use crate::folder::{Folder, Stamp, if_present};

/// Bounds both the memory of one round of listing, and the time between two looks at the deadline.
const FOLDERS_PER_ROUND: usize = 2048;

/// How one scan is to be made.
pub(super) struct Terms<'a, 'p> {
    pub scope: &'a Scope,
    pub coverage: &'a Coverage<'p>,
    /// Where the state folder is, if it lies in the project.
    pub hidden: Option<TreePath>,
    pub deadline: Option<Instant>,
    /// The most that the project's files may take up.
    pub most_bytes: u64,
    /// Whether the policy is asked again about files that have not changed.
    pub judges_again: bool,
}

#[derive(Default)]
pub(super) struct Scanned {
    pub changes: Vec<PathChange>,
    /// Whether the tree has to be saved.
    pub is_dirty: bool,
    /// Whether git may now track a file in a skipped folder that it did not before.
    pub may_track_more: bool,
    /// Why something was left pending.
    pub shortfall: Option<StoreError>,
}

struct Scanner<'a, 'p> {
    project: &'a Project,
    objects: &'a mut Objects,
    tree: &'a mut Tree,
    terms: &'a Terms<'a, 'p>,
    /// The marks of the refused files, by inode. One that is moved stays refused.
    refused: HashMap<u64, u64>,
    copied_bytes: u64,
    started: i64,
    jobs: Vec<Job>,
    scanned: Scanned,
}

fn copied_size(state: &State) -> u64 {
    state.content().filter(|content| !content.is_shared).map_or(0, |content| content.size)
}

pub(super) fn scan(
    project: &Project,
    objects: &mut Objects,
    tree: &mut Tree,
    terms: &Terms<'_, '_>,
) -> Scanned {
    let entries = tree.listings.values().flat_map(|listing| &listing.entries);
    let refused = entries.filter_map(|entry| match entry.state {
        State::Uncovered { gap: Gap::Refused | Gap::Moved, mark } => Some((entry.stamp.inode, mark)),
        _ => None,
    });
    let mut scanner = Scanner {
        refused: refused.collect(),
        copied_bytes: tree.states().map(copied_size).sum(),
        started: i64::try_from(crate::system::now().as_nanos()).unwrap_or(i64::MAX),
        jobs: vec![Job { path: TreePath::TOP, inode: 0, is_whole: terms.scope.is_whole }],
        scanned: Scanned::default(),
        project,
        objects,
        tree,
        terms,
    };
    let linked = TreePath::TOP.child(LINKED_GIT_FOLDER);
    if project.is_linked_worktree() && (terms.scope.is_whole || terms.scope.named.contains_key(&linked)) {
        scanner.scan_refs(&linked);
        scanner.jobs.push(Job { path: linked, inode: 0, is_whole: true });
    }
    while !scanner.jobs.is_empty() && scanner.has_time() {
        let jobs = scanner.jobs.split_off(scanner.jobs.len().saturating_sub(FOLDERS_PER_ROUND));
        let known = (!terms.judges_again).then_some(&*scanner.tree);
        for (job, listed) in
            jobs.iter().zip(list_all(project, known, terms.scope, terms.hidden.as_ref(), &jobs))
        {
            scanner.take_in(job, listed);
        }
    }
    scanner.scanned
}

impl Scanner<'_, '_> {
    fn has_time(&mut self) -> bool {
        let is_late = self.terms.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late {
            self.scanned.shortfall.get_or_insert(StoreError::OutOfTime);
        }
        !is_late
    }

    fn take_in(&mut self, job: &Job, listed: Listed) {
        let mut listing = self.tree.listings.remove(&job.path).unwrap_or_default();
        let mut relisted = Names::new();
        let opened = match listed {
            Listed::Same => Ok(None),
            Listed::Differs(found) => self.project.reach(&job.path, job.inode).map(|it| Some((it, found))),
            Listed::Failed(error) => Err(error),
        };
        match opened {
            Ok(None) => self.enter(job, &listing, &relisted),
            Ok(Some((folder, found))) => {
                self.reconcile(job, &folder, found, &mut listing, &mut relisted);
                self.enter(job, &listing, &relisted);
            }
            // What it held is not known to be gone, and what it gains meanwhile is not known to be new.
            Err(error) => {
                self.scanned.is_dirty |= std::mem::take(&mut listing.is_whole);
                if error.kind() == io::ErrorKind::PermissionDenied {
                    self.lose_sight_of(&job.path, &mut listing);
                }
            }
        }
        self.tree.listings.insert(job.path.clone(), listing);
    }

    /// Notes that the files in a folder which has been closed may be gone, so that the journal holds their content.
    fn lose_sight_of(&mut self, folder: &TreePath, listing: &mut Listing) {
        for entry in &mut listing.entries {
            let path = folder.child(&entry.name);
            if let Some(mut inner) = self.tree.listings.remove(&path) {
                inner.is_whole = false;
                self.lose_sight_of(&path, &mut inner);
                self.tree.listings.insert(path, inner);
            } else if entry.state.content().is_some() {
                let after = uncovered(Gap::Unreadable, &entry.stamp);
                entry.is_settled = false;
                self.scanned.is_dirty = true;
                self.note(PathChange {
                    path,
                    before: std::mem::replace(&mut entry.state, after.clone()),
                    after,
                });
            }
        }
    }

    /// Queues the folders in `listing`. The stamps of the `relisted` ones are new.
    fn enter(&mut self, job: &Job, listing: &Listing, relisted: &Names) {
        let has_loose_objects = holds_loose_objects(&job.path);
        for entry in listing.entries.iter().filter(|entry| entry.state.is_folder()) {
            let path = job.path.child(&entry.name);
            let is_whole = job.is_whole && entry.state.gap().is_none();
            let is_known = || {
                let is_settled = |it: &Listing| it.is_whole && it.entries.iter().all(|it| it.is_settled);
                !relisted.contains(&entry.name) && self.tree.listings.get(&path).is_some_and(is_settled)
            };
            if *entry.name == *b"refs" && GitPath::of(&path).is_some_and(|git| git.inner == b"refs") {
                self.scan_refs(&job.path);
            } else if self.terms.scope.named.contains_key(&path)
                || (is_whole && !(has_loose_objects && is_known()))
            {
                self.jobs.push(Job { path, inode: entry.stamp.inode, is_whole });
            }
        }
    }

    fn reconcile(
        &mut self,
        job: &Job,
        folder: &Folder,
        found: Found,
        listing: &mut Listing,
        relisted: &mut Names,
    ) {
        let coverage = self.terms.coverage;
        let refuses = LazyCell::new(|| coverage.refusing_in(&job.path));
        let mut old: BTreeMap<Box<[u8]>, Entry> =
            listing.entries.drain(..).map(|it| (it.name.clone(), it)).collect();
        let was_whole = listing.is_whole;
        let mut found: BTreeMap<Box<[u8]>, Option<Stamp>> =
            found.into_iter().map(|(a, b)| (a, Some(b))).collect();
        let looked_for: Vec<Box<[u8]>> = match job.is_whole {
            true => old.keys().cloned().collect(),
            false => self.terms.scope.named.get(&job.path).into_iter().flatten().cloned().collect(),
        };
        looked_for.into_iter().filter(|name| **name != *LINKED_GIT_FOLDER).for_each(|name| {
            found.entry(name).or_default();
        });
        listing.is_whole |= job.is_whole;
        self.scanned.is_dirty |= listing.is_whole != was_whole;

        for (name, stamp) in found {
            let earlier = old.remove(&name);
            let is_as_it_was = |earlier: &&Entry| {
                let is_judged_alike = || match earlier.state.gap() {
                    _ if !earlier.stamp.kind().is_file() => !earlier.stamp.kind().is_dir(),
                    Some(Gap::Moved) => true,
                    gap => (gap == Some(Gap::Refused)) == refuses(&name),
                };
                earlier.is_settled
                    && Some(earlier.stamp) == stamp
                    && (!self.terms.judges_again || is_judged_alike())
            };
            if earlier.as_ref().filter(is_as_it_was).is_some() {
                listing.entries.extend(earlier);
                continue;
            }
            let path = job.path.child(&name);
            let mut entry =
                Entry { name, stamp: stamp.unwrap_or_default(), is_settled: true, state: State::Absent };
            if stamp.is_some() {
                self.fill(&mut entry, (folder, &path), earlier.as_ref(), &|name| refuses(name));
            }
            self.scanned.is_dirty = true;
            self.compare(path, earlier, was_whole, &entry);
            if entry.state.is_folder() {
                relisted.insert(entry.name.clone());
            }
            if entry.state != State::Absent || !listing.is_whole {
                listing.entries.push(entry);
            }
        }
        listing.entries.extend(old.into_values());
        listing.entries.sort_by(|a, b| a.name.cmp(&b.name));
        listing.entries.shrink_to_fit();
    }

    /// Finds the state of `entry`, which exists.
    fn fill(
        &mut self,
        entry: &mut Entry,
        (folder, path): (&Folder, &TreePath),
        earlier: Option<&Entry>,
        refuses: &dyn Fn(&[u8]) -> bool,
    ) {
        let stamp = entry.stamp;
        let was = |gap| earlier.is_some_and(|earlier| earlier.state.gap() == Some(gap));
        let secret_mark = || secret_mark(folder, path.name(), &stamp);
        let is_moved = || self.refused.get(&stamp.inode).is_some_and(|old| old >> 32 == secret_mark() >> 32);
        let refusal = || match () {
            () if (was(Gap::Refused) && !self.terms.judges_again) || refuses(path.name()) => {
                Some(Gap::Refused)
            }
            () if was(Gap::Moved) || (!was(Gap::Refused) && is_moved()) => Some(Gap::Moved),
            () => None,
        };
        let is_file = stamp.kind().is_file();
        entry.state = if stamp.kind().is_dir() && self.is_generated(folder, path, earlier) {
            uncovered(Gap::Generated, &stamp)
        } else if is_file && let Some(gap) = refusal() {
            State::Uncovered { gap, mark: secret_mark() }
        } else if is_file && !self.can_keep(&stamp, earlier) {
            uncovered(Gap::Pending, &stamp)
        } else {
            look(self.project, self.objects, (folder, path), &mut entry.stamp, earlier).unwrap_or_else(
                |error| {
                    self.scanned.shortfall.get_or_insert(error.into());
                    uncovered(Gap::Pending, &stamp)
                },
            )
        };
        // A second write within one tick of the file system's clock would leave the stamp as it is.
        let tick: i64 = if stamp.changed % 1_000_000_000 == 0 { 2_000_000_000 } else { 20_000_000 };
        let is_fresh = entry.stamp.changed.saturating_add(tick) > self.started;
        entry.is_settled = !is_fresh && !matches!(entry.state.gap(), Some(Gap::Pending | Gap::Unreadable));
    }

    fn is_generated(&self, folder: &Folder, path: &TreePath, earlier: Option<&Entry>) -> bool {
        // A marker that is dropped into a folder of work must not end its cover.
        let was_covered = earlier.is_some_and(|earlier| matches!(earlier.state, State::Folder { .. }));
        let inner = LazyCell::new(|| if_present(folder.child(path.name())).ok().flatten());
        let holds = |name: &str| {
            !was_covered && inner.as_ref().is_some_and(|it| matches!(it.stamp(name.as_bytes()), Ok(Some(_))))
        };
        GitPath::of(path).is_none() && self.terms.coverage.is_generated(path, holds)
    }

    fn can_keep(&mut self, stamp: &Stamp, earlier: Option<&Entry>) -> bool {
        let others = self.copied_bytes.saturating_sub(earlier.map_or(0, |it| copied_size(&it.state)));
        if stamp.size <= LARGEST_COPY && others + stamp.size > self.terms.most_bytes {
            self.scanned.shortfall.get_or_insert(StoreError::TooLarge(self.terms.most_bytes));
            return false;
        }
        self.has_time()
    }

    /// Notes how `entry` differs from the `earlier` one, and sees to the listings below it.
    fn compare(&mut self, path: TreePath, earlier: Option<Entry>, was_whole: bool, entry: &Entry) {
        self.copied_bytes += copied_size(&entry.state);
        self.scanned.may_track_more |= entry.state.gap() == Some(Gap::Generated) || *entry.name == *b"index";
        // The same file may be covered now, or no longer. Nothing has happened to it.
        let is_only_judged_anew = earlier.as_ref().is_some_and(|earlier| {
            mark(&earlier.stamp) == mark(&entry.stamp) && earlier.state.gap() != entry.state.gap()
        });
        let Some(before) = earlier.map(|it| it.state).or(was_whole.then_some(State::Absent)) else { return };
        match (before.is_folder(), entry.state.is_folder()) {
            (false, true) => {
                drop(self.tree.listings.insert(path.clone(), Listing { is_whole: true, entries: Vec::new() }))
            }
            (true, false) => self.remove_below(&path, true),
            (true, true) if before.gap() != entry.state.gap() => self.remove_below(&path, false),
            _ => {}
        }
        self.copied_bytes = self.copied_bytes.saturating_sub(copied_size(&before));
        if !is_only_judged_anew {
            self.note(PathChange { path, before, after: entry.state.clone() });
        }
    }

    fn remove_below(&mut self, folder: &TreePath, is_deletion: bool) {
        let mut pending = vec![folder.clone()];
        while let Some(folder) = pending.pop() {
            for entry in self.tree.listings.remove(&folder).unwrap_or_default().entries {
                let path = folder.child(&entry.name);
                self.copied_bytes = self.copied_bytes.saturating_sub(copied_size(&entry.state));
                if entry.state.is_folder() {
                    pending.push(path.clone());
                }
                if is_deletion {
                    self.note(PathChange { path, before: entry.state, after: State::Absent });
                }
            }
        }
    }

    fn note(&mut self, mut change: PathChange) {
        if !change.is_worth_recording() {
            return;
        }
        // A write to a large file has changed the store's link too.
        if change.before.content().is_some_and(|it| it.is_shared && !self.objects.has_shared(it)) {
            change.before = State::Uncovered { gap: Gap::Large, mark: 0 };
        }
        self.scanned.changes.push(change);
    }

    fn scan_refs(&mut self, git_path: &TreePath) {
        let Ok(git) = self.project.git_folder(git_path) else { return };
        let Ok(refs) = git.refs() else { return };
        let path = git_path.child(b"refs");
        let entry = |(name, value): (Box<[u8]>, Box<[u8]>)| Entry {
            name,
            stamp: Stamp::default(),
            is_settled: true,
            state: State::Reference(value),
        };
        let new = Listing { is_whole: true, entries: refs.into_iter().map(entry).collect() };
        let old = self.tree.listings.remove(&path).unwrap_or_default();
        self.scanned.is_dirty |= !old.is_whole;
        let others = LazyCell::new(|| git.branches_of_other_worktrees());
        let added = new.entries.iter().filter(|entry| old.get(&entry.name).is_none());
        for name in old.entries.iter().chain(added).map(|entry| &entry.name).filter(|_| old.is_whole) {
            let [before, after] =
                [&old, &new].map(|it| it.get(name).map_or(State::Absent, |it| it.state.clone()));
            if before != after {
                self.scanned.is_dirty = true;
                // Whoever works in that worktree has moved it.
                if !others.contains(name) {
                    self.note(PathChange { path: path.child(name), before, after });
                }
            }
        }
        self.tree.listings.insert(path, new);
    }
}
