//! The kernel's side of the sandbox, on Linux.
//!
//! A session's runs share a user, a network and a PID namespace. Each run has its own mounts, Landlock rules and
//! system call filter.

mod filter;
mod init;
mod listeners;
mod mounts;
mod namespaces;
mod processes;
mod restrict;
mod sockets;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

pub(super) use init::be_init;
pub(super) use mounts::{HELPERS, OWN_PROGRAM};
pub(super) use namespaces::{Namespaces, found, mend};
use rustix::fs::{Mode, OFlags, ResolveFlags};
pub(super) use sockets::mask_listening;

use super::SandboxError;
use super::error::During;
use super::kernel::Cell;
use super::layout::Layout;

/// The process group that a confined program runs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    /// One of its own, so that `kill 0` reaches nothing outside.
    Own,
    /// The caller's, which has the terminal. `kill 0` is refused.
    Terminal,
}

impl Group {
    pub(super) fn for_this_process() -> Self {
        let status = std::fs::read("/proc/self/stat").unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        // After its name come its state, parent, group, session, terminal, and that terminal's foreground group.
        let fields: Vec<&str> = status.rsplit(") ").next().unwrap_or_default().split(' ').collect();
        if fields.get(2).is_some_and(|group| fields.get(5) == Some(group)) {
            Self::Terminal
        } else {
            Self::Own
        }
    }
}

/// Confines this process, which must have one thread. Its children are processes of the session.
pub(super) fn enter(
    mut entrance: impl Iterator<Item = OwnedFd>,
    layout: &Layout,
    cwd: &Path,
    group: Group,
) -> Result<Cell, SandboxError> {
    let given = entrance.next().zip(entrance.next()).ok_or(io::ErrorKind::InvalidData);
    let (init, processes) = given.during("take the session's namespaces")?;
    let namespace = namespaces::join(&init)?;
    let (root, drafts) = mounts::enter_new_root(layout, Some(processes))?;
    std::env::set_current_dir(cwd).during(format_args!("enter {} in the sandbox", cwd.display()))?;
    restrict::restrict(layout, group)?;
    Ok(Cell { namespace, root, drafts })
}

/// Finds `path` without following any link, since a confined program may be changing the folders on the way.
pub(super) fn locate(folder: impl AsFd, path: impl rustix::path::Arg) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    rustix::fs::openat2(folder, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}
