//! Carries out the plan of a confinement. It needs Linux and the feature `sandbox`.
//!
//! Setting up namespaces takes a process of its own, so a program is confined by starting it through the `sayso`
//! binary, whose `run` calls [`run`].

mod error;
mod layout;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod linux;
mod machine;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
pub mod proxy;
mod trial;
#[cfg(not(all(feature = "sandbox", target_os = "linux")))]
mod unsupported;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

pub use error::SandboxError;
pub use layout::Layout;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
pub use linux::{Broker, inner_stage, job_from, run, try_here};
pub use machine::{machine, variables};
use sayso_domain::plan::{Destination, Needs, Refusal};
pub use trial::{PassedTrials, try_with};
#[cfg(not(all(feature = "sandbox", target_os = "linux")))]
pub use unsupported::{Broker, inner_stage, job_from, run, try_here};

/// The exit status of a run that could not be confined.
pub const CANNOT_CONFINE: u8 = 125;

/// Decides which hosts a confined program reaches through the proxy.
pub trait HostGate: Send + Sync {
    /// Those addresses of `destination` that the program may connect to. It may wait for a person's answer.
    ///
    /// `resolve` is called only once the name is allowed, since a look-up tells the world the name.
    fn admit(
        &self,
        destination: &Destination,
        resolve: &dyn Fn() -> Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal>;
}

/// Makes the jobs that a [`Broker`] hands out.
pub trait JobSource: Send + Sync {
    /// The job of a program that has these needs, and would get these variables.
    fn job(&self, needs: &Needs, variables: BTreeMap<String, String>) -> Result<Job, SandboxError>;
}

/// All that one confined run needs besides its program.
#[non_exhaustive]
pub struct Job {
    /// What the program can reach.
    pub layout: Layout,
    /// The folder that it starts in, if that is not this process's.
    pub cwd: Option<PathBuf>,
    /// Runs with the same text here share one loopback network.
    pub network: String,
    /// sayso's state folder, where the runs under way are recorded.
    pub state: PathBuf,
    /// Judges the hosts that the program asks the proxy for.
    pub gate: Arc<dyn HostGate>,
}

impl Job {
    /// A job with the given parts.
    pub fn new(layout: Layout, network: String, state: PathBuf, gate: Arc<dyn HostGate>) -> Self {
        Self { layout, cwd: None, network, state, gate }
    }
}

/// What this kernel enforces beyond what every sandbox does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Enforcement {
    /// The version of Landlock's interface.
    pub landlock: u32,
}

impl Enforcement {
    /// Whether a confined program is kept from signalling other processes.
    pub fn scopes_signals(self) -> bool {
        self.landlock >= 6
    }

    /// Whether it is also kept from the sockets that appear in an open folder after it starts.
    pub fn scopes_sockets(self) -> bool {
        self.landlock >= 9
    }
}
