//! Absolute paths, as the keeper reaches them while confined programs may be changing the folders on the way.

use std::io;
use std::path::Path;

use crate::folder::{Folder, split_last};

/// The folder that holds the absolute `path`, reached by no link, and its name there.
pub(super) fn parent_and_name(path: &Path) -> io::Result<(Folder, &[u8])> {
    let (parent, name) = split_last(relative(path).as_os_str().as_encoded_bytes());
    Ok((Folder::open(Path::new("/"))?.descend(parent)?, name))
}

pub(super) fn relative(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}
