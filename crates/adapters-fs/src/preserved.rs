//! Remembers a few files and folders, so that a change to them can be noticed and taken back.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::Permissions;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use rustix::fs::FileType;
use sayso_domain::changes::{TreePath, Verb};
use serde::{Deserialize, Serialize};

use crate::files::create_private_folder;
use crate::folder::{Folder, if_present};

/// The content is held in memory, out of reach of whatever may change the files.
const MOST_BYTES: u64 = 64 << 20;
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Item {
    Folder(u32),
    File(u32, #[serde(with = "as_hex")] Vec<u8>),
    Link(#[serde(with = "as_hex")] Vec<u8>),
    /// A socket, a pipe or a device.
    Special,
    /// What is too large or cannot be opened. It is never recorded, so it always counts as a change.
    Unread,
}

type Items = BTreeMap<TreePath, Item>;

/// Some paths below one folder as they were, with all that they held. No link below that folder is followed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Saved", from = "Saved")]
pub struct Preserved {
    base: PathBuf,
    roots: Vec<TreePath>,
    items: Items,
}

/// What is at one path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version<'a> {
    Absent,
    File(&'a [u8]),
    Link(&'a [u8]),
    Other,
}

impl Preserved {
    /// Records `paths`, which are relative to `base` and need not exist.
    ///
    /// It fails if one cannot be read, or if together they hold more than 64 MiB.
    pub fn record(base: &Path, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        let recorded = Self::glance(base, paths)?;
        match recorded.items.iter().find(|(_, item)| **item == Item::Unread) {
            Some((path, _)) => {
                Err(io::Error::other(format!("cannot keep a copy of {path}: it is unreadable or too large")))
            }
            None => Ok(recorded),
        }
    }

    /// As [`record`](Self::record), but what cannot be read is only noted as such.
    pub fn glance(base: &Path, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        let roots = paths.into_iter().map(|path| relative(path.as_ref())).collect::<io::Result<Vec<_>>>()?;
        Ok(Self { items: read(&Folder::open(base)?, &roots), base: base.to_owned(), roots })
    }

    /// A path that is known to have been absent.
    pub fn absent(base: &Path, path: &Path) -> Self {
        Self { base: base.to_owned(), roots: Vec::from_iter(relative(path).ok()), items: Items::new() }
    }

    /// The same record, as if what it has below `from` lay below `to` in the folder `base`.
    pub(crate) fn moved(&self, from: &Path, base: &Path, to: &Path) -> Self {
        let moved = |path: &TreePath| {
            relative(&to.join(as_path(path).strip_prefix(from).ok()?).components().collect::<PathBuf>()).ok()
        };
        Self {
            base: base.to_owned(),
            roots: self.roots.iter().filter_map(moved).collect(),
            items: self.items.iter().filter_map(|(path, item)| Some((moved(path)?, item.clone()))).collect(),
        }
    }

    pub(crate) fn version(&self, path: &Path) -> Version<'_> {
        match self.item(path) {
            None => Version::Absent,
            Some(Item::File(_, content)) => Version::File(content),
            Some(Item::Link(target)) => Version::Link(target),
            Some(_) => Version::Other,
        }
    }

    pub(crate) fn content(&self, path: &Path) -> Option<&[u8]> {
        if let Version::File(content) = self.version(path) { Some(content) } else { None }
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        matches!(self.item(path), Some(Item::Folder(_)))
    }

    fn item(&self, path: &Path) -> Option<&Item> {
        self.items.get(&relative(path).ok()?)
    }

    /// The relative paths that differ in `later`, each folder before what it holds.
    pub fn differences(&self, later: &Self) -> Vec<(PathBuf, Verb)> {
        let verb = |path: &TreePath| match (self.items.get(path), later.items.get(path)) {
            (None, _) => Verb::Added,
            (_, None) => Verb::Deleted,
            _ => Verb::Changed,
        };
        self.differing(&later.items).map(|path| (as_path(path).to_owned(), verb(path))).collect()
    }

    /// Makes `paths`, and all below them, as they were recorded.
    ///
    /// Each file or link that is displaced is first copied to the same relative path in `aside`, a new folder.
    /// So is a link or a file that stands where a folder above them was. It goes on after a failure, and
    /// returns the first.
    pub fn put_back(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        aside: &Path,
    ) -> io::Result<()> {
        let chosen = paths.into_iter().map(|path| relative(path.as_ref())).collect::<io::Result<Vec<_>>>()?;
        let base = Folder::open(&self.base)?;
        let now = read(&base, &self.roots);
        let is_chosen = |path: &&TreePath| chosen.iter().any(|chosen| chosen.holds(path));
        let differing: Vec<&TreePath> = self.differing(&now).filter(is_chosen).collect();
        let mut failure = None;
        let mut note = |path: &TreePath, result: io::Result<()>| {
            if let Err(error) = result {
                failure
                    .get_or_insert(io::Error::new(error.kind(), format!("cannot put {path} back: {error}")));
            }
        };
        for path in differing.iter().rev().filter(|path| now.contains_key(path)) {
            if !matches!((&now[path], self.items.get(path)), (Item::Folder(_), Some(Item::Folder(_)))) {
                note(path, base.descend(path.parent().as_bytes()).and_then(|it| displace(&it, path, aside)));
            }
        }
        for (path, item) in differing.iter().filter_map(|path| self.items.get_key_value(path)) {
            note(path, make(&base, path, item, aside));
        }
        failure.map_or(Ok(()), Err)
    }

    fn differing<'a>(&'a self, now: &'a Items) -> impl Iterator<Item = &'a TreePath> {
        let all: BTreeSet<&TreePath> = self.items.keys().chain(now.keys()).collect();
        all.into_iter().filter(|path| self.items.get(path) != now.get(path))
    }
}

/// The form in which a keeper's journal holds a record. Its paths are percent-encoded.
#[derive(Serialize, Deserialize)]
struct Saved {
    base: PathBuf,
    roots: Vec<String>,
    items: Vec<(String, Item)>,
}

impl From<Preserved> for Saved {
    fn from(Preserved { base, roots, items }: Preserved) -> Self {
        let encode = |path: &TreePath| percent_encode(path.as_bytes(), ESCAPED).to_string();
        let items = items.into_iter().map(|(path, item)| (encode(&path), item)).collect();
        Self { base, roots: roots.iter().map(encode).collect(), items }
    }
}

impl From<Saved> for Preserved {
    fn from(Saved { base, roots, items }: Saved) -> Self {
        let decode =
            |text: &String| TreePath::new(Vec::from_iter(percent_decode_str(text.trim_start_matches('/'))));
        let items = items.into_iter().filter_map(|(path, item)| Some((decode(&path)?, item))).collect();
        Self { base, roots: roots.iter().filter_map(decode).collect(), items }
    }
}

mod as_hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(bytes))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        hex::decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn as_path(path: &TreePath) -> &Path {
    Path::new(OsStr::from_bytes(path.as_bytes()))
}

fn relative(path: &Path) -> io::Result<TreePath> {
    TreePath::new(path.as_os_str().as_bytes()).filter(|path| !path.is_top()).ok_or_else(|| {
        io::Error::new(ErrorKind::InvalidInput, format!("{} is not a plain relative path", path.display()))
    })
}

fn read(base: &Folder, roots: &[TreePath]) -> Items {
    let mut items = Items::new();
    let mut room = MOST_BYTES;
    let mut pending = roots.to_vec();
    while let Some(path) = pending.pop() {
        let item = read_item(base, &path, &mut room, &mut pending).unwrap_or(Some(Item::Unread));
        items.extend(item.map(|item| (path, item)));
    }
    items
}

fn read_item(
    base: &Folder,
    path: &TreePath,
    room: &mut u64,
    pending: &mut Vec<TreePath>,
) -> io::Result<Option<Item>> {
    let Some(folder) = if_present(base.descend(path.parent().as_bytes()))? else { return Ok(None) };
    let Some(stamp) = folder.stamp(path.name())? else { return Ok(None) };
    Ok(Some(match stamp.kind() {
        FileType::Directory => {
            pending.extend(folder.child(path.name())?.names()?.iter().map(|name| path.child(name)));
            Item::Folder(stamp.permissions())
        }
        FileType::Symlink => Item::Link(folder.link_target(path.name())?),
        FileType::RegularFile if stamp.size > *room => Item::Unread,
        FileType::RegularFile => {
            let mut bytes = Vec::new();
            *room -= folder.open_file(path.name())?.0.take(*room).read_to_end(&mut bytes)? as u64;
            Item::File(stamp.permissions(), bytes)
        }
        _ => Item::Special,
    }))
}

/// Removes `path` from its `folder`, once `aside` has a copy of all that it holds.
fn displace(folder: &Folder, path: &TreePath, aside: &Path) -> io::Result<()> {
    let name = path.name();
    let Some(stamp) = folder.stamp(name)? else { return Ok(()) };
    let place = || {
        create_private_folder(aside)?;
        Folder::open(aside)?.descend_making(path.parent().as_bytes())
    };
    match stamp.kind() {
        FileType::Directory => {
            folder.set_mode(name, 0o700)?;
            let inner = folder.child(name)?;
            inner.names()?.iter().try_for_each(|name| displace(&inner, &path.child(name), aside))?;
        }
        FileType::Symlink => place()?.make_link(name, &folder.link_target(name)?)?,
        FileType::RegularFile => {
            let open = || folder.open_file(name);
            let (mut file, _) = open().or_else(|_| folder.set_mode(name, 0o600).and_then(|()| open()))?;
            let mut copy = place()?.create(name)?;
            io::copy(&mut file, &mut copy)?;
            copy.sync_data()?;
        }
        _ => {}
    }
    folder.remove(name, stamp.kind().is_dir())
}

fn make(base: &Folder, path: &TreePath, item: &Item, aside: &Path) -> io::Result<()> {
    let mut folder = base.descend(b"")?;
    for above in path.ancestors().collect::<Vec<_>>().iter().rev() {
        if folder.stamp(above.name())?.is_some_and(|stamp| !stamp.kind().is_dir()) {
            displace(&folder, above, aside)?;
        }
        folder = folder.descend_making(above.name())?;
    }
    let name = path.name();
    match item {
        Item::Folder(mode) => {
            if folder.stamp(name)?.is_none() {
                folder.make_folder(name)?;
            }
            folder.set_mode(name, *mode)
        }
        Item::Link(target) => folder.make_link(name, target),
        Item::File(mode, bytes) => {
            // A program that still runs may have taken the name again.
            if_present(folder.remove(name, false))?;
            // Git outside fails on a temporary file that goes while it looks, so none is used.
            folder.write(name, bytes)?.set_permissions(Permissions::from_mode(*mode))
        }
        Item::Special | Item::Unread => Ok(()),
    }
}
