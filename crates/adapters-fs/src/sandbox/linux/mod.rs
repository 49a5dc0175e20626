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

pub(super) use init::be_init;
pub(super) use mounts::{HELPERS, OWN_PROGRAM};
pub(super) use namespaces::{Namespaces, found, mend};
pub(super) use restrict::restrict;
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

/// This process, once it is in the session's namespaces. Its children are then processes of the session.
pub(super) struct Joined {
    namespace: OwnedFd,
    root: mounts::NewRoot,
}

impl Joined {
    /// The process must have one thread.
    pub(super) fn through(mut entrance: impl Iterator<Item = OwnedFd>) -> Result<Self, SandboxError> {
        let given = entrance.next().zip(entrance.next()).ok_or(io::ErrorKind::InvalidData);
        let (init, processes) = given.during("take the session's namespaces")?;
        let namespace = namespaces::join(&init)?;
        Ok(Self { namespace, root: mounts::NewRoot::new(Some(processes)).during("make the sandbox's root")? })
    }

    /// Makes `layout` its whole file system. It still has to [`restrict`] itself.
    pub(super) fn build(self, layout: &Layout) -> Result<Cell, SandboxError> {
        let (root, drafts) = mounts::enter_new_root(self.root, layout)?;
        Ok(Cell { namespace: self.namespace, root, drafts })
    }
}

/// Finds `path` without following any link, since a confined program may be changing the folders on the way.
pub(super) fn locate(folder: impl AsFd, path: impl rustix::path::Arg) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    rustix::fs::openat2(folder, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}
