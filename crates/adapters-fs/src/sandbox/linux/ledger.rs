//! The record of the runs under way: one file each in `sandbox` in the state folder, locked while its keeper lives.
//!
//! From it a run finds its session's network, and learns which stand-ins it may remove. Removing one would lift the
//! protection of every run that has it mounted.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sayso_authority::ports::IdSource;
use serde::{Deserialize, Serialize};

use super::During;
use super::namespaces::Shared;
use super::stand_ins::StandIn;
use crate::RandomIds;
use crate::files::create_private_folder;
use crate::sandbox::{Layout, SandboxError};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    version: u32,
    network: String,
    /// Where the keeper holds the user and the network namespace open.
    namespaces: Vec<Held>,
    /// The stand-ins that it needs, whoever made them.
    relies_on: Vec<String>,
    made: Vec<StandIn>,
}

#[derive(Serialize, Deserialize)]
struct Held {
    path: String,
    inode: u64,
}

impl Held {
    fn of(namespace: &OwnedFd) -> io::Result<Self> {
        let path = format!("/proc/{}/fd/{}", std::process::id(), namespace.as_raw_fd());
        Ok(Self { path, inode: rustix::fs::fstat(namespace)?.st_ino })
    }

    /// The inode tells it from what a process of the same number in another container holds.
    fn open(&self) -> Option<OwnedFd> {
        std::fs::metadata(&self.path).ok().filter(|metadata| metadata.ino() == self.inode)?;
        File::open(&self.path).ok().map(OwnedFd::from)
    }
}

struct Found {
    file: PathBuf,
    run: Run,
    is_live: bool,
}

/// The ledger, locked against every other run's start and end.
pub(super) struct Ledger {
    folder: PathBuf,
    _lock: File,
    own: Run,
}

impl Ledger {
    pub(super) fn open(state: &Path) -> io::Result<Self> {
        Self::lock(state.join("sandbox"))
    }

    fn lock(folder: PathBuf) -> io::Result<Self> {
        let lock = File::open(&folder)
            .or_else(|_| create_private_folder(&folder).and_then(|()| File::open(&folder)))?;
        lock.lock()?;
        Ok(Self { folder, _lock: lock, own: Run { version: VERSION, ..Run::default() } })
    }

    fn runs(&self) -> Vec<Found> {
        let read = |path: PathBuf| {
            let mut file = File::open(&path).ok()?;
            let mut content = Vec::new();
            file.read_to_end(&mut content).ok()?;
            // A keeper that was killed in mid-write had not yet started its program.
            let run = serde_json::from_slice(&content).unwrap_or_default();
            Some(Found { file: path, run, is_live: file.try_lock_shared().is_err() })
        };
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| read(entry.path())).collect()
    }

    pub(super) fn shared_namespaces(&self, network: &str) -> Option<Shared> {
        let mut peers = self.runs().into_iter().filter(|found| found.is_live && found.run.network == network);
        peers.find_map(|found| match &found.run.namespaces[..] {
            [user, network] => Some(Shared { user: user.open()?, network: network.open()? }),
            _ => None,
        })
    }

    pub(super) fn make_stand_ins(&mut self, layout: &Layout) -> Result<(), SandboxError> {
        for mount in &layout.mounts {
            let Some(form) = mount.stand_in.clone() else { continue };
            let stand_in = StandIn { path: mount.path.clone(), form };
            self.own.relies_on.push(mount.path.clone());
            if stand_in.make().during(format_args!("hold the protected name {}", mount.path))? {
                self.own.made.push(stand_in);
            }
        }
        Ok(())
    }

    /// Writes this run's record, and unlocks the ledger.
    pub(super) fn publish(mut self, network: &str, shared: Shared) -> io::Result<Record> {
        network.clone_into(&mut self.own.network);
        self.own.namespaces = vec![Held::of(&shared.user)?, Held::of(&shared.network)?];
        let mut file = File::create_new(self.folder.join(format!("{}.json", RandomIds.next_id())))?;
        file.lock()?;
        file.write_all(&serde_json::to_vec(&self.own)?)?;
        self.own.made.clear();
        Ok(Record { folder: self.folder.clone(), file, _namespaces: shared })
    }

    /// Removes the stand-ins that no live run needs, and the records that have none left.
    fn sweep(&self) {
        let (live, ended): (Vec<Found>, Vec<Found>) =
            self.runs().into_iter().partition(|found| found.is_live);
        let needed: Vec<&String> = live.iter().flat_map(|found| &found.run.relies_on).collect();
        let is_needed =
            |stand_in: &StandIn| needed.iter().any(|path| Path::new(path).starts_with(&stand_in.path));
        let mut spare: Vec<&StandIn> = ended.iter().flat_map(|found| &found.run.made).collect();
        spare.retain(|stand_in| !is_needed(stand_in));
        spare.sort_by(|left, right| right.path.cmp(&left.path));
        spare.into_iter().for_each(StandIn::remove);
        for found in ended.iter().filter(|found| !found.run.made.iter().any(is_needed)) {
            // One that stays is swept again by the next run.
            let _ = std::fs::remove_file(&found.file);
        }
    }
}

impl Drop for Ledger {
    /// A run that fails to start takes back its stand-ins, which no other has seen.
    fn drop(&mut self) {
        self.own.made.iter().rev().for_each(StandIn::remove);
    }
}

/// A live run's record. Dropping it ends the run, and tidies up.
pub(super) struct Record {
    folder: PathBuf,
    file: File,
    _namespaces: Shared,
}

impl Drop for Record {
    fn drop(&mut self) {
        if let Ok(ledger) = Ledger::lock(self.folder.clone())
            && self.file.unlock().is_ok()
        {
            ledger.sweep();
        }
    }
}
