//! The namespaces of a run, and the listeners in its network.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::os::fd::OwnedFd;

use nix::sched::{CloneFlags, setns, unshare};
use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, sockopt};

use super::During;
use crate::sandbox::SandboxError;

/// The namespaces that the runs of one session share.
pub(super) struct Shared {
    pub user: OwnedFd,
    pub network: OwnedFd,
}

/// Joins the session's namespaces or makes them, and makes this run's own for mounts and System V IPC.
pub(super) fn enter(joined: Option<Shared>) -> Result<Shared, SandboxError> {
    let shared = match joined {
        Some(shared) => {
            setns(&shared.user, CloneFlags::CLONE_NEWUSER).during("join the session's user namespace")?;
            setns(&shared.network, CloneFlags::CLONE_NEWNET).during("join the session's network")?;
            shared
        }
        None => create().map_err(|source| SandboxError::NoNamespaces { source })?,
    };
    own_mounts().map_err(|source| SandboxError::NoNamespaces { source })?;
    Ok(shared)
}

fn create() -> io::Result<Shared> {
    let user = rustix::process::geteuid().as_raw();
    let group = rustix::process::getegid().as_raw();
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNET)?;
    std::fs::write("/proc/self/setgroups", "deny")?;
    std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    raise_loopback()?;
    let own = |kind: &str| std::fs::File::open(format!("/proc/self/ns/{kind}")).map(OwnedFd::from);
    Ok(Shared { user: own("user")?, network: own("net")? })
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

pub(super) fn listen_for_proxy() -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
}

/// Listens on each port in both families. One that a server of the session has taken stays that server's.
pub(super) fn listen_on_ports(ports: &[u16]) -> Vec<(u16, TcpListener)> {
    let addresses = [IpAddr::from(Ipv4Addr::LOCALHOST), IpAddr::from(Ipv6Addr::LOCALHOST)];
    let wanted = ports.iter().flat_map(|port| addresses.map(|address| SocketAddr::new(address, *port)));
    wanted.filter_map(|address| Some((address.port(), listen_shared(address).ok()?))).collect()
}

/// Every run of the session listens on the same port, so that none depends on another.
fn listen_shared(address: SocketAddr) -> io::Result<TcpListener> {
    const BACKLOG: i32 = 128;
    let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
    let socket = rustix::net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    sockopt::set_socket_reuseport(&socket, true)?;
    rustix::net::bind(&socket, &address)?;
    rustix::net::listen(&socket, BACKLOG)?;
    Ok(socket.into())
}
