//! The namespaces that the runs of one session share.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use nix::sched::{CloneFlags, setns, unshare};
use parking_lot::Mutex;
use rustix::fs::{AtFlags, StatxAttributes, StatxFlags};
use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

use super::init::Wanted;
use super::listeners::Listeners;
use super::processes::Processes;
use super::{Group, locate, mounts, restrict};
use crate::sandbox::channel::{Channel, Received};
use crate::sandbox::enforcement::trial;
use crate::sandbox::error::During;
use crate::sandbox::kernel::{Cell, Kernel, Listener, Notice, Side};
use crate::sandbox::layout::{Layout, Mount};
use crate::sandbox::roles::Role;
use crate::sandbox::{Enforcement, Process, SandboxError};

const SHARED: CloneFlags =
    CloneFlags::CLONE_NEWUSER.union(CloneFlags::CLONE_NEWNET).union(CloneFlags::CLONE_NEWPID);

/// The keeper's hold on them. They end when it is dropped.
pub(in crate::sandbox) struct Namespaces {
    to_init: Mutex<Channel>,
    init: OwnedFd,
    processes: Processes,
    /// The machine's and the session's.
    listeners: Mutex<[Listeners; 2]>,
}

impl Namespaces {
    /// Makes them, and says what a trial inside them enforced.
    pub(in crate::sandbox) fn found() -> Result<(Self, Enforcement), SandboxError> {
        let (own_end, other_end) = UnixStream::pair().during("make a socket")?;
        let enforcement = trial(Role::Founder.command().env_clear().stdin(OwnedFd::from(other_end)))?;
        let to_init = Channel::from(own_end);
        let init = obtain(&to_init, &Wanted::Init).during("reach the sandbox's first process")?;
        let folder = obtain(&to_init, &Wanted::Processes { is_writable: false })
            .map_err(|source| SandboxError::NoProcesses { source })?;
        let sockets = Listeners::socket().and_then(|own| Ok([own, obtain(&to_init, &Wanted::Listeners)?]));
        let listeners = Mutex::new(sockets.during("look for listening sockets")?.map(Listeners::from));
        Ok((
            Self { listeners, to_init: Mutex::new(to_init), init, processes: Processes { folder } },
            enforcement,
        ))
    }
}

fn obtain(init: &Channel, wanted: &Wanted) -> io::Result<OwnedFd> {
    let mut reply = init.exchange::<Option<i32>>(wanted)?;
    reply.descriptors.next().ok_or_else(|| io::Error::from_raw_os_error(reply.message.unwrap_or_default()))
}

impl Kernel for Namespaces {
    fn entrance(&self) -> io::Result<Vec<OwnedFd>> {
        // Debuggers and a browser's own sandbox write to their processes' files. But whoever owns the rest of
        // `/proc` could change the kernel's settings there.
        let is_writable = rustix::fs::stat("/proc/sys")?.st_uid != rustix::process::geteuid().as_raw();
        Ok(vec![self.init.try_clone()?, obtain(&self.to_init.lock(), &Wanted::Processes { is_writable })?])
    }

    fn socket(&self, family: AddressFamily, kind: SocketType) -> io::Result<OwnedFd> {
        obtain(&self.to_init.lock(), &Wanted::Socket { family: family.as_raw(), kind: kind.as_raw() })
    }

    fn listeners(&self, side: Side) -> io::Result<Vec<Listener>> {
        let [machine, session] = &*self.listeners.lock();
        match side {
            Side::Machine => machine.tcp(),
            Side::Session => session.tcp(),
        }
    }

    fn processes(&self) -> Vec<Process> {
        self.processes.list()
    }

    fn is_occupied(&self, cell: &Cell) -> bool {
        self.processes.in_namespace(&cell.namespace).is_none_or(|found| !found.is_empty())
    }

    fn end(&self, cell: &Cell, notice: Notice) {
        self.processes.end(&cell.namespace, notice);
    }

    fn is_mounted(&self, cell: &Cell, path: &str) -> bool {
        let status = |file: OwnedFd| rustix::fs::statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::empty());
        let found = locate(&cell.root, path.trim_start_matches('/')).and_then(status);
        found.is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
    }

    fn mount(&self, cell: &Cell, mounts: &[Mount]) -> io::Result<()> {
        let (channel, mut mender) = Channel::to_child(Role::Mender.command())?;
        let sent = channel.send(&mounts, &[self.init.as_fd(), cell.namespace.as_fd(), cell.root.as_fd()]);
        drop(channel);
        if mender.wait()?.success() { sent } else { Err(io::Error::other("a mount could not be restored")) }
    }

    fn downfall(&self) -> BorrowedFd<'_> {
        self.init.as_fd()
    }
}

/// The founder's part: it makes the namespaces, leaves the first process in them, and confines itself as a trial.
pub(in crate::sandbox) fn found() -> Result<(), SandboxError> {
    create().map_err(|source| SandboxError::NoNamespaces { source })?;
    // It must have this process's rights in the namespaces, which only root keeps across `exec`.
    hand_down_capabilities().map_err(|source| SandboxError::NoNamespaces { source })?;
    let mut init = Role::Init.command();
    init.stdout(Stdio::null()).stderr(Stdio::null()).spawn().during("start the sandbox's first process")?;
    own_mounts().map_err(|source| SandboxError::NoNamespaces { source })?;
    let layout = Layout::default();
    mounts::enter_new_root(mounts::NewRoot::new(None).during("make the sandbox's root")?, &layout)?;
    let enforcement = restrict(&layout, Group::Own)?;
    let report = serde_json::to_vec(&enforcement).during("report")?;
    io::stdout().write_all(&report).during("report")
}

/// Joins the namespaces of `init`, and returns the new one that holds this run's mounts.
pub(super) fn join(init: &OwnedFd) -> Result<OwnedFd, SandboxError> {
    setns(init, SHARED).during("join the session's namespaces")?;
    own_mounts().map_err(|source| SandboxError::NoNamespaces { source })?;
    Ok(std::fs::File::open("/proc/self/ns/mnt").during("open the run's namespace")?.into())
}

/// The mender's part.
pub(in crate::sandbox) fn mend() -> Result<(), SandboxError> {
    let orders =
        Channel::to_parent().and_then(|keeper| keeper.receive::<Vec<Mount>>()).during("take orders")?;
    let Some(Received { message: wanted, descriptors }) = orders else { return Ok(()) };
    let given =
        <[OwnedFd; 3]>::try_from(descriptors.collect::<Vec<_>>()).map_err(|_| io::ErrorKind::InvalidData);
    let [init, namespace, root] = given.during("take the run's namespaces")?;
    let own_root = std::fs::File::open("/").during("open the root")?;
    setns(init, CloneFlags::CLONE_NEWUSER).during("join the session's namespaces")?;
    setns(namespace, CloneFlags::CLONE_NEWNS).during("join the run's namespace")?;
    // A remount goes through `/proc/self`, which the session's own `/proc` lacks.
    rustix::process::fchdir(own_root).and_then(|()| rustix::process::chroot(".")).during("keep the root")?;
    wanted
        .iter()
        .try_for_each(|mount| mounts::restore(&root, mount).during(format_args!("mount {}", mount.path)))
}

fn create() -> io::Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let group = rustix::process::getegid().as_raw();
    unshare(SHARED | CloneFlags::CLONE_NEWNS)?;
    std::fs::write("/proc/self/setgroups", "deny")?;
    std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    raise_loopback()
}

fn hand_down_capabilities() -> io::Result<()> {
    let needed = rustix::thread::CapabilitySet::SYS_ADMIN;
    let mut sets = rustix::thread::capabilities(None)?;
    sets.inheritable = needed;
    rustix::thread::set_capabilities(None, sets)?;
    Ok(rustix::thread::configure_capability_in_ambient_set(needed, true)?)
}

fn own_mounts() -> io::Result<()> {
    unshare(CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWIPC)?;
    // A file system that is mounted later must not turn up, writable, inside a read-only folder.
    Ok(mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?)
}

/// Sends one `RTM_NEWLINK` that sets `IFF_UP` on the first interface. The ioctl for this needs unsafe code.
fn raise_loopback() -> io::Result<()> {
    use nix::libc::{IFF_UP, NLM_F_ACK, NLM_F_REQUEST, RTM_NEWLINK};

    const LENGTH: u32 = 32;
    const LOOPBACK_INDEX: u32 = 1;
    let flags = (NLM_F_REQUEST | NLM_F_ACK) as u16;
    let header = [&LENGTH.to_ne_bytes()[..], &RTM_NEWLINK.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8]];
    let link = [&[0; 4][..], &LOOPBACK_INDEX.to_ne_bytes(), &IFF_UP.to_ne_bytes(), &IFF_UP.to_ne_bytes()];
    let socket =
        rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, None)?;
    rustix::net::send(&socket, &[header, link].concat().concat(), SendFlags::empty())?;
    let mut reply = [0; 20];
    rustix::net::recv(&socket, &mut reply, RecvFlags::empty())?;
    let [.., a, b, c, d] = reply;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        negated => Err(io::Error::from_raw_os_error(-negated)),
    }
}
