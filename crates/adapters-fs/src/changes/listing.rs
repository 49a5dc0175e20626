//! Lists folders, and tells which of them are as the tree has them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;

use sayso_domain::changes::{GitPath, GitRole, LINKED_GIT_FOLDER, TreePath};

use super::project::Project;
use super::staging::STAGING_NAME;
use super::stand_in::is_stand_in;
use super::tree::{Entry, Listing, Tree};
use crate::folder::Stamp;
use crate::parallel::for_each_folder;

pub(super) type Names = BTreeSet<Box<[u8]>>;
pub(super) type Found = Vec<(Box<[u8]>, Stamp)>;

/// What a scan looks at.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// Everything but the generated folders.
    pub is_whole: bool,
    /// In each folder, the names that are looked at wherever they lie.
    pub named: HashMap<TreePath, Names>,
}

impl Scope {
    pub(super) fn whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    pub(super) fn add(&mut self, path: &TreePath) {
        let refs = GitPath::of(path).filter(GitPath::is_ref).map(|git| git.folder.child(b"refs"));
        let path = refs.unwrap_or_else(|| path.clone());
        for path in std::iter::once(path.clone()).chain(path.ancestors()).filter(|path| !path.is_top()) {
            if !self.named.entry(path.parent()).or_default().insert(path.name().into()) {
                break;
            }
        }
    }
}

/// A folder that is still to be listed.
pub(super) struct Job {
    pub path: TreePath,
    pub inode: u64,
    pub is_whole: bool,
}

pub(super) enum Listed {
    Same,
    Differs(Found),
    Failed(io::Error),
}

/// Lists the folders of `jobs`, on several threads. Without a `tree` to compare with, every one differs.
pub(super) fn list_all(
    project: &Project,
    tree: Option<&Tree>,
    scope: &Scope,
    hidden: Option<&TreePath>,
    jobs: &[Job],
) -> Vec<Listed> {
    let list_one = |job: &Job| {
        let known =
            tree.and_then(|tree| tree.listings.get(&job.path)).filter(|it| job.is_whole && it.is_whole);
        if known.is_some_and(|known| is_plainly_same(project, job, known)) {
            return Listed::Same;
        }
        match list(project, scope, hidden, job) {
            Ok(found) if known.is_some_and(|known| is_same(known, &found)) => Listed::Same,
            Ok(found) => Listed::Differs(found),
            Err(error) => Listed::Failed(error),
        }
    };
    for_each_folder(jobs, list_one)
}

fn list(project: &Project, scope: &Scope, hidden: Option<&TreePath>, job: &Job) -> io::Result<Found> {
    let folder = project.reach(&job.path, job.inode)?;
    let mut names = folder.names()?;
    if !job.is_whole {
        // Where case does not count, a tool may spell a name otherwise than the folder does.
        let named = scope.named.get(&job.path).into_iter().flatten();
        let wanted: HashSet<Vec<u8>> = named.map(|name| name.to_ascii_lowercase()).collect();
        names.retain(|name| wanted.contains(&name.to_ascii_lowercase()));
    }
    if job.path.is_top() {
        names.retain(|name| **name != *STAGING_NAME.as_bytes());
    }
    if let Some(hidden) = hidden.filter(|hidden| hidden.parent() == job.path) {
        names.retain(|name| **name != *hidden.name());
    }
    if GitPath::of(&job.path.child(b"HEAD")).is_some() {
        // The rest of a linked worktree's git folder belongs to the main checkout.
        let is_linked = job.path.as_bytes().starts_with(LINKED_GIT_FOLDER);
        let is_kept = |role| if is_linked { role == GitRole::Checkout } else { role != GitRole::Passing };
        names.retain(|name| GitPath::of(&job.path.child(name)).is_some_and(|git| is_kept(git.role)));
    }
    names.retain(|name| !name.starts_with(b".") || !is_stand_in(&folder, name).unwrap_or(false));
    let keeps_times = holds_loose_objects(&job.path);
    let mut found = Vec::with_capacity(names.len());
    for name in names {
        found.extend(folder.stamp(&name)?.map(|stamp| (name, as_recorded(stamp, keeps_times))));
    }
    Ok(found)
}

/// Git never changes a loose object, so a folder of them is as it was while its own times are.
pub(super) fn holds_loose_objects(path: &TreePath) -> bool {
    path.name() == b"objects" && GitPath::of(path).is_some_and(|git| git.inner == b"objects")
}

/// A folder's times change with what it holds, which has a listing of its own.
fn as_recorded(stamp: Stamp, keeps_times: bool) -> Stamp {
    match stamp.kind().is_dir() && !keeps_times {
        true => Stamp { mode: stamp.mode, inode: stamp.inode, ..Stamp::default() },
        false => stamp,
    }
}

fn is_same(known: &Listing, found: &Found) -> bool {
    let is_as_found = |(entry, (name, stamp)): (&Entry, &(Box<[u8]>, Stamp))| {
        entry.is_settled && entry.stamp == *stamp && entry.name == *name
    };
    known.entries.len() == found.len() && known.entries.iter().zip(found).all(is_as_found)
}

/// The quick test that nearly every folder passes. One that holds a name which no scan records fails it.
///
/// It may follow a link on the way, since it only compares.
fn is_plainly_same(project: &Project, job: &Job, known: &Listing) -> bool {
    let mut count = 0;
    let is_known = |name: &[u8], stamp: Stamp| {
        count += 1;
        known.get(name).is_some_and(|entry| entry.is_settled && entry.stamp == as_recorded(stamp, false))
    };
    let are_all_known = project.top.child(job.path.as_bytes()).and_then(|folder| folder.all(is_known));
    are_all_known.unwrap_or(false) && count == known.entries.len()
}
