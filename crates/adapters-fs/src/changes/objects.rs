//! The content of files, by digest.
//!
//! Copies are appended to numbered packs. Each pack has an index of fixed records, written after the content that
//! they name. A large file is not copied: `shared/` holds a reflink of it, or else a hard link.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use rustc_hash::FxHashMap;
use sayso_domain::changes::{Content, Digest};

use crate::files::{create_private_folder, open_private_for_append};
use crate::folder::{Folder, Stamp, if_present};

/// A file above this size is shared, not copied.
pub(super) const LARGEST_COPY: u64 = 32 << 20;

/// Pruning rewrites one pack at a time, so it needs little room.
const PACK_BYTES: u64 = 32 << 20;

/// A digest, an offset and a length.
const RECORD: usize = 48;

/// Snapshots leave this much of a disk free, or a twentieth of a small one.
const RESERVE: u64 = 512 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Location {
    pack: u32,
    offset: u64,
    length: u64,
}

struct OpenPack {
    number: u32,
    file: fs_err::File,
    length: u64,
    /// The records that its index does not have yet.
    records: Vec<u8>,
    /// How much more may be written to the disk.
    room: u64,
}

pub(super) struct Objects {
    packs: PathBuf,
    shared: PathBuf,
    /// A scan that finds nothing new never reads the indexes.
    locations: Option<FxHashMap<Digest, Location>>,
    open: Option<OpenPack>,
}

/// What stands for a file that is not read: its inode, its size, and the time of its last write.
pub(super) fn identity(stamp: &Stamp) -> Digest {
    let parts = [stamp.inode, stamp.size, stamp.modified.cast_unsigned()].map(u64::to_le_bytes);
    blake3::derive_key("sayso file identity", parts.as_flattened())
}

fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "its copy in the store is missing or damaged")
}

impl Objects {
    pub(super) fn new(store: &Path) -> Self {
        Self { packs: store.join("packs"), shared: store.join("shared"), locations: None, open: None }
    }

    fn file(&self, pack: u32, extension: &str) -> PathBuf {
        self.packs.join(format!("{pack}.{extension}"))
    }

    /// Each pack's number and size, oldest first.
    fn list(&self) -> io::Result<Vec<(u32, u64)>> {
        let mut packs = Vec::new();
        for entry in if_present(fs_err::read_dir(&self.packs))?.into_iter().flatten() {
            let entry = entry?;
            let number = entry.file_name().to_str().and_then(|name| name.strip_suffix(".pack")?.parse().ok());
            packs.extend(number.zip(if_present(entry.metadata())?.map(|metadata| metadata.len())));
        }
        packs.sort_unstable();
        Ok(packs)
    }

    pub(super) fn pack_bytes(&self) -> io::Result<u64> {
        Ok(self.list()?.iter().map(|(_, size)| size).sum())
    }

    /// The size of the large files that only the store still has.
    pub(super) fn shared_bytes(&self) -> u64 {
        let entries = std::fs::read_dir(&self.shared).into_iter().flatten().flatten();
        let links = entries.filter(|entry| entry.path().extension().is_none()).flat_map(|it| it.metadata());
        links.filter(|metadata| metadata.nlink() == 1).map(|metadata| metadata.len()).sum()
    }

    /// A pack's index, and whether it ends exactly where the pack does.
    fn index(&self, pack: u32, size: u64) -> io::Result<(Vec<(Digest, Location)>, bool)> {
        let bytes = if_present(fs_err::read(self.file(pack, "index")))?.unwrap_or_default();
        let (records, torn) = bytes.as_chunks::<RECORD>();
        let parse = |record: &[u8; RECORD]| {
            let number = |at: usize| record[at..].first_chunk().copied().map(u64::from_le_bytes);
            let (offset, length) = (number(32)?, number(40)?);
            let is_sound = length <= LARGEST_COPY && offset.checked_add(length)? <= size;
            is_sound.then_some((*record.first_chunk()?, Location { pack, offset, length }))
        };
        let index: Vec<_> = records.iter().filter_map(parse).collect();
        let end = index.last().map_or(0, |(_, last)| last.offset + last.length);
        let is_intact = torn.is_empty() && index.len() == records.len() && end == size;
        Ok((index, is_intact))
    }

    fn locations(&mut self) -> io::Result<&mut FxHashMap<Digest, Location>> {
        if self.locations.is_none() {
            let packs = self.list()?;
            let sizes =
                packs.iter().flat_map(|(pack, _)| self.file(*pack, "index").metadata()).map(|it| it.len());
            let mut locations = FxHashMap::default();
            locations.try_reserve(sizes.sum::<u64>() as usize / RECORD).map_err(io::Error::other)?;
            for (pack, size) in packs {
                locations.extend(self.index(pack, size)?.0);
            }
            self.locations = Some(locations);
        }
        Ok(self.locations.get_or_insert_default())
    }

    /// Keeps `bytes`, unless it has them. They last once [`flush`](Self::flush) has been called.
    pub(super) fn put(&mut self, bytes: &[u8]) -> io::Result<Content> {
        let digest = *blake3::hash(bytes).as_bytes();
        if !bytes.is_empty() && !self.locations()?.contains_key(&digest) {
            self.append(digest, bytes, RESERVE)?;
        }
        Ok(Content { digest, size: bytes.len() as u64, is_shared: false })
    }

    fn append(&mut self, digest: Digest, bytes: &[u8], reserve: u64) -> io::Result<()> {
        if self.open.as_ref().is_some_and(|open| open.length >= PACK_BYTES) {
            self.flush()?;
        }
        let open = match self.open.take() {
            Some(open) => open,
            None => self.open_pack(false, reserve)?,
        };
        let open = self.open.insert(open);
        let length = bytes.len() as u64;
        open.room = open.room.checked_sub(length).ok_or_else(|| {
            io::Error::new(ErrorKind::StorageFull, "the disk that holds the snapshots is nearly full")
        })?;
        if let Err(error) = open.file.write_all(bytes) {
            open.file.set_len(open.length)?;
            return Err(error);
        }
        let location = Location { pack: open.number, offset: open.length, length };
        open.records.extend([&digest[..], &open.length.to_le_bytes(), &length.to_le_bytes()].concat());
        open.length += length;
        self.locations()?.insert(digest, location);
        Ok(())
    }

    /// The last pack if it has room and its writer finished, or else a new one.
    fn open_pack(&self, must_be_new: bool, reserve: u64) -> io::Result<OpenPack> {
        let (number, length) = match self.list()?.pop() {
            Some((last, size)) if !must_be_new && size < PACK_BYTES && self.index(last, size)?.1 => {
                (last, size)
            }
            last => (last.map_or(1, |(last, _)| last.wrapping_add(1)), 0),
        };
        if length == 0 {
            if_present(fs_err::remove_file(self.file(number, "index")))?;
        }
        let file = open_private_for_append(&self.file(number, "pack"))?;
        let disk = rustix::fs::fstatvfs(file.file())?;
        let [free, total] = [disk.f_bavail, disk.f_blocks].map(|blocks| blocks.saturating_mul(disk.f_frsize));
        // Some file systems give no figures.
        let room = if total == 0 { u64::MAX } else { free.saturating_sub(reserve.min(total / 20)) };
        Ok(OpenPack { number, file, length, records: Vec::new(), room })
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        open_private_for_append(&self.file(open.number, "index"))?.write_all(&open.records)
    }

    /// As [`flush`](Self::flush), and makes the packs from `first` on outlast a power cut.
    fn sync_from(&mut self, first: u32) -> io::Result<()> {
        self.flush()?;
        for (pack, _) in self.list()?.into_iter().filter(|(pack, _)| *pack >= first) {
            for extension in ["pack", "index"] {
                if_present(File::open(self.file(pack, extension)))?
                    .map_or(Ok(()), |file| file.sync_data())?;
            }
        }
        Ok(())
    }

    /// Makes `contents` outlast a power cut.
    pub(super) fn sync<'c>(&mut self, contents: impl Iterator<Item = &'c Content>) -> io::Result<()> {
        let locations = self.locations()?;
        let first = contents.filter_map(|content| locations.get(&content.digest)).map(|at| at.pack).min();
        self.sync_from(first.unwrap_or(u32::MAX))
    }

    /// The bytes of a copy, checked against its digest. After a failure, [`put`](Self::put) keeps them anew.
    pub(super) fn read(&mut self, digest: &Digest) -> io::Result<Vec<u8>> {
        // An empty file takes no place in a pack.
        if blake3::hash(b"") == *digest {
            return Ok(Vec::new());
        }
        let location = self.locations()?.remove(digest).ok_or_else(damaged)?;
        let mut bytes = vec![0; location.length as usize];
        File::open(self.file(location.pack, "pack"))?.read_exact_at(&mut bytes, location.offset)?;
        if blake3::hash(&bytes) != *digest {
            return Err(damaged());
        }
        self.locations()?.insert(*digest, location);
        Ok(bytes)
    }

    /// Shares the large `file`, which is `name` in `folder`. If that fails, it copies one that it `may_copy`.
    pub(super) fn share(
        &self,
        folder: &Folder,
        name: &[u8],
        file: &File,
        may_copy: bool,
    ) -> io::Result<Content> {
        let stamp = Stamp::of(file)?;
        let content = Content { digest: identity(&stamp), size: stamp.size, is_shared: true };
        if self.find_shared(&content).is_err() {
            create_private_folder(&self.shared)?;
            let shared = Folder::open(&self.shared)?;
            let [clone, link] = shared_names(&content);
            for stale in [&clone, &link] {
                if_present(shared.remove(stale.as_bytes(), false))?;
            }
            shared
                .reflink(clone.as_bytes(), file)
                .or_else(|_| folder.hard_link(name, &shared, link.as_bytes()))
                .or_else(|error| {
                    // A copy that was cut short has the wrong size, so it is never used.
                    if may_copy {
                        io::copy(&mut &*file, &mut shared.create(clone.as_bytes())?)
                            .map(drop)
                            .inspect_err(|_| drop(shared.remove(clone.as_bytes(), false)))
                    } else {
                        Err(error)
                    }
                })?;
            self.find_shared(&content)?;
        }
        Ok(content)
    }

    /// Where a large file is, and whether as a hard link. Such a link is spoilt by a write to the file.
    fn find_shared(&self, content: &Content) -> io::Result<(Folder, String, bool)> {
        let shared = Folder::open(&self.shared)?;
        let [clone, link] = shared_names(content);
        if shared.stamp(clone.as_bytes())?.is_some_and(|stamp| stamp.size == content.size) {
            Ok((shared, clone, false))
        } else if shared.stamp(link.as_bytes())?.is_some_and(|stamp| identity(&stamp) == content.digest) {
            Ok((shared, link, true))
        } else {
            Err(damaged())
        }
    }

    pub(super) fn has_shared(&self, content: &Content) -> bool {
        self.find_shared(content).is_ok()
    }

    /// Makes the file `name` in `folder`, with `content`.
    pub(super) fn write_out(&mut self, content: &Content, folder: &Folder, name: &[u8]) -> io::Result<()> {
        if !content.is_shared {
            return folder.write(name, &self.read(&content.digest)?).map(drop);
        }
        let (shared, own_name, is_link) = self.find_shared(content)?;
        let (mut file, _) = shared.open_file(own_name.as_bytes())?;
        // The same inode is the same content to a later scan, so an earlier change can be undone too.
        let made = if is_link {
            shared.hard_link(own_name.as_bytes(), folder, name)
        } else {
            folder.reflink(name, &file)
        };
        made.or_else(|_| io::copy(&mut file, &mut folder.create(name)?).map(drop))
    }

    /// Frees the room of whatever is not `live`. Unless `is_thorough`, a pack that is mostly live stays as it is.
    ///
    /// It says whether it has come to the end before the `deadline`.
    pub(super) fn keep_only(
        &mut self,
        live: &HashSet<Digest>,
        is_thorough: bool,
        deadline: Instant,
    ) -> io::Result<bool> {
        self.flush()?;
        for entry in if_present(fs_err::read_dir(&self.shared))?.into_iter().flatten() {
            let path = entry?.path();
            let digest =
                path.file_stem().and_then(|stem| hex::FromHex::from_hex(stem.as_encoded_bytes()).ok());
            if !digest.is_some_and(|digest: Digest| live.contains(&digest)) {
                fs_err::remove_file(path)?;
            }
        }
        // Newest first, so that nothing is moved into a pack that is yet to be emptied.
        for (position, (pack, size)) in self.list()?.into_iter().rev().enumerate() {
            let (mut index, _) = self.index(pack, size)?;
            let locations = self.locations()?;
            index.retain(|(digest, at)| live.contains(digest) && locations.get(digest) == Some(at));
            let dead = size.saturating_sub(index.iter().map(|(_, at)| at.length).sum());
            if dead > if is_thorough { 0 } else { size / 4 } {
                self.replace_pack(pack, &index, position == 0)?;
                if Instant::now() >= deadline {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn replace_pack(&mut self, pack: u32, live: &[(Digest, Location)], is_last: bool) -> io::Result<()> {
        let open = self.open_pack(is_last, 0)?;
        let first = self.open.insert(open).number;
        for (digest, _) in live {
            match self.read(digest) {
                Ok(bytes) => self.append(*digest, &bytes, 0)?,
                Err(error) if error.kind() == ErrorKind::InvalidData => {}
                Err(error) => return Err(error),
            }
        }
        self.sync_from(first)?;
        self.locations()?.retain(|_, at| at.pack != pack);
        if_present(fs_err::remove_file(self.file(pack, "index")))?;
        fs_err::remove_file(self.file(pack, "pack"))
    }
}

/// The names of a reflink and of a hard link.
fn shared_names(content: &Content) -> [String; 2] {
    let name = hex::encode(content.digest);
    [format!("{name}.clone"), name]
}
