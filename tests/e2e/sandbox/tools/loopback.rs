//! One loopback. Each test has a network of its own, with the servers that it starts.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::agent::{Agent, Way};
use crate::sandbox::machine::eventually;
use crate::sandbox::server::Server;
use crate::support::isolation::in_own_network;

const SERVE: &str = "import socket, sys\nserver = socket.create_server(('', int(sys.argv[1])))\n\
    open('ready' + sys.argv[1], 'w')\nwhile True: server.accept()[0].send(b'inside')";

fn answer_at(port: u16) -> Option<String> {
    std::io::read_to_string(TcpStream::connect(("127.0.0.1", port)).ok()?).ok()
}

fn start_server(agent: &Agent, port: u16) -> String {
    agent.write("serve.py", SERVE);
    let wait = format!("until test -e ready{port}; do sleep 0.02; done; rm ready{port}");
    agent.works(&format!("python3 serve.py {port} & echo $! > pid; {wait}"))
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_confined_server_s_port_opens_on_the_machine_for_as_long_as_it_listens() {
    in_own_network(|| {
        let agent = Agent::new(Way::Confined);
        for _ in 0..2 {
            start_server(&agent, 3000);
            assert_eq!(answer_at(3000).as_deref(), Some("inside"));
            let listening = agent.by_hand("ss --listening --tcp --numeric --no-header");
            assert!(listening.lines().count() == 1 && listening.contains("127.0.0.1:3000"), "{listening}");
            agent.works("kill $(cat pid)");
            eventually("the port is free", || TcpListener::bind("127.0.0.1:3000").is_ok());
        }
        assert!(agent.log().contains(r#""port":3000"#));
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_well_known_port_is_published_only_by_the_setting() {
    in_own_network(|| {
        let agent = Agent::new(Way::Confined);
        agent.set_policy(json!({ "sandbox": { "publish": [6379] } }));
        assert!(start_server(&agent, 5432).contains("`sandbox.publish` opens it"));
        start_server(&agent, 6379);
        assert_eq!([answer_at(5432), answer_at(6379)], [None, Some("inside".to_owned())]);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock, git, curl and Python"]
fn a_port_in_use_on_the_machine_is_in_use_inside_and_connecting_to_it_asks() {
    in_own_network(|| {
        let agent = Agent::new(Way::Confined);
        let port = Server::start().port;
        agent.write("serve.py", SERVE);
        assert!(agent.fails(&format!("python3 serve.py {port}")).output.contains("Address already in use"));
        let fetch = format!("curl -s localhost:{port}");
        let asking = format!("# sayso: needs port {port}");
        assert!(agent.works(&format!("{fetch} || true")).contains(&asking));
        assert_eq!(agent.works(&format!("{asking}\n{fetch}")), "served");
        agent.fails(&fetch);
        assert_eq!(agent.prompts.take().len(), 1);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn the_proxy_serves_again_once_it_is_below_the_limit_of_open_files() {
    in_own_network(|| {
        let agent = Agent::new(Way::Confined);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                std::thread::spawn(move || stream.write_all(b"x").and_then(|()| stream.read(&mut [0])));
            }
        });
        agent.set_policy(json!({ "permission": { "network": { format!("localhost:{port}"): "allow" } } }));
        let crowd = format!(
            "import socket, time\nconnect = lambda: socket.create_connection(('127.0.0.1', {port}))\n\
             def is_served(client):\n try: return client.recv(1) == b'x'\n except OSError: return False\n\
             assert is_served(connect())\n\
             crowd = []\nfor _ in range(100):\n try: crowd.append(connect())\n except OSError: pass\n\
             time.sleep(0.5); del crowd\nwhile not is_served(connect()): time.sleep(0.1)\nprint('served')"
        );
        agent.write("crowd.py", crowd);
        let sayso = crate::support::scratch::SAYSO;
        assert_eq!(
            agent.by_hand(&format!("ulimit -n 128; timeout 120 {sayso} run -- python3 crowd.py")),
            "served\n"
        );
    });
}
