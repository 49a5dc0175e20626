//! The composition root's stores. Sessions and subcommands open them here, and nowhere else.

use sayso_adapters_fs::{FileAsks, FileGrants, FileLog, FileMailbox, Folders};

use crate::builder::Home;

pub(crate) fn grants(folders: &Folders) -> FileGrants {
    FileGrants::new(&folders.state)
}

pub(crate) fn asks(folders: &Folders) -> FileAsks {
    FileAsks::new(&folders.state)
}

#[cfg(feature = "cli")]
pub(crate) fn trials(folders: &Folders) -> sayso_adapters_fs::sandbox::PassedTrials {
    sayso_adapters_fs::sandbox::PassedTrials::new(&folders.state)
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
