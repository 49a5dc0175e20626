//! Whether a repository still has an object, so that nothing is made to point at one that was pruned.

use std::io;

use super::{GitFolder, LARGEST_FILE};
use crate::folder::{Folder, if_present};

pub(super) struct KnownObjects {
    objects: Folder,
    pack_indexes: Vec<Vec<u8>>,
    /// Whether it borrows objects from elsewhere, or fetches them when they are needed.
    is_partial: bool,
}

impl GitFolder {
    /// Whether it has the object whose name is `hex`.
    pub(in crate::changes) fn has_object(&self, hex: &[u8]) -> bool {
        hex::decode(hex).is_ok_and(|name| KnownObjects::of(self).is_ok_and(|objects| objects.has(&name)))
    }
}

impl KnownObjects {
    pub(super) fn of(git: &GitFolder) -> io::Result<Self> {
        let objects = git.common.child(b"objects")?;
        let mut is_partial = objects.read(b"info/alternates", LARGEST_FILE)?.is_some();
        let mut pack_indexes = Vec::new();
        if let Some(packs) = if_present(objects.child(b"pack"))? {
            for name in packs.names()? {
                is_partial |= name.ends_with(b".promisor");
                if name.ends_with(b".idx") {
                    pack_indexes.extend(packs.read(&name, u64::from(u32::MAX))?);
                }
            }
        }
        Ok(Self { objects, pack_indexes, is_partial })
    }

    pub(super) fn has(&self, name: &[u8]) -> bool {
        let hex = hex::encode(name);
        let Some((folder, rest)) = hex.as_bytes().split_at_checked(2) else { return false };
        self.is_partial
            || self.pack_indexes.iter().any(|index| lists(index, name) == Some(true))
            || matches!(self.objects.child(folder).and_then(|it| it.stamp(rest)), Ok(Some(_)))
    }
}

/// A pack's index starts with 256 counts of the names up to each first byte. The sorted names follow.
fn lists(index: &[u8], name: &[u8]) -> Option<bool> {
    let (counts, names) = index.strip_prefix(b"\xfftOc\0\0\0\x02")?.split_at_checked(256 * 4)?;
    let up_to =
        |first: u8| u32::from_be_bytes(counts.as_chunks().0[usize::from(first)]) as usize * name.len();
    let first = *name.first()?;
    let range = first.checked_sub(1).map_or(0, up_to)..up_to(first);
    Some(names.get(range)?.chunks_exact(name.len()).any(|listed| listed == name))
}
