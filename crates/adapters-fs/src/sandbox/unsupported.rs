//! Where there is no sandbox, nothing runs.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use sayso_domain::plan::Needs;

use super::{Enforcement, Job, JobSource, SandboxError};

/// Fails, since this build cannot confine.
pub fn run(
    _program: &[OsString],
    _job: impl FnOnce() -> Result<Job, SandboxError>,
) -> Result<ExitCode, SandboxError> {
    Err(SandboxError::Unsupported)
}

/// Fails, since this build cannot confine.
pub fn try_here() -> Result<Enforcement, SandboxError> {
    Err(SandboxError::Unsupported)
}

/// `None`, since this build starts no such process.
pub fn inner_stage() -> Option<ExitCode> {
    None
}

/// Fails, since this build cannot confine.
pub fn job_from(_address: &str, _needs: Needs) -> Result<Job, SandboxError> {
    Err(SandboxError::Unsupported)
}

/// There is none, since this build cannot confine.
pub enum Broker {}

impl Broker {
    /// Fails.
    pub fn start(_source: Arc<dyn JobSource>) -> Result<Self, SandboxError> {
        Err(SandboxError::Unsupported)
    }

    /// What [`job_from`] takes.
    pub fn address(&self) -> &str {
        match *self {}
    }
}
