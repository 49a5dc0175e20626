//! Finds out whether confinement works, by having the binary confine itself.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Enforcement, SandboxError};
use crate::files::digest;
use crate::files::{sweep, write_private};

const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

/// What `sayso run` would enforce, if `binary` were started from this process.
pub fn try_with(binary: &Path) -> Result<Enforcement, SandboxError> {
    if !cfg!(target_os = "linux") {
        return Err(SandboxError::Unsupported);
    }
    let failed = |source| SandboxError::Step { step: format!("run {}", binary.display()), source };
    let output = Command::new(binary).args(["run", "--try"]).stdin(Stdio::null()).output().map_err(failed)?;
    if output.status.success() {
        return serde_json::from_slice(&output.stdout).map_err(|error| failed(error.into()));
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let why = match said.trim().trim_start_matches("sayso: ") {
        "" => format!("the trial ended with {}", output.status),
        why => why.to_owned(),
    };
    Err(SandboxError::Trial { why })
}

/// The hosts' sessions in which a trial has passed, since one takes longer than all the rest of a hook.
///
/// A record that is no longer true opens nothing: a program that cannot be confined does not run.
#[derive(Debug, Clone)]
pub struct PassedTrials {
    folder: PathBuf,
}

impl PassedTrials {
    /// The records in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("trials") }
    }

    /// Whether a trial has passed in `session`.
    pub fn has(&self, session: &str) -> bool {
        self.file(session).exists()
    }

    /// Records that one has.
    pub fn record(&self, session: &str) -> io::Result<()> {
        sweep(&self.folder, KEPT_FOR);
        write_private(&self.file(session), b"")
    }

    /// Has `session` try again.
    pub fn forget(&self, session: &str) -> io::Result<()> {
        fs_err::remove_file(self.file(session))
    }

    fn file(&self, session: &str) -> PathBuf {
        self.folder.join(digest(session.as_bytes()))
    }
}
