//! The network of a confined program. Every server here is the test's own, on loopback or in its folder.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use serde_json::{Value, json};

use super::machine::{Machine, User, eventually, succeed};
use super::server::Server;
use crate::support::scratch::finish;

/// Straight to the port, through the proxy, and through a tunnel.
const ROUTES: [&str; 3] = ["--noproxy '*'", "--noproxy ''", "--noproxy '' --proxytunnel"];

fn fetch(route: &str, host: &str, port: u16) -> String {
    format!("curl -fsS --max-time 100 {route} http://{host}:{port}/")
}

fn with_network(machine: &Machine, rules: Value) {
    machine.set_policy(json!({ "permission": { "network": rules } }));
}

#[test]
#[ignore = "needs user namespaces, Landlock and curl"]
fn only_a_port_that_a_rule_names_is_reached() {
    let listed = Server::start();
    let unlisted = Server::start();
    for user in User::all() {
        let machine = Machine::new(user);
        with_network(&machine, json!({ format!("localhost:{}", listed.port): "allow" }));
        for route in ROUTES {
            assert_eq!(machine.works(&fetch(route, "localhost", listed.port)), "served");
            assert_eq!(machine.works(&fetch(route, "127.0.0.1", listed.port)), "served");
            assert_eq!(machine.prepare(&fetch(route, "localhost", unlisted.port)), "served");
            machine.fails(&fetch(route, "localhost", unlisted.port));
        }
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and curl"]
fn a_wildcard_or_yolo_does_not_open_the_machine_s_own_ports() {
    let server = Server::start();
    let machine = Machine::new(User::Unprivileged);
    for policy in [json!({ "permission": { "network": "allow" } }), json!({ "yoloMode": true })] {
        machine.set_policy(policy);
        for host in ["localhost", "127.1", "[::ffff:127.0.0.1]"] {
            let ran = machine.fails(&fetch(ROUTES[2], host, server.port));
            assert!(ran.stderr.contains("Needs approval"), "{ran:?}");
        }
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and curl"]
fn a_denied_host_is_refused_with_its_rule_and_logged() {
    let server = Server::start();
    let machine = Machine::new(User::Unprivileged);
    with_network(&machine, json!({ "localhost": "deny" }));
    let ran = machine.fails(&fetch(ROUTES[1], "127.0.0.1", server.port));
    assert!(ran.stderr.contains(r#""localhost": deny"#) && ran.stderr.contains("config.json:1"), "{ran:?}");
    let log = succeed(&mut machine.sayso(&["log"]));
    assert!(log.contains(&format!("127.0.0.1:{}", server.port)), "{log}");
}

#[test]
#[ignore = "needs user namespaces, Landlock and curl"]
fn an_unlisted_host_raises_an_ask_that_a_person_can_grant() {
    let server = Server::start();
    let machine = Machine::new(User::Unprivileged);
    machine.set_whole_policy(&json!({ "permission": { "*": "allow" } }));
    let script = fetch(ROUTES[2], "localhost", server.port);
    let refused = machine.fails(&script).stderr;
    let (_, approval) = refused.split_once("terminal: sayso ").unwrap_or_else(|| panic!("{refused}"));
    succeed(&mut machine.sayso(&approval.split_whitespace().collect::<Vec<_>>()));
    assert_eq!(machine.works(&script), "served");
}

#[test]
#[ignore = "needs user namespaces, Landlock and Python"]
fn the_sockets_of_other_programs_are_out_of_reach() {
    let machine = Machine::new(User::Unprivileged);
    let connect = |address: &str| {
        format!(r#"python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("{address}")'"#)
    };
    for name in ["../agent.sock", "daemon.sock"] {
        let _listener = UnixListener::bind(machine.path(name)).unwrap();
        std::fs::set_permissions(machine.path(name), PermissionsExt::from_mode(0o777)).unwrap();
        machine.prepare(&connect(name));
        machine.fails(&connect(name));
    }
    let name = format!("sayso-test-{}", std::process::id());
    let _listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    machine.prepare(&connect(&format!("\\0{name}")));
    machine.fails(&connect(&format!("\\0{name}")));

    let own = "import socket; s = socket.socket(socket.AF_UNIX); s.bind('own'); s.listen()\n\
        socket.socket(socket.AF_UNIX).connect('own')";
    succeed(&mut machine.sayso(&["run", "--", "python3", "-c", own]));
}

#[test]
#[ignore = "needs user namespaces, Landlock, curl and Python"]
fn a_server_from_one_call_answers_the_next_of_its_session_only() {
    let machine = Machine::new(User::Unprivileged);
    let server = "import http.server, os\n\
        server = http.server.HTTPServer(('127.0.0.1', 0), http.server.SimpleHTTPRequestHandler)\n\
        server.timeout = 120\n\
        open('new', 'w').write(str(server.server_port)); os.rename('new', 'port')\n\
        server.handle_request()\n";
    machine.write("server.py", server);
    machine.write("index.html", "dev server");
    let run = |session: &str, script: &str| {
        finish(&mut machine.sayso(&["run", "--session", session, "--", "bash", "-c", script]), "")
    };
    assert_eq!(run("one", "python3 server.py &> /dev/null &").code, 0);
    eventually("the server listens", || machine.path("port").exists());
    let script = "curl -fsS http://localhost:$(cat port)/";
    assert_ne!(run("two", script).code, 0);
    assert_eq!(run("one", script).stdout, "dev server");
}
