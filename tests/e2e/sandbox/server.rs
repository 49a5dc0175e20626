//! A web server on the machine's own loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub(crate) struct Server {
    pub port: u16,
    pages: Arc<Mutex<HashMap<String, Vec<u8>>>>,
}

impl Server {
    /// It answers `served` at `/`.
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), pages: Arc::default() };
        server.serve("/", "served");
        let pages = Arc::clone(&server.pages);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer(&stream, &pages).ok();
            }
        });
        server
    }

    pub(crate) fn serve(&self, path: &str, body: impl Into<Vec<u8>>) {
        self.pages.lock().unwrap().insert(path.to_owned(), body.into());
    }
}

fn answer(mut stream: &TcpStream, pages: &Mutex<HashMap<String, Vec<u8>>>) -> std::io::Result<()> {
    let head: Vec<String> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let page = pages.lock().unwrap().get(path).cloned();
    let status = if page.is_some() { "200 OK" } else { "404 Not Found" };
    let body = page.unwrap_or_default();
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    stream.write_all(&body)
}
