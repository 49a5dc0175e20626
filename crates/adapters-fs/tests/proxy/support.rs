//! A proxy, and servers that are functions of a connection.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::net::{AddressFamily, SocketType};
use sayso_adapters_fs::sandbox::HostGate;
use sayso_adapters_fs::sandbox::proxy::{Proxy, Serving, Settings, forward, publish};
use sayso_domain::plan::{Destination, Refusal};

pub(crate) const REFUSED_HOST: &str = "refused.test";

/// Every name but one leads to loopback, and none is looked up.
struct Gate;

impl HostGate for Gate {
    fn admit(&self, to: &Destination, _: &dyn Fn() -> Vec<SocketAddr>) -> Result<Vec<SocketAddr>, Refusal> {
        match to.host() {
            REFUSED_HOST => Err(to.refusal("a rule says so")),
            _ => Ok(vec![([127, 0, 0, 1], to.port()).into()]),
        }
    }

    fn record_published(&self, _: u16) {}
}

pub(crate) struct Running {
    pub proxy: Proxy,
    pub port: u16,
    _serving: Serving,
}

impl Running {
    pub(crate) fn start(settings: &Settings) -> Self {
        let proxy = Proxy::new(Arc::new(Gate), settings).unwrap();
        let (listener, port) = listen();
        Self { _serving: proxy.serve(listener).unwrap(), proxy, port }
    }

    pub(crate) fn forward(&self, listener: TcpListener, port: u16) -> Serving {
        let proxy = self.proxy.clone();
        forward(listener, port, move || Some(proxy.clone())).unwrap()
    }

    pub(crate) fn send(&self, request: &str) -> TcpStream {
        let mut client = connect(self.port);
        client.write_all(request.as_bytes()).unwrap();
        client
    }

    /// The whole response to a request with this first line and these headers.
    pub(crate) fn ask(&self, start: &str, headers: &str) -> String {
        rest_of(&mut self.send(&format!("{start} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n")))
    }

    pub(crate) fn tunnel(&self, host: &str, port: u16) -> TcpStream {
        let mut client = self.send(&format!("CONNECT {host}:{port} HTTP/1.1\r\n\r\n"));
        assert!(head_of(&mut client).starts_with("HTTP/1.1 200"));
        client
    }
}

pub(crate) fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// A connection to `port` through a published one.
pub(crate) fn through_published(port: u16) -> (TcpStream, Serving) {
    let (listener, published) = listen();
    let socket = || Ok(rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None)?);
    let serving = publish(listener, ([127, 0, 0, 1], port).into(), socket).unwrap();
    (connect(published), serving)
}

pub(crate) fn connect(port: u16) -> TcpStream {
    let client = TcpStream::connect(("127.0.0.1", port)).unwrap();
    client.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    client
}

/// The port of a server that runs `serve` for each connection.
pub(crate) fn server(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> u16 {
    let (listener, port) = listen();
    let serve = Arc::new(serve);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = Arc::clone(&serve);
            std::thread::spawn(move || serve(stream));
        }
    });
    port
}

/// A server that keeps its connections alive, gives every request `response`, and reports the requests' heads.
pub(crate) fn recording(response: String) -> (u16, Receiver<String>) {
    let (report, heads) = channel();
    let port = server(move |mut stream| {
        while let head = head_of(&mut stream)
            && !head.is_empty()
        {
            report.send(head).ok();
            stream.write_all(response.as_bytes()).unwrap();
        }
    });
    (port, heads)
}

pub(crate) fn response(status: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

pub(crate) fn head_of(stream: &mut impl Read) -> String {
    let (mut head, mut byte) = (String::new(), [0]);
    while !head.ends_with("\r\n\r\n") && stream.read_exact(&mut byte).is_ok() {
        head.push(byte[0].into());
    }
    head
}

pub(crate) fn rest_of(stream: &mut impl Read) -> String {
    std::io::read_to_string(stream).unwrap()
}

pub(crate) fn reset(stream: TcpStream) {
    rustix::net::sockopt::set_socket_linger(&stream, Some(Duration::ZERO)).unwrap();
}
