//! A change to one file, planned before any is made, so that a refusal leaves everything as it was.

use std::io;
use std::path::PathBuf;

use sayso_adapters_fs::files;

pub(crate) enum Change {
    Write(PathBuf, String),
    Remove(PathBuf),
}

impl Change {
    pub(crate) fn apply(&self) -> io::Result<()> {
        match self {
            Self::Write(path, content) => files::replace(path, content.as_bytes()),
            Self::Remove(path) => {
                fs_err::remove_file(path)?;
                // This succeeds only once the folder is empty.
                let _ = path.parent().map(std::fs::remove_dir);
                Ok(())
            }
        }
    }
}
