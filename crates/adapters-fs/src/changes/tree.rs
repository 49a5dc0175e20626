//! What the latest scan found. It is read before every scan, so its file is binary.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use sayso_domain::changes::{Content, Gap, GitPath, LINKED_GIT_FOLDER, State, TreePath};

use crate::folder::Stamp;

const MAGIC: &[u8] = b"sayso tree 1\n";

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub name: Box<[u8]>,
    pub stamp: Stamp,
    /// Whether the same stamp means the same state. It does not if the file was written as it was read.
    pub is_settled: bool,
    pub state: State,
}

/// What one folder holds, sorted by name. All of a repository's refs are one listing, whose names hold slashes.
#[derive(Debug, Default)]
pub(super) struct Listing {
    /// Whether a name that is not listed was absent. Otherwise nothing is known of it.
    pub is_whole: bool,
    pub entries: Vec<Entry>,
}

impl Listing {
    pub(super) fn get(&self, name: &[u8]) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok().map(|at| &self.entries[at])
    }
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    pub listings: FxHashMap<TreePath, Listing>,
    /// The size of the packs when it was saved. If they are smaller, content that it names may be gone.
    pub pack_bytes: u64,
}

impl Tree {
    pub(super) fn entry(&self, path: &TreePath) -> Option<&Entry> {
        let (folder, name) = Self::place(path);
        self.listings.get(&folder)?.get(name)
    }

    /// What is at `path`, if that is known.
    pub(super) fn state(&self, path: &TreePath) -> Option<State> {
        if path.as_bytes() == LINKED_GIT_FOLDER {
            return self.listings.contains_key(path).then_some(State::Folder { mode: 0 });
        }
        let (folder, name) = Self::place(path);
        match self.listings.get(&folder) {
            Some(listing) => match listing.get(name) {
                Some(entry) => Some(entry.state.clone()),
                None => listing.is_whole.then_some(State::Absent),
            },
            None if folder.is_top() => None,
            None => self.state(&folder).filter(|above| !above.is_folder()).map(|_| State::Absent),
        }
    }

    /// The listing that would hold `path`, and its name there.
    fn place(path: &TreePath) -> (TreePath, &[u8]) {
        match GitPath::of(path).filter(GitPath::is_ref) {
            Some(git) => (git.folder.child(b"refs"), &git.inner[b"refs/".len()..]),
            None => (path.parent(), path.name()),
        }
    }

    pub(super) fn states(&self) -> impl Iterator<Item = &State> {
        self.listings.values().flat_map(|listing| &listing.entries).map(|entry| &entry.state)
    }

    /// Has the next scan read every file again.
    pub(super) fn unsettle(&mut self) {
        self.listings.values_mut().flat_map(|it| &mut it.entries).for_each(|entry| entry.is_settled = false);
    }

    pub(super) fn write(&self, file: &mut impl Write) -> io::Result<()> {
        const CHUNK: usize = 256 << 10;
        let mut checksum = blake3::Hasher::new();
        let mut out = MAGIC.to_vec();
        out.extend(self.pack_bytes.to_le_bytes());
        for (path, listing) in &self.listings {
            put_bytes(&mut out, path.as_bytes());
            out.push(listing.is_whole.into());
            out.extend((listing.entries.len() as u32).to_le_bytes());
            listing.entries.iter().for_each(|entry| put_entry(&mut out, entry));
            if out.len() >= CHUNK {
                checksum.update(&out);
                file.write_all(&out)?;
                out.clear();
            }
        }
        out.extend(*checksum.update(&out).finalize().as_bytes());
        file.write_all(&out)
    }

    /// `None` if the file is damaged.
    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk::<32>()?;
        let mut input = Input(body.strip_prefix(MAGIC).filter(|_| blake3::hash(body) == *checksum)?);
        let mut tree = Self { pack_bytes: u64::from_le_bytes(input.take()?), ..Self::default() };
        while !input.0.is_empty() {
            let path = TreePath::new(input.bytes()?)?;
            let is_whole = input.take()? == [1];
            let count = u32::from_le_bytes(input.take()?) as usize;
            let mut entries = Vec::with_capacity(count.min(input.0.len()));
            for _ in 0..count {
                entries.push(input.entry()?);
            }
            tree.listings.insert(path, Listing { is_whole, entries });
        }
        Some(tree)
    }
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend((bytes.len() as u32).to_le_bytes());
    out.extend_from_slice(bytes);
}

fn put_entry(out: &mut Vec<u8>, Entry { name, stamp, is_settled, state }: &Entry) {
    put_bytes(out, name);
    out.extend_from_slice(&stamp.mode.to_le_bytes());
    for number in [stamp.inode, stamp.size, stamp.modified.cast_unsigned(), stamp.changed.cast_unsigned()] {
        out.extend_from_slice(&number.to_le_bytes());
    }
    out.push((*is_settled).into());
    match state {
        State::Absent => out.push(b'-'),
        State::Folder { .. } => out.push(b'd'),
        State::File { content, .. } => {
            out.push(if content.is_shared { b's' } else { b'f' });
            out.extend_from_slice(&content.digest);
            out.extend_from_slice(&content.size.to_le_bytes());
        }
        State::Link(text) | State::Reference(text) => {
            out.push(if matches!(state, State::Link(_)) { b'l' } else { b'r' });
            put_bytes(out, text);
        }
        State::Uncovered { gap, mark } => {
            out.push(b'u');
            put_bytes(out, gap.as_str().as_bytes());
            out.extend_from_slice(&mark.to_le_bytes());
        }
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = u32::from_le_bytes(self.take()?) as usize;
        self.0.split_off(..length)
    }

    fn entry(&mut self) -> Option<Entry> {
        let name = self.bytes()?.into();
        let stamp = Stamp {
            mode: u32::from_le_bytes(self.take()?),
            inode: u64::from_le_bytes(self.take()?),
            size: u64::from_le_bytes(self.take()?),
            modified: i64::from_le_bytes(self.take()?),
            changed: i64::from_le_bytes(self.take()?),
        };
        let [is_settled, kind] = self.take()?;
        let mode = stamp.permissions();
        let state = match kind {
            b'-' => State::Absent,
            b'd' => State::Folder { mode },
            b'f' | b's' => {
                let (digest, size) = (self.take()?, u64::from_le_bytes(self.take()?));
                State::File { mode, content: Content { digest, size, is_shared: kind == b's' } }
            }
            b'l' => State::Link(self.bytes()?.into()),
            b'r' => State::Reference(self.bytes()?.into()),
            b'u' => {
                let name = self.bytes()?;
                let gap = Gap::ALL.into_iter().find(|gap| gap.as_str().as_bytes() == name)?;
                State::Uncovered { gap, mark: u64::from_le_bytes(self.take()?) }
            }
            _ => return None,
        };
        Some(Entry { name, stamp, is_settled: is_settled == 1, state })
    }
}
