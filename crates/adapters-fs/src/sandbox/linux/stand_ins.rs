//! Makes and removes the empty folders and files that hold protected names.

use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::locate;
use crate::sandbox::layout::Placeholder;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StandIn {
    pub path: String,
    pub form: Placeholder,
}

impl StandIn {
    /// Whether it was made. It is not if the name is taken, or if the program could not take it either.
    pub(super) fn make(&self) -> io::Result<bool> {
        let (folder, name) = match self.folder_and_name() {
            Err(Errno::NOENT | Errno::NOTDIR) => return Ok(false),
            found => found?,
        };
        let made = match &self.form {
            Placeholder::Folder => rustix::fs::mkdirat(&folder, name, Mode::from(0o777)).map(|()| None),
            Placeholder::File(text) => {
                let flags = OFlags::CREATE | OFlags::EXCL | OFlags::WRONLY | OFlags::CLOEXEC;
                rustix::fs::openat(&folder, name, flags, Mode::from(0o666)).map(|file| Some((file, text)))
            }
        };
        match made {
            Ok(None) => Ok(true),
            Ok(Some((file, text))) => std::fs::File::from(file).write_all(text.as_bytes()).map(|()| true),
            Err(Errno::EXIST | Errno::ROFS) => Ok(false),
            // Its owner could make the folder writable again.
            Err(Errno::ACCESS)
                if rustix::fs::fstat(&folder)?.st_uid != rustix::process::geteuid().as_raw() =>
            {
                Ok(false)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Removes it, unless someone has put something of their own there.
    pub(super) fn remove(&self) {
        let Ok((folder, name)) = self.folder_and_name() else { return };
        let flags = match &self.form {
            Placeholder::Folder => AtFlags::REMOVEDIR,
            Placeholder::File(text) => {
                let content = crate::files::read_if_present(self.path.as_ref(), text.len());
                if content.ok().flatten().as_deref() != Some(text.as_bytes()) {
                    return;
                }
                AtFlags::empty()
            }
        };
        // A folder that is no longer empty stays.
        let _ = rustix::fs::unlinkat(folder, name, flags);
    }

    fn folder_and_name(&self) -> rustix::io::Result<(OwnedFd, &str)> {
        let (folder, name) = self.path.rsplit_once('/').ok_or(Errno::INVAL)?;
        Ok((locate(CWD, &format!("{folder}/."))?, name))
    }
}
