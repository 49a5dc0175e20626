//! The first process of a session's PID namespace.
//!
//! It collects orphans, and makes for the keeper what can only be made inside. It ends when the keeper does, and
//! the kernel then ends every confined process.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::mount::MountAttrFlags;
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use rustix::process::{PidfdFlags, WaitOptions};
use serde::{Deserialize, Serialize};

use super::listeners::Listeners;
use super::mounts::file_system;
use crate::sandbox::SandboxError;
use crate::sandbox::channel::Channel;
use crate::sandbox::error::During;

/// A descriptor that the keeper wants.
#[derive(Serialize, Deserialize)]
pub(super) enum Wanted {
    /// One for this process itself.
    Init,
    /// A new mount of the session's `/proc`.
    Processes {
        is_writable: bool,
    },
    /// A socket for asking who listens in the session's network.
    Listeners,
    Socket {
        family: u16,
        kind: u32,
    },
}

pub(in crate::sandbox) fn be_init() -> Result<(), SandboxError> {
    serve().during("serve the keeper")
}

fn serve() -> io::Result<()> {
    let keeper = Channel::to_parent()?;
    let orphans = SigSet::from(Signal::SIGCHLD);
    orphans.thread_block()?;
    let endings = SignalFd::with_flags(&orphans, SfdFlags::SFD_NONBLOCK)?;
    loop {
        let mut waiting = [PollFd::new(&keeper, PollFlags::IN), PollFd::new(&endings, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
        while endings.read_signal()?.is_some() {
            while matches!(rustix::process::wait(WaitOptions::NOHANG), Ok(Some(_))) {}
        }
        if waiting[0].revents().is_empty() {
            continue;
        }
        let Some(request) = keeper.receive::<Wanted>()? else { return Ok(()) };
        match make(&request.message) {
            Ok(descriptor) => keeper.send(&None::<i32>, &[descriptor.as_fd()])?,
            Err(error) => keeper.send(&error.raw_os_error(), &[])?,
        }
    }
}

fn make(wanted: &Wanted) -> io::Result<OwnedFd> {
    Ok(match *wanted {
        Wanted::Init => rustix::process::pidfd_open(rustix::process::getpid(), PidfdFlags::empty())?,
        Wanted::Processes { is_writable } => {
            let mut attributes = MountAttrFlags::MOUNT_ATTR_NODEV | MountAttrFlags::MOUNT_ATTR_NOEXEC;
            attributes.set(MountAttrFlags::MOUNT_ATTR_RDONLY, !is_writable);
            file_system("proc", &[], attributes)?
        }
        Wanted::Listeners => Listeners::socket()?,
        Wanted::Socket { family, kind } => {
            let (family, kind) = (AddressFamily::from_raw(family), SocketType::from_raw(kind));
            rustix::net::socket_with(family, kind, SocketFlags::CLOEXEC, None)?
        }
    })
}
