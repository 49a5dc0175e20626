//! Where an undo makes each file whole before it moves the file into the project.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};

use crate::files::create_private_folder;
use crate::folder::{Folder, if_present};

/// Its name in the store, or at the top of a project that lies on another file system. No scan looks inside.
pub(super) const STAGING_NAME: &str = ".sayso-undo";

/// It is removed when it is dropped, or else by the next undo.
pub(super) struct Staging {
    pub folder: Folder,
    path: PathBuf,
    count: Cell<usize>,
}

impl Staging {
    pub(super) fn new(store: &Path, top: &Path) -> io::Result<Self> {
        let place = if Folder::open(store)?.shares_mount_with(&Folder::open(top)?)? { store } else { top };
        let path = place.join(STAGING_NAME);
        if_present(fs_err::remove_dir_all(&path))?;
        create_private_folder(&path)?;
        Ok(Self { folder: Folder::open(place)?.child(STAGING_NAME.as_bytes())?, path, count: Cell::new(0) })
    }

    pub(super) fn new_name(&self) -> Vec<u8> {
        self.count.replace(self.count.get() + 1).to_string().into_bytes()
    }

    /// Makes a file, and returns its name.
    pub(super) fn add_file(&self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let name = self.new_name();
        self.folder.write(&name, bytes)?;
        Ok(name)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The store has a copy of all that is left in it.
        std::fs::remove_dir_all(&self.path).ok();
    }
}
