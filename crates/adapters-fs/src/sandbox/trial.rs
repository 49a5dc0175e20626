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
    greet(scope).map_or_else(
        || {
            let mut command = Command::new(binary);
            command.args(["run", "--try", &format!("--session={}", scope.session), "--root"]);
            trial(command.arg(&scope.root))
        },
        Ok,
    )
}
