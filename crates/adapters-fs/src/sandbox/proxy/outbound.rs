//! Connects to a server: directly, or through the user's own proxy.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use futures::stream::{FuturesUnordered, StreamExt};
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, Response, Uri};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use sayso_domain::plan::Destination;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::Settings;
use super::admission::addresses_of;
use super::certificates::cryptography;
use super::relay::{LARGEST_BUFFER, Socket, Stream};
use super::trust::Trust;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long an address has before the next is tried beside it. A machine's IPv6 often leads nowhere.
const HEAD_START: Duration = Duration::from_millis(250);

pub(super) type Body = UnsyncBoxBody<Bytes, io::Error>;

pub(super) fn body_of(bytes: impl Into<Bytes>) -> Body {
    http_body_util::Full::new(bytes.into()).map_err(io::Error::other).boxed_unsync()
}

pub(super) fn passed_on(body: Incoming) -> Body {
    body.map_err(io::Error::other).boxed_unsync()
}

/// A server, and whether it is spoken to through TLS.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Origin {
    pub destination: Destination,
    pub has_tls: bool,
}

impl Origin {
    pub(super) fn of(uri: &Uri) -> Option<Self> {
        let (has_tls, usual_port) = match uri.scheme_str()? {
            "http" | "ws" => (false, 80),
            "https" | "wss" => (true, 443),
            _ => return None,
        };
        let destination = Destination::parse(uri.host()?, Some(uri.port_u16().unwrap_or(usual_port)))?;
        Some(Self { destination, has_tls })
    }

    /// The host, with its port unless that is the usual one.
    fn authority(&self) -> String {
        match (self.has_tls, self.destination.port()) {
            (false, 80) | (true, 443) => self.destination.host().to_owned(),
            _ => self.destination.to_string(),
        }
    }
}

pub(super) struct Outbound {
    /// Why not, if the user's proxy cannot be used. Nothing then goes round it.
    upstream: Result<Matcher, String>,
    root_files: Vec<PathBuf>,
    trusts_any: bool,
    tls: OnceLock<TlsConnector>,
}

/// An HTTP connection to one origin.
pub(super) struct Connection {
    pub origin: Origin,
    sender: SendRequest<Body>,
    /// The user's proxy, if requests are sent to it in the clear.
    upstream: Option<Intercept>,
}

impl Outbound {
    pub(super) fn new(settings: &Settings) -> Self {
        // The matcher knows `.example.com`, which many write as `*.example.com`.
        let no_proxy = settings.no_proxy.replace("*.", ".");
        let matcher = Matcher::builder().http(&settings.http_proxy).https(&settings.https_proxy).no(no_proxy);
        let upstream = matcher.build_strict().map_err(|_| {
            "the address of your own proxy is not a URL. Percent-encode any special character in its password"
                .to_owned()
        });
        Self {
            upstream,
            root_files: settings.roots.clone(),
            trusts_any: settings.trusts_any,
            tls: OnceLock::new(),
        }
    }

    /// A connection that carries any bytes. `addresses` are used unless the user's proxy is.
    pub(super) async fn tunnel(
        &self,
        destination: &Destination,
        addresses: &[SocketAddr],
    ) -> io::Result<Box<dyn Stream>> {
        let Some(upstream) = self.upstream_for(destination, "https")? else {
            return Ok(Box::new(connect(addresses).await?));
        };
        let mut request = Request::connect(destination.to_string()).header(HOST, destination.to_string());
        if let Some(login) = upstream.basic_auth() {
            request = request.header(PROXY_AUTHORIZATION, login);
        }
        let request = request.body(body_of("")).map_err(io::Error::other)?;
        let mut sender = handshake(self.reach(&upstream).await?).await?;
        let response = sender.send_request(request).await.map_err(io::Error::other)?;
        if !response.status().is_success() {
            return Err(io::Error::other(format!("your own proxy answered {}", response.status())));
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(io::Error::other)?)))
    }

    pub(super) async fn open(&self, origin: &Origin, addresses: &[SocketAddr]) -> io::Result<Connection> {
        let destination = &origin.destination;
        let upstream = if origin.has_tls { None } else { self.upstream_for(destination, "http")? };
        let stream: Box<dyn Stream> = match &upstream {
            Some(upstream) => self.reach(upstream).await?,
            None if origin.has_tls => {
                self.secure(self.tunnel(destination, addresses).await?, destination).await?
            }
            None => Box::new(connect(addresses).await?),
        };
        Ok(Connection { origin: origin.clone(), sender: handshake(stream).await?, upstream })
    }

    /// The system's certificates, and the user's own.
    pub(super) fn roots(&self) -> io::Result<Vec<CertificateDer<'static>>> {
        static SYSTEM: LazyLock<Vec<CertificateDer<'static>>> =
            LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
        let mut roots = SYSTEM.clone();
        for file in &self.root_files {
            let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let unreadable = |why| io::Error::other(format!("cannot read {}: {why}", file.display()));
            roots.extend(read.map_err(unreadable)?);
        }
        Ok(roots)
    }

    fn upstream_for(&self, destination: &Destination, scheme: &str) -> io::Result<Option<Intercept>> {
        if destination.is_loopback() {
            return Ok(None);
        }
        let matcher = self.upstream.as_ref().map_err(|why| io::Error::other(why.clone()))?;
        Ok(matcher.intercept(&format!("{scheme}://{destination}").parse().map_err(io::Error::other)?))
    }

    async fn reach(&self, upstream: &Intercept) -> io::Result<Box<dyn Stream>> {
        let uri = upstream.uri();
        let failure = |why: String| io::Error::other(format!("your own proxy, {uri}: {why}"));
        let origin = Origin::of(uri).ok_or_else(|| failure("only an HTTP proxy can be used".to_owned()))?;
        let connected = async {
            let stream = Box::new(connect(&look_up(&origin.destination).await?).await?);
            if origin.has_tls { self.secure(stream, &origin.destination).await } else { Ok(stream as _) }
        };
        connected.await.map_err(|error| failure(error.to_string()))
    }

    async fn secure(&self, stream: Box<dyn Stream>, server: &Destination) -> io::Result<Box<dyn Stream>> {
        let name = ServerName::try_from(bare_host(server)).map_err(io::Error::other)?;
        Ok(Box::new(self.tls()?.connect(name, stream).await?))
    }

    fn tls(&self) -> io::Result<&TlsConnector> {
        if let Some(tls) = self.tls.get() {
            return Ok(tls);
        }
        let config = ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Trust::new(self.roots()?, self.trusts_any)))
            .with_no_client_auth();
        Ok(self.tls.get_or_init(|| Arc::new(config).into()))
    }
}

impl Connection {
    /// Whether it can take another request.
    pub(super) async fn is_ready(&mut self) -> bool {
        self.sender.ready().await.is_ok()
    }

    /// Sends `request` to this origin, whichever host it names.
    pub(super) async fn send(&mut self, mut request: Request<Body>) -> io::Result<Response<Incoming>> {
        let authority = self.origin.authority();
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let path = if path.starts_with('?') { format!("/{path}") } else { path.to_owned() };
        let target = if self.upstream.is_some() { format!("http://{authority}{path}") } else { path };
        *request.uri_mut() = target.parse().map_err(io::Error::other)?;
        let headers = request.headers_mut();
        let named = headers.get(HOST).and_then(|host| host.to_str().ok());
        let named = named.and_then(|host| Destination::parse(host, Some(self.origin.destination.port())));
        // A server on this machine may put the name that it was called by into its answers.
        if !named.is_some_and(|named| named.is_same_server(&self.origin.destination)) {
            headers.insert(HOST, HeaderValue::try_from(authority).map_err(io::Error::other)?);
        }
        headers.remove("proxy-connection");
        headers.remove(PROXY_AUTHORIZATION);
        if let Some(login) = self.upstream.as_ref().and_then(Intercept::basic_auth) {
            headers.insert(PROXY_AUTHORIZATION, login.clone());
        }
        self.sender.send_request(request).await.map_err(io::Error::other)
    }
}

/// The host as a certificate names it.
pub(super) fn bare_host(destination: &Destination) -> String {
    destination.host().trim_matches(['[', ']']).to_owned()
}

pub(super) async fn look_up(destination: &Destination) -> io::Result<Vec<SocketAddr>> {
    let destination = destination.clone();
    Ok(tokio::task::spawn_blocking(move || addresses_of(&destination)).await?)
}

async fn handshake(stream: Box<dyn Stream>) -> io::Result<SendRequest<Body>> {
    let mut options = http1::Builder::new();
    options.preserve_header_case(true).title_case_headers(true).max_buf_size(LARGEST_BUFFER);
    let (sender, connection) = options.handshake(TokioIo::new(stream)).await.map_err(io::Error::other)?;
    // Its failure reaches the request or the body that is under way.
    tokio::spawn(connection.with_upgrades());
    Ok(sender)
}

async fn connect(addresses: &[SocketAddr]) -> io::Result<Socket> {
    let mut failure = io::Error::new(io::ErrorKind::NotFound, "its name does not resolve");
    let mut untried = addresses.iter();
    let mut attempts = FuturesUnordered::new();
    loop {
        attempts.extend(untried.next().map(TcpStream::connect));
        let patience = if untried.len() == 0 { CONNECT_TIMEOUT } else { HEAD_START };
        match tokio::time::timeout(patience, attempts.next()).await {
            Ok(Some(Ok(stream))) => return Ok(Socket::new(stream)),
            Ok(Some(Err(error))) => failure = error,
            Ok(None) => return Err(failure),
            Err(elapsed) if patience == CONNECT_TIMEOUT => return Err(elapsed.into()),
            Err(_) => {}
        }
    }
}
