//! The way out of the sandbox's network: an HTTP proxy, and the machine's own ports that a rule names.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use rustix::event::{PollFd, PollFlags, poll};
use sayso_domain::plan::Destination;

use crate::sandbox::HostGate;

const LONGEST_HEAD: u64 = 64 << 10;
const MOST_HEADERS: usize = 128;
const MOST_REFUSALS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// These concern one hop, or are written anew.
const REPLACED_HEADERS: [&str; 5] =
    ["connection", "host", "keep-alive", "proxy-authorization", "proxy-connection"];

/// A socket that listens inside the sandbox.
pub(super) struct Listener {
    pub socket: TcpListener,
    /// The machine's port that it stands for. Without one it is the proxy.
    pub port: Option<u16>,
}

pub(super) struct Proxy {
    gate: Arc<dyn HostGate>,
    refusals: Mutex<Vec<String>>,
    /// Each forwarded connection holds this for reading.
    forwarding: RwLock<()>,
}

impl Proxy {
    pub(super) fn new(gate: Arc<dyn HostGate>) -> Self {
        Self { gate, refusals: Mutex::default(), forwarding: RwLock::default() }
    }

    pub(super) fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.refusals.lock())
    }

    pub(super) fn is_forwarding(&self) -> bool {
        self.forwarding.is_locked()
    }

    pub(super) fn finish_forwarding(&self) {
        drop(self.forwarding.write());
    }

    /// Serves each connection in a thread of its own, until `stop` can be read.
    pub(super) fn accept_until(self: &Arc<Self>, listeners: &[Listener], stop: Option<BorrowedFd<'_>>) {
        loop {
            let mut waiting: Vec<PollFd<'_>> =
                listeners.iter().map(|listener| PollFd::new(&listener.socket, PollFlags::IN)).collect();
            waiting.extend(stop.map(|stop| PollFd::from_borrowed_fd(stop, PollFlags::IN)));
            // An interrupted wait shows nothing ready, and is tried again.
            let _ = poll(&mut waiting, None);
            let is_ready = |it: &PollFd<'_>| !it.revents().is_empty();
            for (listener, _) in listeners.iter().zip(&waiting).filter(|(_, it)| is_ready(it)) {
                let Ok((client, _)) = listener.socket.accept() else { continue };
                let proxy = Arc::clone(self);
                let port = listener.port;
                // Without a thread the connection is closed, and the program sees that.
                let _ = std::thread::Builder::new().spawn(move || match port {
                    Some(port) => proxy.forward(&client, port),
                    None => proxy.relay(&client),
                });
            }
            if waiting.get(listeners.len()).is_some_and(is_ready) {
                return;
            }
        }
    }

    fn forward(&self, client: &TcpStream, port: u16) -> io::Result<()> {
        let _open = self.forwarding.read_recursive();
        let destination = Destination::parse("localhost", Some(port)).ok_or(io::ErrorKind::InvalidInput)?;
        match self.gate.admit(&destination, &|| addresses_of(&destination)) {
            Ok(addresses) => join(client, &connect(&addresses)?),
            Err(refusal) => {
                self.note(refusal.to_string());
                Ok(())
            }
        }
    }

    fn relay(&self, mut client: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(client);
        let Some(request) = Request::parse(&read_head(&mut reader)?) else {
            return respond(client, "400 Bad Request", "this is a proxy for HTTP and CONNECT");
        };
        let destination = &request.destination;
        let addresses = match self.gate.admit(destination, &|| addresses_of(destination)) {
            Ok(addresses) => addresses,
            Err(refusal) => {
                self.note(refusal.to_string());
                return respond(client, "403 Forbidden", &refusal.to_string());
            }
        };
        let mut server = match connect(&addresses) {
            Ok(server) => server,
            Err(error) => {
                return respond(client, "502 Bad Gateway", &format!("cannot reach {destination}: {error}"));
            }
        };
        match &request.head {
            Some(head) => server.write_all(head)?,
            None => client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?,
        }
        server.write_all(reader.buffer())?;
        join(client, &server)
    }

    fn note(&self, refusal: String) {
        let mut refusals = self.refusals.lock();
        if refusals.len() < MOST_REFUSALS && !refusals.contains(&refusal) {
            refusals.push(refusal);
        }
    }
}

struct Request {
    destination: Destination,
    /// What the server is sent first, unless the request is for a tunnel.
    head: Option<Vec<u8>>,
}

impl Request {
    fn parse(head: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(head).ok().filter(httparse::Status::is_complete)?;
        let method = request.method?;
        if method == "CONNECT" {
            return Some(Self { destination: Destination::parse(request.path?, None)?, head: None });
        }
        let address = request.path?.strip_prefix("http://")?;
        let (authority, path) = address.split_at(address.find(['/', '?']).unwrap_or(address.len()));
        let slash = if path.starts_with('/') { "" } else { "/" };
        // The next request may be for another host, so the connection ends with this one.
        let start = format!("{method} {slash}{path} HTTP/1.{}", request.version?);
        let mut head = format!("{start}\r\nHost: {authority}\r\nConnection: close\r\n").into_bytes();
        for header in request.headers.iter() {
            if !REPLACED_HEADERS.iter().any(|name| header.name.eq_ignore_ascii_case(name)) {
                head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
            }
        }
        head.extend(b"\r\n");
        Some(Self { destination: Destination::parse(authority, Some(80))?, head: Some(head) })
    }
}

/// Everything up to the first empty line.
fn read_head(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut reader = reader.take(LONGEST_HEAD);
    let mut head = Vec::new();
    while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}
    Ok(head)
}

fn respond(mut client: &TcpStream, status: &str, text: &str) -> io::Result<()> {
    let body = format!("sayso: {text}\n");
    let headers = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", body.len());
    client.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}").as_bytes())
}

pub(super) fn addresses_of(destination: &Destination) -> Vec<SocketAddr> {
    let port = destination.port();
    match destination.address() {
        Some(address) => vec![SocketAddr::new(address, port)],
        None if destination.is_loopback() => {
            vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
        }
        None => (destination.host(), port).to_socket_addrs().into_iter().flatten().collect(),
    }
}

fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut failure = io::Error::new(io::ErrorKind::NotFound, "its name does not resolve");
    for address in addresses {
        match TcpStream::connect_timeout(address, CONNECT_TIMEOUT) {
            Ok(server) => return Ok(server),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Copies both ways until both have ended.
fn join(client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    let pour = |mut from: &TcpStream, mut to: &TcpStream| {
        to.set_nodelay(true)?;
        let ended = if io::copy(&mut from, &mut to).is_ok() { Shutdown::Write } else { Shutdown::Both };
        to.shutdown(ended)
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, || pour(client, server))?;
        pour(server, client)
    })
}
