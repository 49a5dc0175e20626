//! A connection through the proxy behaves as a direct one does.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Barrier};

use sayso_adapters_fs::sandbox::proxy::Settings;

use crate::support::{
    REFUSED_HOST, Running, connect, head_of, listen, recording, reset, response, rest_of, server,
    through_published,
};

fn read(stream: &mut TcpStream, length: usize) -> String {
    rest_of(&mut stream.take(length as u64))
}

#[test]
fn each_request_on_a_kept_alive_connection_reaches_its_own_server() {
    let running = Running::start(&Settings::default());
    let (first, first_heads) = recording(response("200 OK", "A"));
    let (second, second_heads) = recording(response("200 OK", "B"));
    let mut client = running.send("");
    for (port, body) in [(first, "A"), (second, "B"), (second, "B"), (first, "A")] {
        write!(client, "GET http://a.test:{port}/{body} HTTP/1.1\r\nHost: other.test\r\n\r\n").unwrap();
        head_of(&mut client);
        assert_eq!(read(&mut client, 1), body);
    }
    let sent = |path, port| vec![format!("GET /{path} HTTP/1.1\r\nHost: a.test:{port}\r\n\r\n"); 2];
    assert_eq!(first_heads.try_iter().collect::<Vec<_>>(), sent("A", first));
    assert_eq!(second_heads.try_iter().collect::<Vec<_>>(), sent("B", second));

    write!(client, "GET http://{REFUSED_HOST}:{first}/ HTTP/1.1\r\n\r\n").unwrap();
    assert!(head_of(&mut client).starts_with("HTTP/1.1 403"));
    assert!(running.proxy.take_notes()[0].contains("a rule says so"));
}

#[test]
fn a_reset_is_passed_on_by_every_route() {
    let running = Running::start(&Settings::default());
    let has_read = Arc::new(Barrier::new(2));
    let client_has_read = Arc::clone(&has_read);
    let port = server(move |mut stream| {
        head_of(&mut stream);
        stream.write_all(b"HTTP/1.0 200 OK\r\n\r\npartial").unwrap();
        client_has_read.wait();
        reset(stream);
    });
    let (listener, forwarded) = listen();
    let _serving = running.forward(listener, port);
    let (published, _serving) = through_published(port);
    for mut client in [running.send(""), running.tunnel("a.test", port), connect(forwarded), published] {
        write!(client, "GET http://a.test:{port}/ HTTP/1.0\r\n\r\n").unwrap();
        head_of(&mut client);
        assert_eq!(read(&mut client, 7), "partial");
        has_read.wait();
        assert_eq!(client.read(&mut [0]).map_err(|error| error.kind()), Err(ErrorKind::ConnectionReset));
    }
}

#[test]
fn a_half_close_is_passed_on_and_no_byte_is_lost() {
    let running = Running::start(&Settings::default());
    let port = server(|mut stream| {
        let received = rest_of(&mut stream);
        stream.write_all(received.as_bytes()).unwrap();
    });
    let text: String = (0..500_000).map(|number| number.to_string()).collect();
    let (published, _serving) = through_published(port);
    for mut client in [running.tunnel("a.test", port), published] {
        client.write_all(text.as_bytes()).unwrap();
        client.shutdown(Shutdown::Write).unwrap();
        assert!(rest_of(&mut client) == text);
    }
}

#[test]
fn an_upgrade_is_passed_on() {
    let running = Running::start(&Settings::default());
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
    let port = server(move |mut stream| {
        assert!(head_of(&mut stream).contains("Upgrade: websocket"));
        write!(stream, "HTTP/1.1 101 Switching Protocols\r\n{upgrade}hello ").unwrap();
        let name = read(&mut stream, 2);
        stream.write_all(name.as_bytes()).unwrap();
    });
    let mut client = running.send(&format!("GET http://a.test:{port}/ HTTP/1.1\r\n{upgrade}"));
    assert!(head_of(&mut client).starts_with("HTTP/1.1 101"));
    client.write_all(b"me").unwrap();
    assert_eq!(rest_of(&mut client), "hello me");
}

#[test]
fn what_is_no_request_for_a_proxy_is_answered_with_an_error() {
    let running = Running::start(&Settings::default());
    for start in ["GET /", "CONNECT a.test", "GET ftp://a.test/", "CONNECT *.test:443", "\u{1}\u{2}"] {
        assert!(running.ask(start, "").starts_with("HTTP/1.1 400"), "{start}");
    }
}
