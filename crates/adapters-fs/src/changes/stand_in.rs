//! The mark on a folder that the sandbox makes to hold a name, and removes again. No scan records such a folder.

use std::io;

use crate::folder::Folder;

/// It hides the folder from git, so that `git clean` and `git stash -u` leave it alone.
pub(crate) const MARK: &str = ".gitignore";
pub(crate) const MARK_TEXT: &str =
    "# sayso holds this folder while a confined command runs, and then removes it.\n*\n";

/// Whether `name` is a folder that holds nothing but the mark.
pub(super) fn is_stand_in(folder: &Folder, name: &[u8]) -> io::Result<bool> {
    let inner = folder.child(name)?;
    let mark = inner.read(MARK.as_bytes(), 200)?;
    Ok(mark.as_deref() == Some(MARK_TEXT.as_bytes()) && inner.names()?.len() == 1)
}
