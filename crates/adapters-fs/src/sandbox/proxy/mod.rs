//! The way out of the sandbox's network: an HTTP proxy, and ports that stand for the machine's own.
//!
//! It knows nothing of namespaces. It is handed sockets that listen inside, and decides nothing itself: each
//! destination is put to a [`HostGate`].

mod admission;
mod blocking;
mod certificates;
mod logins;
mod outbound;
mod relay;
mod requests;
mod settings;
mod trust;

use std::io;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub use hyper::http;
use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit};
use sayso_domain::plan::Destination;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use self::admission::Admissions;
pub(super) use self::admission::addresses_of;
pub use self::blocking::{Client, Download};
use self::certificates::Identity;
pub use self::certificates::Roots;
use self::logins::Logins;
use self::outbound::Outbound;
use self::relay::Socket;
pub use self::settings::{Login, Settings};
use super::HostGate;

const MOST_NOTES: usize = 10;
/// At the limit of open files every `accept` fails at once.
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);

/// The one thread on which every connection of this process is served.
static RUNTIME: LazyLock<io::Result<Handle>> = LazyLock::new(|| {
    let most = rustix::process::getrlimit(Resource::Nofile).maximum;
    // With the lower limit it only serves fewer connections at a time.
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new().spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
});

/// The proxy of one run.
#[derive(Clone)]
pub struct Proxy {
    shared: Arc<Shared>,
}

/// A listener that is being served. Dropping this closes it, and leaves its connections to end by themselves.
#[must_use = "the listener is closed when this is dropped"]
pub struct Serving(AbortHandle);

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// What all the connections of a proxy use.
struct Shared {
    admissions: Admissions,
    outbound: Outbound,
    logins: Logins,
    /// Only if a registry with a login speaks TLS.
    identity: Option<Identity>,
    notes: Mutex<Vec<String>>,
}

impl Proxy {
    /// A proxy that asks `gate` about each destination.
    pub fn new(gate: Arc<dyn HostGate>, settings: &Settings) -> io::Result<Self> {
        let logins = Logins::new(&settings.logins)?;
        let shared = Shared {
            admissions: Admissions::new(gate),
            outbound: Outbound::new(settings),
            identity: Identity::for_hosts(logins.hosts_with_tls())?,
            logins,
            notes: Mutex::default(),
        };
        Ok(Self { shared: Arc::new(shared) })
    }

    /// Speaks HTTP and CONNECT to whoever connects to `listener`.
    pub fn serve(&self, listener: std::net::TcpListener) -> io::Result<Serving> {
        let shared = Arc::clone(&self.shared);
        accept(listener, move |client| requests::serve_proxy(Arc::clone(&shared), client))
    }

    /// The certificates that a program has to trust, if they are not just the system's.
    pub fn roots(&self) -> io::Result<Option<Roots>> {
        let with_others = |identity: &Identity| Ok(identity.roots_with(self.shared.outbound.roots()?));
        self.shared.identity.as_ref().map(with_others).transpose()
    }

    /// What was refused or could not be reached since this was last asked, for the model to read.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.notes.lock())
    }
}

/// Carries each connection to `listener` on to `port` of this machine's loopback.
///
/// `proxy` gives the one whose gate is asked about it.
pub fn forward(
    listener: std::net::TcpListener,
    port: u16,
    proxy: impl Fn() -> Option<Proxy> + Send + 'static,
) -> io::Result<Serving> {
    let destination = Destination::parse("localhost", Some(port)).ok_or(io::ErrorKind::InvalidInput)?;
    accept(listener, move |client| {
        let (proxy, destination) = (proxy(), destination.clone());
        async move {
            requests::serve_port(proxy.ok_or(io::ErrorKind::NotFound)?.shared, client, destination).await
        }
    })
}

/// Carries each connection to `listener` on to `server`, through a new `socket` in that server's network.
pub fn publish(
    listener: std::net::TcpListener,
    server: SocketAddr,
    socket: impl Fn() -> io::Result<OwnedFd> + Send + Sync + 'static,
) -> io::Result<Serving> {
    let socket = Arc::new(socket);
    accept(listener, move |client| {
        let socket = Arc::clone(&socket);
        async move {
            let socket = std::net::TcpStream::from(socket()?);
            socket.set_nonblocking(true)?;
            relay::relay_in_kernel(
                client,
                Socket::new(TcpSocket::from_std_stream(socket).connect(server).await?),
            )
            .await
        }
    })
}

fn runtime() -> io::Result<&'static Handle> {
    RUNTIME.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

fn accept<F>(
    listener: std::net::TcpListener,
    serve: impl Fn(Socket) -> F + Send + 'static,
) -> io::Result<Serving>
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    let _entered = runtime()?.enter();
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let accepting = tokio::spawn(async move {
        loop {
            match listener.accept().await {
                // A connection that fails is reset, and the program sees that.
                Ok((client, _)) => drop(tokio::spawn(serve(Socket::new(client)))),
                Err(_) => tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
            }
        }
    });
    Ok(Serving(accepting.abort_handle()))
}

impl Shared {
    fn note(&self, note: String) {
        let mut notes = self.notes.lock();
        if notes.len() < MOST_NOTES && !notes.contains(&note) {
            notes.push(note);
        }
    }
}
