//! A private registry's credential is added for that server alone, and for downloads alone.

use std::io::{Read, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::PrivateKeyDer;
use sayso_adapters_fs::sandbox::proxy::http::Request;
use sayso_adapters_fs::sandbox::proxy::{Client, Login, Settings};

use crate::support::{Running, connect, head_of, listen, recording, response, rest_of, server};

const TOKEN: &str = "Zq9FAKEVALUE";

fn with_login(url: String) -> Settings {
    let mut settings = Settings::default();
    settings.logins.push(Login { url, authorization: format!("Bearer {TOKEN}") });
    settings
}

#[test]
fn only_a_download_from_the_registry_gets_it() {
    let (port, heads) = recording(response("200 OK", ""));
    let running = Running::start(&with_login(format!("http://npm.test:{port}/team")));
    for (method, host, path, headers, gets_it) in [
        ("GET", "npm.test", "/team/@a%2fb", "Authorization: Bearer placeholder\r\n", true),
        ("HEAD", "npm.test", "/team", "", true),
        ("GET", "npm.test", "/files/b-1.tgz", "", true),
        ("PUT", "npm.test", "/team/b", "Authorization: Bearer saysoPlaceholder\r\n", false),
        ("TRACE", "npm.test", "/team/b", "", false),
        ("GET", "npm.test", "/team/b", "X-HTTP-Method-Override: DELETE\r\n", false),
        ("GET", "npm.test", "/teamwork/b", "", false),
        ("GET", "npm.test", "/team/../api/key", "", false),
        ("GET", "npm.test", "/team/%2E%2e/api/key", "", false),
        ("GET", "npm.test", "/api/key;.tgz", "", false),
        ("GET", "other.test", "/team/b", "Host: npm.test\r\n", false),
    ] {
        running.ask(&format!("{method} http://{host}:{port}{path}"), headers);
        let head = heads.recv().unwrap();
        assert_eq!(head.contains(TOKEN), gets_it, "{head}");
        assert!(!head.contains("laceholder"), "{head}");
    }
}

#[test]
fn a_tunnel_and_a_forwarded_port_add_it_too() {
    let (port, heads) = recording(response("200 OK", ""));
    let running = Running::start(&with_login(format!("http://127.0.0.1:{port}/")));
    let (listener, forwarded) = listen();
    let _serving = running.forward(listener, port);
    for mut client in [running.tunnel("localhost", port), connect(forwarded)] {
        write!(client, "GET /a HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n").unwrap();
        let head = heads.recv().unwrap();
        assert!(head.contains(TOKEN) && head.contains(&format!("Host: 127.0.0.1:{port}")), "{head}");
    }
}

#[test]
fn a_server_that_repeats_it_does_not_hand_it_back() {
    let echo = response(&format!("401 No\r\nX-Sent: {TOKEN}"), &format!("bad token {TOKEN}"));
    let (port, _) = recording(echo);
    let running = Running::start(&with_login(format!("http://npm.test:{port}/")));
    let answer = running.ask(&format!("GET http://npm.test:{port}/a"), "");
    assert!(answer.starts_with("HTTP/1.1 401") && !answer.contains(TOKEN), "{answer}");

    running.ask(&format!("PUT http://npm.test:{port}/a"), "");
    assert!(running.proxy.take_notes()[0].contains("to downloads alone"));
}

/// It is on loopback, but is not a name of this machine, so a client takes it to its proxy.
const TLS_HOST: &str = "127.0.0.2";

/// A server that answers with the request's head and its body of four bytes. Its certificate is in PEM.
fn tls_server() -> (u16, String) {
    let made = rcgen::generate_simple_self_signed([TLS_HOST.to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "any cryptography will do")]
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key).unwrap());
    let port = server(move |stream| {
        let connection = rustls::ServerConnection::new(Arc::clone(&config)).unwrap();
        let mut stream = rustls::StreamOwned::new(connection, stream);
        let mut request = head_of(&mut stream);
        if request.starts_with("POST") {
            request += &rest_of(&mut (&mut stream).take(4));
        }
        stream.write_all(response("200 OK", &request).as_bytes()).ok();
    });
    let encoded = BASE64_STANDARD.encode(made.cert.der());
    (port, format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n"))
}

#[test]
fn it_is_added_through_tls_and_only_for_a_server_with_a_trusted_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let (port, certificate) = tls_server();
    std::fs::write(folder.path().join("server.pem"), certificate).unwrap();
    let url = format!("https://{TLS_HOST}:{port}/");
    let ask = |settings: &Settings, request: Request<Option<Box<dyn Read + Send>>>| {
        let running = Running::start(settings);
        std::fs::write(folder.path().join("roots.pem"), running.proxy.roots().unwrap().unwrap().pem())
            .unwrap();
        let mut inside = Settings::default();
        inside.https_proxy = format!("http://127.0.0.1:{}", running.port);
        inside.roots.push(folder.path().join("roots.pem"));
        rest_of(Client::new(&inside).unwrap().send(request, None).unwrap().body_mut())
    };
    let download = || Request::get(&url).body(None).unwrap();
    let mut settings = with_login(url.clone());
    assert!(ask(&settings, download()).contains("invalid peer certificate"));

    settings.roots.push(folder.path().join("server.pem"));
    assert!(ask(&settings, download()).contains(TOKEN));
    let upload = Request::post(&url).header("Content-Length", 4).body(Some(Box::new(&b"data"[..]) as _));
    let received = ask(&settings, upload.unwrap());
    assert!(received.ends_with("data") && !received.contains(TOKEN), "{received}");
}
