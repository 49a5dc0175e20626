//! What a process that has confined itself reports.

use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::SandboxError;

/// What this kernel enforces beyond what every sandbox does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enforcement {
    /// The version of Landlock's interface.
    pub landlock: u32,
}

impl Enforcement {
    /// Whether a confined program is kept from the sockets that appear in an open folder after it starts.
    pub fn scopes_sockets(self) -> bool {
        self.landlock >= 9
    }
}

/// Runs `command`, which confines itself, and reads its report.
pub(super) fn trial(command: &mut Command) -> Result<Enforcement, SandboxError> {
    if !cfg!(target_os = "linux") {
        return Err(SandboxError::Unsupported);
    }
    let step = format!("run {}", command.get_program().display());
    let failed = |source| SandboxError::Step { step: step.clone(), source };
    let output = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output().map_err(failed)?;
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
