//! A change to one file, planned before any is made, so that a refusal leaves everything as it was.

use std::io;
use std::path::{Path, PathBuf};

use sayso_adapters_fs::files;

pub(crate) enum Change {
    Write(PathBuf, String),
    Remove(PathBuf),
}

impl Change {
    pub(crate) fn path(&self) -> &Path {
        let (Self::Write(path, _) | Self::Remove(path)) = self;
        path
    }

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

    /// As [`apply`](Self::apply), but what it makes can be read by every user, whose hosts must load it.
    pub(crate) fn apply_for_everyone(&self) -> io::Result<()> {
        let missing: Vec<&Path> = self.path().ancestors().take_while(|above| !above.exists()).collect();
        self.apply()?;
        missing.into_iter().try_for_each(open_to_everyone)
    }
}

#[cfg(unix)]
fn open_to_everyone(path: &Path) -> io::Result<()> {
    let mode = if path.is_dir() { 0o755 } else { 0o644 };
    fs_err::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn open_to_everyone(_path: &Path) -> io::Result<()> {
    Ok(())
}
