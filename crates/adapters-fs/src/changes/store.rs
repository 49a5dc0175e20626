//! One project's store: where it is, its lock, and what can be read without the lock.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sayso_domain::changes::{Change, Content, GitPath, History, PathChange, TreePath};
use serde::{Deserialize, Serialize};

use super::calls::Calls;
use super::error::StoreError;
use super::journal::Journal;
use super::objects::Objects;
use super::project::Project;
use super::tree::Tree;
use crate::Folders;
use crate::files::{VersionedFile, open_private_for_append, path_text};
use crate::folder::if_present;
use crate::inputs::Inputs;
use crate::project::upward;
use crate::repository::Checkout;

const LOCK_POLL: Duration = Duration::from_millis(3);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct About {
    /// The project's folder, for whoever looks into the store.
    pub project: String,
    /// Whether a snapshot of the whole project has been finished.
    pub is_ready: bool,
    /// For how many days its changes are kept.
    pub days: u64,
    /// Whether the project has been a repository.
    #[serde(default)]
    pub was_checkout: bool,
}

/// The snapshots and changes of one project. Making this value touches no file.
#[derive(Debug, Clone)]
pub struct ChangeStore {
    pub(super) folder: PathBuf,
    pub(super) top: PathBuf,
    pub(super) state: PathBuf,
}

impl ChangeStore {
    /// The store for the project at `root`. It covers all of the repository around `root`, as git's commands do.
    pub fn of_project(root: &Path, folders: &Folders) -> Result<Self, StoreError> {
        let root = fs_err::canonicalize(root)?;
        let above = upward(&root, Some(&folders.home));
        // After a call has deleted the repository, its subfolders stay with the store that can bring it back.
        let was_checkout =
            |top: &&&Path| Self::at(top.to_path_buf(), folders).about().is_ok_and(|it| it.was_checkout);
        let top = match Checkout::around(above.iter().copied(), &mut Inputs::default()) {
            Some(checkout) => checkout.top,
            None => above.iter().find(was_checkout).map_or(root.clone(), |top| top.to_path_buf()),
        };
        if std::fs::canonicalize(&folders.home).is_ok_and(|home| home.starts_with(&top)) {
            return Err(StoreError::HomeFolder);
        }
        Ok(Self::at(top, folders))
    }

    /// The store of the nearest folder, from `folder` upward, that has one. A checkout's top ends the search.
    pub fn around(folder: &Path, folders: &Folders) -> Option<Self> {
        let own = Self::of_project(folder, folders).ok()?;
        let is_checkout = own.top.join(".git").exists();
        let candidates = upward(&own.top, Some(&folders.home)).into_iter();
        let stores = candidates.map(|top| Self::at(top.to_owned(), folders));
        // A session in the project around a nested repository covers that too.
        let mut stores = stores.filter(|store| store.folder.exists());
        stores.find(|store| !is_checkout || store.top == own.top || store.covers(&own.top))
    }

    fn covers(&self, folder: &Path) -> bool {
        let path = TreePath::below(&path_text(&self.top), &path_text(folder));
        let tree = std::fs::read(self.folder.join("tree")).ok().and_then(|it| Tree::decode(&it));
        tree.zip(path).is_some_and(|(tree, path)| tree.listings.contains_key(&path))
    }

    pub(super) fn at(top: PathBuf, folders: &Folders) -> Self {
        let name = blake3::hash(top.as_os_str().as_encoded_bytes()).to_hex();
        Self { folder: folders.state.join("changes").join(&name[..32]), top, state: folders.state.clone() }
    }

    /// The store of every project, with the project's folder as it was recorded.
    pub fn all(state: &Path) -> Vec<Self> {
        let entries = std::fs::read_dir(state.join("changes")).into_iter().flatten().flatten();
        let store = |folder: PathBuf| {
            let store = Self { folder, top: PathBuf::new(), state: state.to_owned() };
            Self { top: store.about().unwrap_or_default().project.into(), ..store }
        };
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).map(store).collect()
    }

    /// The folder that it covers.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The room that it takes up, in bytes. A large file counts once the project no longer has it.
    pub fn size(&self) -> u64 {
        let sizes = [self.folder.clone(), self.folder.join("packs"), self.folder.join("journal")]
            .into_iter()
            .flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten().flatten())
            .flat_map(|entry| entry.metadata())
            .filter(std::fs::Metadata::is_file);
        sizes.map(|metadata| metadata.len()).sum::<u64>() + Objects::new(&self.folder).shared_bytes()
    }

    /// Deletes every snapshot and change. The project itself is not touched.
    pub fn clear(&self) -> Result<(), StoreError> {
        let _lock = self.lock(None)?;
        Ok(self.remove_files()?)
    }

    /// The tree goes first, so that whatever a kill leaves behind names no content.
    pub(super) fn remove_files(&self) -> io::Result<()> {
        if_present(fs_err::remove_file(self.folder.join("tree")))?;
        if_present(fs_err::remove_dir_all(self.folder.join("journal")))?;
        if_present(fs_err::remove_dir_all(&self.folder)).map(drop)
    }

    /// Its changes, and an error for each record that is damaged, by the record's number.
    pub fn history(&self) -> Result<(History, Vec<(u64, StoreError)>), StoreError> {
        self.about()?;
        let journal = Journal::new(&self.folder);
        let (records, damaged) = journal.records()?;
        Ok((History::new(&records), damaged.into_iter().map(|it| (it, journal.damage(it))).collect()))
    }

    /// How each path differs from before `change` to after it, sorted by path.
    pub fn paths(&self, change: &Change) -> Result<Vec<PathChange>, StoreError> {
        Ok(PathChange::net(self.steps_of(&[change])?))
    }

    /// The differences that `changes` are made of, oldest first.
    pub(super) fn steps_of(&self, changes: &[&Change]) -> Result<Vec<PathChange>, StoreError> {
        let mut numbers: Vec<u64> = changes.iter().flat_map(|change| change.records.clone()).collect();
        numbers.sort_unstable();
        let journal = Journal::new(&self.folder);
        let mut steps = Vec::new();
        for number in numbers {
            steps.append(&mut journal.changes(number)?);
        }
        Ok(steps)
    }

    /// The subjects of the commits that were made in the course of `changes`, as far as git's logs still have them.
    pub fn commits(&self, changes: &[PathChange]) -> Vec<String> {
        let Ok(project) = Project::open(&self.top) else { return Vec::new() };
        let commits = |change: &PathChange| {
            let is_checkout =
                |git: &GitPath<'_>| git.inner == b"HEAD" || git.inner.starts_with(b"refs/heads/");
            let git = GitPath::of(&change.path).filter(is_checkout)?;
            Some(project.git_folder(&git.folder).ok()?.commits(git.inner, &change.before, &change.after))
        };
        changes.iter().filter_map(commits).flatten().collect()
    }

    /// A reader of the files that it has copied.
    pub fn reader(&self) -> impl FnMut(&Content) -> io::Result<Vec<u8>> + use<> {
        let mut objects = Objects::new(&self.folder);
        move |content| objects.read(&content.digest)
    }

    pub(super) fn about_file(&self) -> VersionedFile {
        VersionedFile { path: self.folder.join("project.json") }
    }

    /// If the file is damaged, the next scan writes it anew. One from a later release is an error.
    pub(super) fn about(&self) -> io::Result<About> {
        let file = self.about_file();
        let has_version = |bytes: Vec<u8>| {
            serde_json::from_slice::<serde_json::Value>(&bytes)
                .is_ok_and(|it| it["version"].as_u64() > Some(1))
        };
        match file.read() {
            Err(error)
                if error.kind() == ErrorKind::InvalidData && !has_version(fs_err::read(&file.path)?) =>
            {
                Ok(About::default())
            }
            read => read,
        }
    }

    pub(super) fn calls_file(&self) -> VersionedFile {
        VersionedFile { path: self.folder.join("calls.json") }
    }

    /// If the file is damaged, the open calls are forgotten, and what they did counts as done between calls.
    pub(super) fn calls(&self) -> io::Result<Calls> {
        match self.calls_file().read() {
            Err(error) if error.kind() == ErrorKind::InvalidData => Ok(Calls::default()),
            read => read,
        }
    }

    /// Whether no process is working on it.
    pub(super) fn is_idle(&self) -> bool {
        self.lock(Some(Instant::now())).is_ok()
    }

    /// The lock lies beside the store, so that clearing the store does not undo it.
    pub(super) fn lock(&self, deadline: Option<Instant>) -> Result<fs_err::File, StoreError> {
        let lock = open_private_for_append(&self.folder.with_extension("lock"))?;
        let Some(deadline) = deadline else { return Ok(lock.file().lock().map(|()| lock)?) };
        loop {
            match lock.file().try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(StoreError::OutOfTime);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
            }
        }
    }
}
