//! Finds out whether confinement works, by having the binary confine itself.

use std::path::Path;
use std::process::Command;

use super::enforcement::{Enforcement, trial};
use super::{SandboxError, Scope, greet};

/// What `sayso run` would enforce, if `binary` were started from this process.
pub fn try_with(binary: &Path) -> Result<Enforcement, SandboxError> {
    trial(Command::new(binary).args(["run", "--try"]))
}

/// Whether a run in `scope` can start now. If it has no keeper, `binary` starts one.
pub fn make_ready(binary: &Path, scope: &Scope) -> Result<Enforcement, SandboxError> {
    check_owner(&scope.root)?;
    greet(scope).map_or_else(
        || {
            let mut command = Command::new(binary);
            command.args(["run", "--try", &format!("--session={}", scope.session), "--root"]);
            trial(command.arg(&scope.root))
        },
        Ok,
    )
}

/// Fails if this process can write the project at `root` only by a privilege that the sandbox takes away.
pub fn check_owner(root: &Path) -> Result<(), SandboxError> {
    #[cfg(unix)]
    if let Ok(status) = rustix::fs::stat(root)
        && rustix::process::geteuid().is_root()
        && status.st_uid != 0
    {
        return Err(SandboxError::ForeignProject { owner: status.st_uid });
    }
    #[cfg(not(unix))]
    let _ = root;
    Ok(())
}
