//! Puts refs and stashes back, under the same locks that git takes.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, ErrorKind};

use sayso_domain::changes::{Obstacle, State, Step};

use super::objects::KnownObjects;
use super::refs::{Refs, STASH_LOG, Stash, first_word, lines};
use super::{GitFolder, LARGEST_FILE, index};
use crate::changes::staging::Staging;
use crate::folder::{Folder, if_present, split_last};

/// The text of our locks. Only one undo runs at a time, so one that is found was left by a killed undo.
const OUR_LOCK: &[u8] = b"sayso undo\n";

/// A lock of git's, which is released when it is dropped.
pub(in crate::changes) struct Lock {
    folder: Folder,
    name: Vec<u8>,
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Git names a lock that stays, and the next undo removes it.
        self.folder.remove(&self.name, false).ok();
    }
}

pub(in crate::changes) struct GitRestorer<'a> {
    git: GitFolder,
    staging: &'a Staging,
    objects: KnownObjects,
    packed: Refs,
    others: BTreeSet<Box<[u8]>>,
}

fn failed(error: io::Error) -> Obstacle {
    Obstacle::Failed(error.to_string())
}

fn pruned() -> Obstacle {
    Obstacle::Failed("git no longer has what it pointed to".to_owned())
}

impl<'a> GitRestorer<'a> {
    pub(in crate::changes) fn new(git: GitFolder, staging: &'a Staging) -> io::Result<Self> {
        let (objects, packed) = (KnownObjects::of(&git)?, git.packed_refs()?);
        Ok(Self { others: git.branches_of_other_worktrees(), git, staging, objects, packed })
    }

    fn lock(&self, start: &Folder, path: &[u8]) -> io::Result<Lock> {
        let (folder, name) = split_last(path);
        let (folder, name) = (start.descend_making(folder)?, [name, b".lock"].concat());
        if folder.read(&name, OUR_LOCK.len() as u64).ok().flatten().as_deref() != Some(OUR_LOCK) {
            let staged = self.staging.add_file(OUR_LOCK)?;
            self.staging.folder.rename_to_free(&staged, &folder, &name).map_err(|error| {
                match error.kind() {
                    ErrorKind::AlreadyExists => io::Error::other("git holds a lock on it"),
                    _ => error,
                }
            })?;
        }
        Ok(Lock { folder, name })
    }

    /// Keeps git from committing, staging and switching.
    pub(in crate::changes) fn lock_checkout(&self) -> Result<Lock, Obstacle> {
        self.lock(&self.git.own, b"index").map_err(failed)
    }

    fn replace(&self, path: &[u8], bytes: &[u8]) -> io::Result<()> {
        let (folder, name) = split_last(path);
        let folder = self.git.common.descend_making(folder)?;
        self.staging.folder.rename(&self.staging.add_file(bytes)?, &folder, name)
    }

    /// Fails if `state` points to a commit that is gone.
    pub(in crate::changes) fn check_target(&self, state: &State) -> Result<(), Obstacle> {
        match state {
            State::Reference(text) if !text.starts_with(b"ref: ") => self.check_object(text),
            _ => Ok(()),
        }
    }

    fn check_object(&self, hex: &[u8]) -> Result<(), Obstacle> {
        if hex::decode(hex).is_ok_and(|name| self.objects.has(&name)) { Ok(()) } else { Err(pruned()) }
    }

    /// Fails if `wanted`, an index, stages content that is gone.
    pub(in crate::changes) fn check_index(&self, wanted: &[u8]) -> Result<(), Obstacle> {
        let hash = self.git.hash();
        let present = self.git.own.read(b"index", LARGEST_FILE).map_err(failed)?.unwrap_or_default();
        let present: HashSet<&[u8]> = index::staged(&present, hash).collect();
        let has_all =
            index::staged(wanted, hash).all(|name| present.contains(name) || self.objects.has(name));
        if has_all { Ok(()) } else { Err(pruned()) }
    }

    /// Locks the ref at `inner`, and fails unless `step` can be taken.
    pub(in crate::changes) fn lock_ref(&self, inner: &[u8], step: &Step) -> Result<Lock, Obstacle> {
        let name = &inner[b"refs/".len()..];
        if step.from != State::Absent && self.others.contains(name) {
            return Err(Obstacle::Failed("another worktree has it checked out".to_owned()));
        }
        let holds =
            |above: &[u8], below: &[u8]| below.strip_prefix(above).is_some_and(|it| it.starts_with(b"/"));
        if step.from == State::Absent && self.packed.keys().any(|it| holds(it, name) || holds(name, it)) {
            return Err(Obstacle::Failed("another ref is in the way of its name".to_owned()));
        }
        self.check_target(&step.to)?;
        let lock = self.lock(&self.git.common, inner).map_err(failed)?;
        // Git leaves the empty folder of a deleted `name/other` behind.
        lock.folder.remove(split_last(inner).1, true).ok();
        let loose = self.git.common.read(inner, LARGEST_FILE).map_err(failed)?;
        let now = loose.map(|text| text.trim_ascii().into()).or_else(|| self.packed.get(name).cloned());
        if now.map_or(State::Absent, State::Reference) == step.from {
            Ok(lock)
        } else {
            Err(Obstacle::ChangedSince)
        }
    }

    /// Sets or deletes a ref that is locked.
    pub(in crate::changes) fn set_ref(&self, inner: &[u8], to: &State, lock: &Lock) -> Result<(), Obstacle> {
        match to {
            State::Reference(value) => self.replace(inner, &[value, &b"\n"[..]].concat()),
            _ => self
                .unpack(inner)
                .and_then(|()| if_present(lock.folder.remove(split_last(inner).1, false)).map(drop)),
        }
        .map_err(failed)
    }

    /// Removes a ref from the packed ones, with the line after it that says what a tag points to.
    fn unpack(&self, inner: &[u8]) -> io::Result<()> {
        if !self.packed.contains_key(&inner[b"refs/".len()..]) {
            return Ok(());
        }
        let _lock = self.lock(&self.git.common, b"packed-refs")?;
        let text = self.git.common.read(b"packed-refs", LARGEST_FILE)?.unwrap_or_default();
        let mut kept = Vec::with_capacity(text.len());
        let mut is_dropped = false;
        for line in lines(&text) {
            is_dropped = first_word(line).map_or(is_dropped, |(_, name)| name == inner);
            if !is_dropped {
                kept.extend([line, b"\n"].concat());
            }
        }
        self.replace(b"packed-refs", &kept)
    }

    /// Adds a stash to the list at its old place, or takes one off.
    pub(in crate::changes) fn set_stash(&self, step: &Step) -> Result<(), Obstacle> {
        const STASH: &[u8] = b"refs/stash";
        let commit = step.path.name();
        let lock = self.lock(&self.git.common, STASH).map_err(failed)?;
        let mut stashes = self.git.stashes().map_err(failed)?;
        stashes.retain(|stash| stash.commit != commit);
        if let Some((place, rest)) = stash_place(&step.to) {
            self.check_object(commit)?;
            stashes.insert(place.min(stashes.len()), Stash { commit: commit.to_vec(), rest: rest.to_vec() });
        }
        let mut log = Vec::new();
        let mut latest = vec![b'0'; commit.len()];
        for Stash { commit, rest } in stashes {
            log.extend([&latest[..], b" ", &commit, b" ", &rest, b"\n"].concat());
            latest = commit;
        }
        // A scan goes by the log, so that is written last.
        if log.is_empty() {
            self.set_ref(STASH, &State::Absent, &lock)?;
            let (folder, name) = split_last(STASH_LOG);
            return if_present(self.git.common.descend(folder).and_then(|it| it.remove(name, false)))
                .map(drop)
                .map_err(failed);
        }
        self.set_ref(STASH, &State::Reference(latest.into()), &lock)?;
        self.replace(STASH_LOG, &log).map_err(failed)
    }

    /// The order in which stashes have to be put back for each to get its old place.
    pub(in crate::changes) fn stash_order(step: &Step) -> Option<usize> {
        stash_place(&step.to).map(|(place, _)| place)
    }
}

fn stash_place(state: &State) -> Option<(usize, &[u8])> {
    let State::Reference(text) = state else { return None };
    let (place, rest) = first_word(text)?;
    Some((std::str::from_utf8(place).ok()?.parse().ok()?, rest))
}
