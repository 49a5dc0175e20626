//! Finds out whether confinement works, by having the binary confine itself.

use std::path::Path;
use std::process::{Command, Stdio};

use super::{Enforcement, SandboxError};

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
