//! The empty folder that holds the name of the running host's own, while a confined program could take it.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::paths::parent_and_name;
use crate::changes::stand_in::{MARK, MARK_TEXT};
use crate::files::read_if_present;
use crate::folder::Folder;

/// Each keeper that needs the folder shares a lock on its mark, and the last one removes both.
pub(super) struct StandIn {
    path: String,
    mark: File,
}

impl StandIn {
    /// Makes it, or takes a share in one that is there. It is `None` if the folder is the host's own.
    pub(super) fn hold(path: &str) -> Option<Self> {
        let (parent, name) = split(path)?;
        let is_new = parent.make_folder(name).is_ok();
        let folder = parent.child(name).ok()?;
        if is_new {
            let marked = folder.create(MARK.as_bytes()).and_then(|mut it| it.write_all(MARK_TEXT.as_bytes()));
            if marked.is_err() {
                remove(path);
            }
        }
        Self::share(path)
    }

    /// Takes a share in one that is there.
    pub(super) fn share(path: &str) -> Option<Self> {
        let (parent, name) = split(path).filter(|_| is_marked(Path::new(path)))?;
        let (mark, _) = parent.child(name).ok()?.open_file(MARK.as_bytes()).ok()?;
        mark.try_lock_shared().ok()?;
        Some(Self { path: path.to_owned(), mark })
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn is_in_place(&self) -> bool {
        self.mark.metadata().is_ok_and(|mark| mark.nlink() > 0)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        if self.is_in_place() && self.mark.try_lock().is_ok() && is_marked(Path::new(&self.path)) {
            remove(&self.path);
        }
    }
}

pub(super) fn is_marked(folder: &Path) -> bool {
    let text = read_if_present(&folder.join(MARK), MARK_TEXT.len()).ok().flatten();
    text.as_deref() == Some(MARK_TEXT.as_bytes())
}

/// A folder in which the host has saved something stays.
fn remove(path: &str) {
    if let Some((parent, name)) = split(path) {
        let _ = parent.child(name).and_then(|folder| folder.remove(MARK.as_bytes(), false));
        let _ = parent.remove(name, true);
    }
}

fn split(path: &str) -> Option<(Folder, &[u8])> {
    parent_and_name(Path::new(path)).ok()
}
