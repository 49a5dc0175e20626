//! What a run asks for, and who makes its plan.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use sayso_domain::plan::{Destination, Needs, Refusal};
use serde::{Deserialize, Serialize};

use super::{SandboxError, Terms};

/// Decides which hosts a confined program reaches.
pub trait HostGate: Send + Sync {
    /// Those addresses of `destination` that the program may connect to. It may wait for a person's answer.
    ///
    /// `resolve` is called only once the name is allowed, since a look-up tells the world the name.
    fn admit(
        &self,
        destination: &Destination,
        resolve: &dyn Fn() -> Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal>;

    /// Has it logged that a confined server's port is now open on the machine's loopback.
    fn record_published(&self, port: u16);
}

/// Makes the job of each run.
pub trait JobSource: Send + Sync {
    /// The job of the run that `request` describes.
    fn job(&self, request: &RunRequest) -> Result<Job, SandboxError>;
}

/// One run's policy, as the keeper uses it.
#[derive(Clone)]
pub struct Job {
    /// Plans the run on the files as they are now. Each time it is the same policy.
    pub plan: Arc<dyn Fn() -> Result<Terms, SandboxError> + Send + Sync>,
    /// Picks from absolute paths those that the policy protects, whether or not they exist.
    pub protected: Arc<ProtectedAmong>,
    /// Judges the hosts that the program asks for.
    pub gate: Arc<dyn HostGate>,
}

type ProtectedAmong = dyn Fn(Vec<String>) -> Result<BTreeSet<String>, SandboxError> + Send + Sync;

/// What `sayso run` sends to the keeper.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRequest {
    /// Where the policy is, in a form that only the [`JobSource`] knows.
    pub policy: serde_json::Value,
    /// The needs that the caller states, as [`Needs::pairs`] gives them.
    pub needs: Vec<(String, String)>,
    /// The program and its arguments.
    pub program: Vec<String>,
    /// The caller's variables.
    pub variables: BTreeMap<String, String>,
}

impl RunRequest {
    /// `implied`, with the needs that the caller states.
    pub fn needs_with(&self, implied: Needs) -> Result<Needs, SandboxError> {
        needs_from(&self.needs, implied)
    }
}

pub(super) fn needs_from(pairs: &[(String, String)], mut needs: Needs) -> Result<Needs, SandboxError> {
    for (name, value) in pairs {
        let unknown = || SandboxError::Job(format!("`{name}={value}` is not a need of a run").into());
        needs.add(name, value).ok_or_else(unknown)?;
    }
    Ok(needs)
}

/// Whose keeper it is. The runs of one session in one project share theirs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// sayso's state folder.
    pub state: PathBuf,
    /// The session's id, which is empty for a lone run.
    pub session: String,
    /// The project root.
    pub root: PathBuf,
}

/// What still runs in one session's sandbox.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Running {
    /// The session and its project.
    pub scope: Scope,
    /// Its processes.
    pub processes: Vec<Process>,
}

/// A confined process.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// Its number inside the sandbox. Outside, that names another process.
    pub pid: u32,
    /// Its command line.
    pub command: String,
}
