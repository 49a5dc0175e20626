//! Where each store that a session uses is opened, for sessions and subcommands alike.

#[cfg(all(unix, feature = "cli"))]
use std::path::Path;

#[cfg(all(unix, feature = "cli"))]
use sayso_adapters_fs::changes::{ChangeStore, StoreError};
use sayso_adapters_fs::{FileAsks, FileGrants, FileLog, FileMailbox, Folders};

use crate::builder::Home;

pub(crate) fn grants(folders: &Folders) -> FileGrants {
    FileGrants::new(&folders.state)
}

pub(crate) fn asks(folders: &Folders) -> FileAsks {
    FileAsks::new(&folders.state)
}

pub(crate) fn log(folders: &Folders, home: Home) -> FileLog {
    FileLog::new(if home == Home::Pi { folders.pi_review_log() } else { folders.review_log() })
}

/// It serves in `home`, and finds a server in either.
pub(crate) fn mailbox(folders: &Folders, home: Home) -> FileMailbox {
    let ours = folders.mailbox();
    let pis = folders.pi_mailbox.clone();
    match home {
        Home::State => FileMailbox::new(vec![ours], vec![pis]),
        Home::Pi => FileMailbox::new(vec![pis], vec![ours]),
        Home::Both => FileMailbox::new(vec![ours, pis], Vec::new()),
    }
}

#[cfg(all(unix, feature = "cli"))]
pub(crate) fn changes(root: &Path, folders: &Folders) -> Result<ChangeStore, StoreError> {
    ChangeStore::of_project(root, folders)
}

/// The store that covers `folder`, if there is one.
#[cfg(all(unix, feature = "cli"))]
pub(crate) fn changes_around(folder: &Path, folders: &Folders) -> Option<ChangeStore> {
    ChangeStore::around(folder, folders)
}

#[cfg(all(unix, feature = "cli"))]
pub(crate) fn all_changes(folders: &Folders) -> Vec<ChangeStore> {
    ChangeStore::all(&folders.state)
}
