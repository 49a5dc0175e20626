//! What the keeper needs from the kernel.

use std::io;
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{AddressFamily, SocketType};

use super::Process;
use super::layout::Mount;

/// The walls around one session.
pub(super) trait Kernel: Send + Sync {
    /// What one run needs in order to get in.
    fn entrance(&self) -> io::Result<Vec<OwnedFd>>;

    /// A new socket in the session's network.
    fn socket(&self, family: AddressFamily, kind: SocketType) -> io::Result<OwnedFd>;

    /// The TCP sockets that listen on one side of the walls.
    fn listeners(&self, side: Side) -> io::Result<Vec<Listener>>;

    /// The session's processes.
    fn processes(&self) -> Vec<Process>;

    /// Whether any process of one run still lives.
    fn is_occupied(&self, cell: &Cell) -> bool;

    /// Ends every process of one run, and waits for that.
    fn end(&self, cell: &Cell, notice: Notice);

    /// Whether one run still has a mount at `path`.
    fn is_mounted(&self, cell: &Cell, path: &str) -> bool;

    /// Adds `mounts` to a run that has started. Each is read-only, or a draft file that the run has had.
    fn mount(&self, cell: &Cell, mounts: &[Mount]) -> io::Result<()>;

    /// It can be read once the walls are gone, and all that was in them.
    fn downfall(&self) -> BorrowedFd<'_>;
}

/// What processes get before they are killed.
#[derive(Clone, Copy)]
pub(super) enum Notice {
    /// A signal and a moment, in which git removes its locks.
    Short,
    None,
}

#[derive(Clone, Copy)]
pub(super) enum Side {
    Machine,
    Session,
}

pub(super) struct Listener {
    pub address: SocketAddr,
    /// Otherwise one on `::` answers at IPv4 addresses too.
    pub is_only_ipv6: bool,
    pub inode: u32,
}

/// The keeper's hold on one run's own file system.
pub(super) struct Cell {
    pub namespace: OwnedFd,
    pub root: OwnedFd,
    /// The folder of its drafts.
    pub drafts: OwnedFd,
}

impl Cell {
    pub(super) fn descriptors(&self) -> [BorrowedFd<'_>; 3] {
        [self.namespace.as_fd(), self.root.as_fd(), self.drafts.as_fd()]
    }

    pub(super) fn from_descriptors(mut descriptors: impl Iterator<Item = OwnedFd>) -> Option<Self> {
        Some(Self { namespace: descriptors.next()?, root: descriptors.next()?, drafts: descriptors.next()? })
    }
}
