//! Serves one connection of a confined program.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use futures::future::{BoxFuture, FutureExt};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::upgrade::OnUpgrade;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use sayso_domain::plan::Destination;

use super::Shared;
use super::logins;
use super::outbound::{Body, Connection, Origin, body_of, passed_on};
use super::relay::{LARGEST_BUFFER, Socket, Stream, relay};

/// Why a request goes no further.
enum Failure {
    /// The program is answered with this.
    Answered(StatusCode, String),
    /// The server hung up, so the program's connection is reset.
    Cut(io::Error),
}

/// Where the bytes of a tunnel or a forwarded port go.
enum Onward {
    Server(Box<dyn Stream>),
    /// Its requests are read, since downloads get a credential.
    Registry(Origin),
}

/// One connection that speaks HTTP.
struct Exchange {
    shared: Arc<Shared>,
    /// Where all its requests go. Without one, each names its own server.
    registry: Option<Origin>,
    /// It is used again only for the same origin.
    idle: Mutex<Option<Connection>>,
}

pub(super) async fn serve_proxy(shared: Arc<Shared>, client: Socket) -> io::Result<()> {
    serve_http(shared, Box::new(client), None).await
}

pub(super) async fn serve_port(
    shared: Arc<Shared>,
    client: Socket,
    destination: Destination,
) -> io::Result<()> {
    match shared.onward(&destination).await {
        Ok(onward) => carry(shared, Box::new(client), onward).await,
        Err(_) => Err(io::ErrorKind::ConnectionRefused.into()),
    }
}

async fn carry(shared: Arc<Shared>, client: Box<dyn Stream>, onward: Onward) -> io::Result<()> {
    let origin = match onward {
        Onward::Server(server) => return relay(client, server).await,
        Onward::Registry(origin) => origin,
    };
    let Some(identity) = shared.identity.as_ref().filter(|_| origin.has_tls) else {
        return serve_http(shared, client, Some(origin)).await;
    };
    let untrusted = |error: &io::Error| shared.note(logins::untrusted(&origin.destination, error));
    let client = identity.acceptor.accept(client).await.inspect_err(untrusted)?;
    serve_http(shared, Box::new(client), Some(origin)).await
}

/// Boxed, because a tunnel may lead here again.
fn serve_http(
    shared: Arc<Shared>,
    client: Box<dyn Stream>,
    registry: Option<Origin>,
) -> BoxFuture<'static, io::Result<()>> {
    let exchange = Arc::new(Exchange { shared, registry, idle: Mutex::default() });
    let service = hyper::service::service_fn(move |request| Arc::clone(&exchange).answer(request));
    let mut options = http1::Builder::new();
    options.preserve_header_case(true).auto_date_header(false).half_close(true).max_buf_size(LARGEST_BUFFER);
    let connection = options.serve_connection(TokioIo::new(client), service).with_upgrades();
    connection.map(|ended| ended.map_err(io::Error::other)).boxed()
}

impl Exchange {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> io::Result<Response<Body>> {
        let is_tunnel = request.method() == Method::CONNECT && self.registry.is_none();
        let answer = if is_tunnel { self.open_tunnel(request).await } else { self.pass_on(request).await };
        match answer {
            Ok(response) => Ok(response),
            Err(Failure::Cut(error)) => Err(error),
            Err(Failure::Answered(status, text)) => {
                let mut response = Response::new(body_of(format!("sayso: {text}\n")));
                *response.status_mut() = status;
                response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
                Ok(response)
            }
        }
    }

    async fn open_tunnel(&self, request: Request<Incoming>) -> Result<Response<Body>, Failure> {
        let destination = request.uri().authority().and_then(|it| Destination::parse(it.as_str(), None));
        let onward = self.shared.onward(&destination.ok_or_else(not_understood)?).await?;
        let shared = Arc::clone(&self.shared);
        tokio::spawn(
            async move { carry(shared, upgraded(hyper::upgrade::on(request)).await?, onward).await },
        );
        Ok(Response::new(body_of("")))
    }

    async fn pass_on(&self, mut request: Request<Incoming>) -> Result<Response<Body>, Failure> {
        let shared = &self.shared;
        let origin =
            self.registry.clone().or_else(|| Origin::of(request.uri())).ok_or_else(not_understood)?;
        let mut connection = self.connection_to(&origin).await?;
        let client = hyper::upgrade::on(&mut request);
        let credential = shared.logins.add_to(&mut request, &origin);
        let asked = format!("{} {}", request.method(), request.uri().path());

        let mut response = connection.send(request.map(passed_on)).await.map_err(Failure::Cut)?;
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => {
                let server = hyper::upgrade::on(&mut response);
                tokio::spawn(async move { relay(upgraded(client).await?, upgraded(server).await?).await });
            }
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                shared.note(format!("your own proxy wants a valid password for {}", origin.destination));
            }
            StatusCode::UNAUTHORIZED if credential.is_none() && shared.logins.are_for(&origin) => {
                shared.note(logins::withheld(&origin.destination, &asked));
            }
            _ => *self.idle.lock() = Some(connection),
        }
        match credential {
            Some(credential) => Ok(logins::without_echo(response, credential).await),
            None => Ok(response.map(passed_on)),
        }
    }

    async fn connection_to(&self, origin: &Origin) -> Result<Connection, Failure> {
        let addresses = self.shared.admit(&origin.destination).await?;
        let idle = self.idle.lock().take().filter(|idle| idle.origin == *origin);
        if let Some(mut idle) = idle
            && idle.is_ready().await
        {
            return Ok(idle);
        }
        let opened = self.shared.outbound.open(origin, &addresses).await;
        opened.map_err(|error| self.shared.unreachable(&origin.destination, &error))
    }
}

impl Shared {
    async fn admit(&self, destination: &Destination) -> Result<Vec<SocketAddr>, Failure> {
        self.admissions.admit(destination).await.map_err(|refusal| {
            self.note(refusal.to_string());
            Failure::Answered(StatusCode::FORBIDDEN, refusal.to_string())
        })
    }

    async fn onward(&self, destination: &Destination) -> Result<Onward, Failure> {
        let addresses = self.admit(destination).await?;
        if let Some(origin) = self.logins.origin_at(destination) {
            return Ok(Onward::Registry(origin));
        }
        let server = self.outbound.tunnel(destination, &addresses).await;
        server.map(Onward::Server).map_err(|error| self.unreachable(destination, &error))
    }

    fn unreachable(&self, destination: &Destination, error: &io::Error) -> Failure {
        let text = format!("cannot reach {destination}: {error}");
        // A program that waits for a server of this machine to come up tries until it does.
        if !destination.is_loopback() {
            self.note(text.clone());
        }
        Failure::Answered(StatusCode::BAD_GATEWAY, text)
    }
}

fn not_understood() -> Failure {
    Failure::Answered(StatusCode::BAD_REQUEST, "this is a proxy for HTTP and CONNECT".to_owned())
}

async fn upgraded(upgrade: OnUpgrade) -> io::Result<Box<dyn Stream>> {
    Ok(Box::new(TokioIo::new(upgrade.await.map_err(io::Error::other)?)))
}
