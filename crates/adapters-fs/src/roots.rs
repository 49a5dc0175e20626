//! Where a host's session started, for a host whose later payloads do not say.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::files::VersionedFile;
use crate::files::digest;

/// A session that is resumed after this long starts again, and is recorded again.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    cwd: Option<PathBuf>,
}

/// The folder `sessions` in the state folder.
#[derive(Debug, Clone)]
pub struct SessionRoots {
    folder: PathBuf,
}

impl SessionRoots {
    /// The records in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("sessions") }
    }

    fn file(&self, session: &str) -> VersionedFile {
        VersionedFile { path: self.folder.join(format!("{}.json", digest(session.as_bytes()))) }
    }

    /// Records that `session` started in `cwd`.
    pub fn record(&self, session: &str, cwd: &Path) -> io::Result<()> {
        crate::files::sweep(&self.folder, KEPT_FOR);
        self.file(session).write(&Stored { cwd: Some(cwd.to_owned()) })
    }

    /// Where `session` started, if that was recorded.
    pub fn find(&self, session: &str) -> Option<PathBuf> {
        self.file(session).read::<Stored>().ok()?.cwd
    }
}
