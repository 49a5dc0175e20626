//! Branches, tags and stashes, wherever git keeps each. Their names here leave out `refs/`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use sayso_domain::changes::TreePath;

use super::{GitFolder, LARGEST_FILE};
use crate::folder::if_present;

pub(super) type Refs = BTreeMap<Box<[u8]>, Box<[u8]>>;

pub(super) const STASH_LOG: &[u8] = b"logs/refs/stash";

/// One line of the list of stashes.
pub(super) struct Stash {
    pub commit: Vec<u8>,
    /// Who made it and when, and its message.
    pub rest: Vec<u8>,
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').filter(|line| !line.is_empty())
}

pub(super) fn first_word(line: &[u8]) -> Option<(&[u8], &[u8])> {
    line.iter().position(|byte| *byte == b' ').map(|space| (&line[..space], &line[space + 1..]))
}

impl GitFolder {
    /// What each ref points to. A stash is `stash/COMMIT`, with its place in the list and the rest of its line.
    pub(in crate::changes) fn refs(&self) -> io::Result<Refs> {
        // Git packs a ref before it removes the loose one, so in this order none is missed.
        let mut loose = Refs::new();
        let refs = self.common.child(b"refs")?;
        let mut pending = vec![TreePath::TOP];
        while let Some(path) = pending.pop() {
            let Some(folder) = if_present(refs.descend(path.as_bytes()))? else { continue };
            for name in folder.names()?.iter().filter(|name| !name.ends_with(b".lock")) {
                match folder.stamp(name)? {
                    Some(stamp) if stamp.kind().is_dir() => pending.push(path.child(name)),
                    Some(stamp) if stamp.kind().is_file() => {
                        let value = folder.read(name, LARGEST_FILE)?;
                        loose.extend(
                            value.map(|it| (path.child(name).as_bytes().into(), it.trim_ascii().into())),
                        );
                    }
                    _ => {}
                }
            }
        }
        let mut all = self.packed_refs()?;
        all.append(&mut loose);
        all.remove(&b"stash"[..]);
        for (place, Stash { commit, rest }) in self.stashes()?.into_iter().enumerate() {
            let value = [format!("{place} ").as_bytes(), &rest].concat();
            all.insert([b"stash/", &commit[..]].concat().into(), value.into());
        }
        Ok(all)
    }

    pub(super) fn packed_refs(&self) -> io::Result<Refs> {
        let text = self.common.read(b"packed-refs", LARGEST_FILE)?.unwrap_or_default();
        let entry = |line| {
            let (value, name) = first_word(line)?;
            let name = TreePath::new(name.strip_prefix(b"refs/")?).filter(|name| !name.is_top())?;
            Some((name.as_bytes().into(), value.into()))
        };
        Ok(lines(&text).filter_map(entry).collect())
    }

    /// Oldest first.
    pub(super) fn stashes(&self) -> io::Result<Vec<Stash>> {
        let text = self.common.read(STASH_LOG, LARGEST_FILE)?.unwrap_or_default();
        let stash = |line| {
            let (commit, rest) = first_word(first_word(line)?.1)?;
            let is_sound = !commit.is_empty() && commit.iter().all(u8::is_ascii_hexdigit);
            is_sound.then(|| Stash { commit: commit.to_vec(), rest: rest.to_vec() })
        };
        Ok(lines(&text).filter_map(stash).collect())
    }

    pub(in crate::changes) fn branches_of_other_worktrees(&self) -> BTreeSet<Box<[u8]>> {
        let worktrees = self.common.child(b"worktrees").and_then(|it| it.names()).unwrap_or_default();
        let others = worktrees.into_iter().filter(|name| Some(name) != self.worktree.as_ref());
        let heads = others.map(|name| [b"worktrees/", &name[..], b"/HEAD"].concat());
        let branch = |head: Vec<u8>| {
            let text = self.common.read(&head, LARGEST_FILE).ok()??;
            Some(text.trim_ascii().strip_prefix(b"ref: refs/")?.into())
        };
        heads.chain(self.worktree.as_ref().map(|_| b"HEAD".to_vec())).filter_map(branch).collect()
    }
}
