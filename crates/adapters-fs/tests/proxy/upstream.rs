//! The user's own proxy is the way out.

use std::collections::BTreeMap;
use std::io::Write;

use sayso_adapters_fs::sandbox::proxy::Settings;

use crate::support::{Running, head_of, recording, response, rest_of, server};

const LOGIN: &str = "Proxy-Authorization: Basic bWU6cEBzcw==";

fn behind(variables: &[(&str, &str)]) -> Running {
    let variables: BTreeMap<String, String> =
        variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Running::start(&Settings::of_variables(&variables))
}

#[test]
fn requests_go_to_it_with_its_password_unless_no_proxy_lists_the_host() {
    let (upstream, heads) = recording(response("200 OK", "upstream"));
    let (direct, direct_heads) = recording(response("200 OK", "direct"));
    let address = format!("http://me:p%40ss@127.0.0.1:{upstream}");
    let running = behind(&[("http_proxy", &address), ("NO_PROXY", "near.test, *.corp.test")]);
    assert!(running.ask(&format!("GET http://far.test:{direct}/a"), "").ends_with("upstream"));
    let head = heads.recv().unwrap();
    assert!(head.starts_with(&format!("GET http://far.test:{direct}/a ")) && head.contains(LOGIN), "{head}");
    for host in ["near.test", "a.near.test", "npm.corp.test", "localhost"] {
        assert!(running.ask(&format!("GET http://{host}:{direct}/"), "").ends_with("direct"), "{host}");
        assert!(!direct_heads.recv().unwrap().contains("Authorization"));
    }
}

#[test]
fn a_tunnel_goes_through_it() {
    let upstream = server(|mut stream| {
        let head = head_of(&mut stream);
        write!(stream, "HTTP/1.1 200 OK\r\n\r\n{head}").unwrap();
    });
    let running = behind(&[("ALL_PROXY", &format!("me:p%40ss@127.0.0.1:{upstream}"))]);
    let head = rest_of(&mut running.tunnel("far.test", 443));
    assert!(head.starts_with("CONNECT far.test:443 ") && head.contains(LOGIN), "{head}");
}

#[test]
fn nothing_goes_round_one_that_fails_and_the_cause_is_told() {
    let (refusing, _) = recording(response("407 Proxy Authentication Required", ""));
    let (direct, direct_heads) = recording(response("200 OK", "direct"));
    for (address, cause) in [
        (format!("http://me:hunter2@127.0.0.1:{refusing}"), "answered 407"),
        (format!("socks5://me:hunter2@127.0.0.1:{refusing}"), "only an HTTP proxy"),
        (format!("http://me:hunter2 x@127.0.0.1:{refusing}"), "is not a URL"),
    ] {
        let running = behind(&[("HTTPS_PROXY", &address)]);
        let answer = running.ask(&format!("CONNECT far.test:{direct}"), "");
        assert!(answer.starts_with("HTTP/1.1 502") && !answer.contains("hunter2"), "{answer}");
        assert!(running.proxy.take_notes()[0].contains(cause), "{answer}");
    }
    assert!(direct_heads.try_recv().is_err());
}
