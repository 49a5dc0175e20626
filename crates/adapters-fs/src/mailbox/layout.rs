//! Where one address keeps its files, and how its servers and senders show that they are alive.
//!
//! Our processes hold a file lock, which the kernel drops however they die. Those of pi-permission-system
//! leave a process id.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::files::{create_private_folder, open_regular, read_if_present, temporary_beside, write_private};
use crate::system::{millis, now};

/// What JavaScript's `encodeURIComponent` escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
const HEARTBEAT_STALE: Duration = Duration::from_secs(90);

#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub folder: PathBuf,
    heartbeat: PathBuf,
    pub address: String,
}

impl Layout {
    pub(super) fn new(root: &Path, address: &str) -> Self {
        let name = utf8_percent_encode(address, ESCAPED).to_string();
        let name = if name.chars().all(|char| char == '.') {
            format!("%2E{}", "%2E".repeat(name.len().saturating_sub(1)))
        } else {
            name
        };
        Self {
            folder: root.join("sessions").join(&name),
            heartbeat: root.join("serving").join(format!("{name}.json")),
            address: address.to_owned(),
        }
    }

    pub(super) fn requests(&self) -> PathBuf {
        self.folder.join("requests")
    }

    pub(super) fn responses(&self) -> PathBuf {
        self.folder.join("responses")
    }

    pub(super) fn request(&self, id: &str) -> PathBuf {
        self.requests().join(format!("{id}.json"))
    }

    pub(super) fn response(&self, id: &str) -> PathBuf {
        self.responses().join(format!("{id}.json"))
    }

    pub(super) fn claim(&self, id: &str) -> PathBuf {
        self.folder.join("claims").join(id)
    }

    pub(super) fn server(&self, name: &str) -> PathBuf {
        self.folder.join("servers").join(name)
    }

    pub(super) fn make_folders(&self) -> io::Result<()> {
        ["requests", "responses", "claims"]
            .iter()
            .try_for_each(|name| create_private_folder(&self.folder.join(name)))
    }

    /// The ids of the requests that lie here.
    pub(super) fn waiting(&self) -> io::Result<Vec<String>> {
        let entries = match fs_err::read_dir(self.requests()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut ids = Vec::new();
        for entry in entries {
            let name = entry?.file_name();
            ids.extend(name.to_str().and_then(|name| name.strip_suffix(".json")).map(str::to_owned));
        }
        Ok(ids)
    }

    /// The file of one of our servers that holds its lock. The files of dead ones are removed.
    pub(super) fn locked_server(&self) -> Option<PathBuf> {
        let files = std::fs::read_dir(self.folder.join("servers")).into_iter().flatten().flatten();
        for entry in files.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            match lock_state(&entry.path()) {
                Some(true) => return Some(entry.path()),
                Some(false) => drop(std::fs::remove_file(entry.path())),
                None => {}
            }
        }
        None
    }

    pub(super) fn is_served(&self) -> bool {
        let theirs = || {
            let beat: Value = serde_json::from_slice(&read_if_present(&self.heartbeat, 4096).ok()??).ok()?;
            let fresh =
                now().saturating_sub(Duration::from_millis(beat["updatedAt"].as_u64()?)) < HEARTBEAT_STALE;
            Some(beat.get("sayso").is_none() && fresh && is_running(beat["pid"].as_i64()?))
        };
        self.locked_server().is_some() || theirs().unwrap_or(false)
    }

    /// Tells the children of pi-permission-system that this address is served.
    pub(super) fn beat(&self) -> io::Result<()> {
        let beat = json!({
            "sessionId": self.address,
            "pid": std::process::id(),
            "updatedAt": millis(now()),
            "sayso": { "version": 1 },
        });
        write_private(&self.heartbeat, beat.to_string().as_bytes())
    }

    /// Removes what is left once the last server has gone. A folder that still holds something stays.
    pub(super) fn tidy_if_unserved(&self) {
        if !self.is_served() {
            std::fs::remove_file(&self.heartbeat).ok();
            for folder in ["requests", "responses", "claims", "servers", ""] {
                std::fs::remove_dir(self.folder.join(folder)).ok();
            }
        }
    }
}

/// Makes a file that is locked from the moment it has its name, for as long as the handle lives.
pub(super) fn create_locked(path: &Path, content: &[u8]) -> io::Result<File> {
    let mut temporary = temporary_beside(path, b"")?;
    temporary.as_file().lock()?;
    temporary.write_all(content)?;
    temporary.persist(path).map_err(|failure| failure.error)
}

/// Whether the file is locked, or `None` if it cannot be opened.
pub(super) fn lock_state(path: &Path) -> Option<bool> {
    open_regular(path).ok().map(|file| matches!(file.file().try_lock_shared(), Err(TryLockError::WouldBlock)))
}

#[cfg(unix)]
pub(super) fn is_running(pid: i64) -> bool {
    let pid = i32::try_from(pid).ok().filter(|pid| *pid > 0).and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
pub(super) fn is_running(_pid: i64) -> bool {
    true
}
