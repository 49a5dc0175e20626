//! Carries out the plan of a confinement. It needs Linux and the feature `sandbox`.
//!
//! Setting up namespaces takes processes of their own, so a program is confined by starting it through the `sayso`
//! binary, by its subcommand `run`. That asks the session's keeper for a plan, enters the sandbox and starts the
//! program.

#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod broker;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod channel;
mod enforcement;
mod error;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod front;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod git;
mod job;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod keeper;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod kernel;
mod layout;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod linux;
mod machine;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod play;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod programs;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod provenance;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
pub mod proxy;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod roles;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod run;
mod terms;
mod trial;
#[cfg(not(all(feature = "sandbox", target_os = "linux")))]
mod unsupported;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
mod watch;

pub use enforcement::Enforcement;
pub use error::SandboxError;
pub use job::{HostGate, Job, JobSource, Process, RunRequest, Running, Scope};
#[cfg(all(feature = "sandbox", target_os = "linux"))]
use keeper::greet;
pub use machine::{machine, variables};
pub use terms::Terms;
pub use trial::{check_owner, make_ready, try_with};
#[cfg(not(all(feature = "sandbox", target_os = "linux")))]
pub use unsupported::*;
#[cfg(all(feature = "sandbox", target_os = "linux"))]
pub use {
    broker::{Broker, job_from},
    front::{run, try_here},
    keeper::{after_outside_call, before_outside_call, running, stop},
    play::play_role,
};

/// The exit status of a run that could not be confined.
pub const CANNOT_CONFINE: u8 = 125;
