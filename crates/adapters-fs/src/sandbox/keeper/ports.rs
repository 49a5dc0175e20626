//! One loopback: a port in use on the machine is in use inside, and a confined server's opens on the machine.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustix::net::{AddressFamily, SocketFlags, SocketType, sockopt};
use sayso_domain::plan::is_published_by_default;

use crate::sandbox::kernel::{Kernel, Listener, Side};
use crate::sandbox::proxy::{self, Proxy, Serving};
use crate::sandbox::run::Run;

const BACKLOG: i32 = 1024;
const LOOK_EVERY: Duration = Duration::from_millis(100);
const IPV4: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const IPV6: IpAddr = IpAddr::V6(Ipv6Addr::LOCALHOST);

/// The ports belong to the session, so the end of one run drops no connection of another.
pub(super) struct Ports {
    kernel: Arc<dyn Kernel>,
    open: Mutex<Open>,
    /// The runs that have a process left, the latest last.
    runs: Mutex<Vec<(Arc<Run>, Proxy)>>,
    has_runs: Condvar,
}

#[derive(Default)]
struct Open {
    /// The inodes of the keeper's own listeners on both sides. They stand for no server.
    own: BTreeSet<u32>,
    /// Inside, for the machine's servers.
    forwarded: BTreeMap<SocketAddr, Serving>,
    /// On the machine, for the session's servers.
    published: BTreeMap<SocketAddr, Serving>,
    /// The ports of the session's servers that have been published, or that a note says are not.
    told: BTreeSet<u16>,
}

impl Ports {
    /// The kernel tells nobody of a new listener, so a thread looks for them while anything runs.
    pub(super) fn start(kernel: Arc<dyn Kernel>) -> io::Result<Arc<Self>> {
        let (open, runs, has_runs) = Default::default();
        let ports = Arc::new(Self { kernel, open, runs, has_runs });
        let watched = Arc::clone(&ports);
        std::thread::Builder::new().spawn(move || {
            loop {
                watched.has_runs.wait_while(&mut watched.runs.lock(), |runs| runs.is_empty());
                std::thread::sleep(LOOK_EVERY);
                watched.update();
            }
        })?;
        Ok(ports)
    }

    /// A listener of the keeper's own inside the session's network, on a free port.
    pub(super) fn listen_inside(&self) -> io::Result<TcpListener> {
        self.listen(Side::Session, SocketAddr::new(IPV4, 0), &mut self.open.lock().own)
    }

    pub(super) fn join(self: &Arc<Self>, run: &Arc<Run>, proxy: &Proxy) {
        self.runs.lock().push((Arc::clone(run), proxy.clone()));
        self.has_runs.notify_one();
        self.update();
    }

    pub(super) fn leave(self: &Arc<Self>, run: &Arc<Run>) {
        self.runs.lock().retain(|(other, _)| !Arc::ptr_eq(other, run));
        if !self.open.lock().published.is_empty() {
            self.update();
        }
    }

    /// Brings both sides in line with who listens now. What fails is tried again the next time.
    pub(super) fn update(self: &Arc<Self>) {
        let mut open = self.open.lock();
        let listeners = [Side::Machine, Side::Session].map(|side| self.kernel.listeners(side));
        let [Ok(on_machine), Ok(inside)] = listeners else { return };
        let seen: BTreeSet<u32> = on_machine.iter().chain(&inside).map(|listener| listener.inode).collect();
        open.own.retain(|inode| seen.contains(inode));
        let [on_machine, inside] = [on_machine, inside].map(|listeners| {
            let servers = listeners.iter().filter(|listener| !open.own.contains(&listener.inode));
            servers.flat_map(on_loopback).collect::<BTreeSet<SocketAddr>>()
        });
        open.forwarded.retain(|address, _| on_machine.contains(address));
        open.published.retain(|address, _| inside.contains(address));
        open.told.retain(|port| inside.iter().any(|address| address.port() == *port));
        for address in on_machine.difference(&inside) {
            if !open.forwarded.contains_key(address) {
                let serving = self.forward(*address, &mut open.own);
                open.forwarded.extend(serving.map(|serving| (*address, serving)));
            }
        }
        for address in inside.difference(&on_machine) {
            if !open.published.contains_key(address) {
                self.publish(*address, &mut open);
            }
        }
    }

    fn forward(self: &Arc<Self>, address: SocketAddr, own: &mut BTreeSet<u32>) -> io::Result<Serving> {
        let ports = Arc::downgrade(self);
        let asker = move || Weak::upgrade(&ports)?.run_for(address.port()).map(|(_, proxy)| proxy);
        proxy::forward(self.listen(Side::Session, address, own)?, address.port(), asker)
    }

    fn publish(&self, address: SocketAddr, open: &mut Open) {
        let port = address.port();
        let Some((run, _)) = self.run_for(port) else { return };
        if !is_published_by_default(port) && !run.terms.network.published_ports.contains(&port) {
            if open.told.insert(port) {
                run.note(format!(
                    "port {port} is that of a well-known service, so only this session can connect to it. \
                     The setting `sandbox.publish` opens it on the machine"
                ));
            }
            return;
        }
        let kernel = Arc::clone(&self.kernel);
        let socket = move || kernel.socket(family_of(address), SocketType::STREAM);
        let listener = self.listen(Side::Machine, address, &mut open.own);
        let Ok(serving) = listener.and_then(|listener| proxy::publish(listener, address, socket)) else {
            return;
        };
        open.published.insert(address, serving);
        if open.told.insert(port) {
            run.job.gate.record_published(port);
        }
    }

    /// The kernel does not say which run a connection is from. The runs of a session share their ports anyway.
    fn run_for(&self, port: u16) -> Option<(Arc<Run>, Proxy)> {
        let approved = format!("localhost:{port}");
        let runs = self.runs.lock();
        runs.iter()
            .max_by_key(|(run, _)| (run.needs.approved_hosts.contains(&approved), run.is_in_call()))
            .cloned()
    }

    fn listen(&self, side: Side, address: SocketAddr, own: &mut BTreeSet<u32>) -> io::Result<TcpListener> {
        let family = family_of(address);
        let socket: OwnedFd = match side {
            Side::Machine => {
                rustix::net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None)?
            }
            Side::Session => self.kernel.socket(family, SocketType::STREAM)?,
        };
        sockopt::set_socket_reuseaddr(&socket, true)?;
        rustix::net::bind(&socket, &address)?;
        rustix::net::listen(&socket, BACKLOG)?;
        own.insert(rustix::fs::fstat(socket.as_fd())?.st_ino as u32);
        Ok(socket.into())
    }
}

/// The addresses of loopback at which `listener` answers.
fn on_loopback(listener: &Listener) -> impl Iterator<Item = SocketAddr> {
    let bound = listener.address.ip();
    let takes = move |address: &IpAddr| {
        let is_of_family =
            bound.is_ipv4() == address.is_ipv4() || (bound.is_ipv6() && !listener.is_only_ipv6);
        bound == *address || (bound.is_unspecified() && is_of_family)
    };
    [IPV4, IPV6].into_iter().filter(takes).map(|address| SocketAddr::new(address, listener.address.port()))
}

fn family_of(address: SocketAddr) -> AddressFamily {
    if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 }
}
