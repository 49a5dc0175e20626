//! The session's listeners: each run's proxy, and the ports that stand for the machine's own.

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use parking_lot::Mutex;
use rustix::net::{AddressFamily, SocketType, sockopt};

use crate::sandbox::kernel::Kernel;
use crate::sandbox::proxy::{Proxy, Serving};

const BACKLOG: i32 = 1024;

/// The forwarded ports. They belong to the session, so the end of one run drops no connection of another.
#[derive(Default)]
pub(super) struct Ports {
    forwarded: Mutex<BTreeMap<SocketAddr, Serving>>,
}

impl Ports {
    /// Listens on each port in both families. One that a server of the session has taken stays that server's.
    pub(super) fn forward(&self, ports: &[u16], kernel: &dyn Kernel, proxy: &Proxy) {
        let mut forwarded = self.forwarded.lock();
        let loopback = [IpAddr::from(Ipv4Addr::LOCALHOST), IpAddr::from(Ipv6Addr::LOCALHOST)];
        for address in ports.iter().flat_map(|port| loopback.map(|it| SocketAddr::new(it, *port))) {
            if !forwarded.contains_key(&address) {
                let serving = listen(kernel, address).and_then(|it| proxy.forward(it, address.port()));
                forwarded.extend(serving.map(|serving| (address, serving)));
            }
        }
    }

    /// Closes them all if `is_unused`, which is asked while no run can add one.
    pub(super) fn close_if(&self, is_unused: impl FnOnce() -> bool) {
        let mut forwarded = self.forwarded.lock();
        if is_unused() {
            forwarded.clear();
        }
    }
}

/// A listener inside the session's network.
pub(super) fn listen(kernel: &dyn Kernel, address: SocketAddr) -> io::Result<TcpListener> {
    let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
    let socket = kernel.socket(family, SocketType::STREAM)?;
    sockopt::set_socket_reuseaddr(&socket, true)?;
    // The listener of an earlier run may not have closed yet.
    sockopt::set_socket_reuseport(&socket, address.port() != 0)?;
    rustix::net::bind(&socket, &address)?;
    rustix::net::listen(&socket, BACKLOG)?;
    Ok(socket.into())
}
