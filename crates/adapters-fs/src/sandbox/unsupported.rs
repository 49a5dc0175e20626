//! Where there is no sandbox, nothing runs.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::{Enforcement, Job, JobSource, RunRequest, Running, SandboxError, Scope};

/// Fails, since this build cannot confine.
pub fn run(_scope: &Scope, _request: RunRequest, _program: &[OsString]) -> Result<ExitCode, SandboxError> {
    Err(SandboxError::Unsupported)
}

/// Fails, since this build cannot confine.
pub fn try_here(_scope: Option<&Scope>) -> Result<Enforcement, SandboxError> {
    Err(SandboxError::Unsupported)
}

/// `None`, since this build starts no such process.
pub fn play_role(_source: &'static dyn JobSource) -> Option<ExitCode> {
    None
}

pub(super) fn greet(_scope: &Scope) -> Option<Enforcement> {
    None
}

/// Nothing, since this build confines nothing.
pub fn running(_state: &Path) -> Vec<Running> {
    Vec::new()
}

/// Nothing, since this build confines nothing.
pub fn stop(_state: &Path, _is_chosen: &dyn Fn(&Scope) -> bool) -> Vec<Running> {
    Vec::new()
}

/// Does nothing, since this build watches nothing.
pub fn before_outside_call(_state: &Path, _call: &str, _paths: Vec<String>) {}

/// Does nothing, since this build watches nothing.
pub fn after_outside_call(_state: &Path, _call: &str) {}

/// Fails, since this build cannot confine.
pub fn job_from(_address: &str, _request: &RunRequest) -> Result<Job, SandboxError> {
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
