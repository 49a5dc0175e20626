//! One run is three processes.
//!
//! - The *front* is the one that the caller started. It passes on signals, and ends as the program ends.
//! - The *keeper* stays outside the sandbox. It makes the stand-ins, serves the proxy, and tidies up once the
//!   program and all that it left running have ended.
//! - The *inner* process enters the namespaces, gives up its rights, and becomes the program.

mod broker;
mod channel;
mod front;
mod inner;
mod keeper;
mod ledger;
mod mounts;
mod namespaces;
mod proxy;
mod restrict;
mod sockets;
mod stand_ins;

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

pub use broker::{Broker, job_from};
pub use inner::inner_stage;
use nix::sys::signal::{SigSet, Signal};
use rustix::fs::{Mode, OFlags, ResolveFlags};

use super::{Enforcement, Job, Layout, SandboxError};

/// The names under which the binary starts itself.
const KEEPER: &str = "sayso-keeper";
const INNER: &str = "sayso-inner";

/// Runs `program` confined, and returns its exit status. It never runs the program in any other way.
///
/// The binary starts itself again with the same arguments, and `job` is called only there. Its `main` must first
/// call [`inner_stage`].
pub fn run(
    program: &[OsString],
    job: impl FnOnce() -> Result<Job, SandboxError>,
) -> Result<ExitCode, SandboxError> {
    if is_started_as(KEEPER) { keeper::run(program, job) } else { front::run() }
}

/// Confines this process, which must have one thread, to nothing at all, to find out whether confinement works.
pub fn try_here() -> Result<Enforcement, SandboxError> {
    namespaces::enter(None)?;
    let layout = Layout::default();
    mounts::enter_new_root(&layout)?;
    restrict::restrict(&layout, io::stdin().as_fd())
}

fn is_started_as(name: &str) -> bool {
    std::env::args_os().next().is_some_and(|first| first == name)
}

fn own_program(name: &str) -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0(name);
    command
}

/// The signals that the front passes on to the program.
fn relayed_signals() -> SigSet {
    use Signal::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().collect()
}

/// Finds `path` without following any link, since a confined program may be changing the folders on the way.
fn locate(folder: impl AsFd, path: &str) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    rustix::fs::openat2(folder, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

/// Names the step that an error comes from.
trait During<T> {
    fn during(self, step: impl std::fmt::Display) -> Result<T, SandboxError>;
}

impl<T, E: Into<io::Error>> During<T> for Result<T, E> {
    fn during(self, step: impl std::fmt::Display) -> Result<T, SandboxError> {
        self.map_err(|error| SandboxError::Step { step: step.to_string(), source: error.into() })
    }
}
