//! The transport in a Rust program.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures::executor::block_on;
use sayso::authority::transport::contract;
use sayso::{SessionBuilder, ToolCall};

use super::server::{AGENT, PERSON, Server};
use super::start_inbox;
use crate::support::scratch::Scratch;

#[test]
#[ignore = "needs nats-server"]
fn the_contract_holds_without_tokio() {
    let server = Server::start();
    let [sender, first, second] = [AGENT, PERSON, PERSON].map(|account| server.connect(account));
    let (report, checked) = mpsc::channel();
    std::thread::spawn(move || report.send(block_on(contract::check(&sender, [&first, &second]))));
    checked.recv_timeout(Duration::from_secs(120)).unwrap().unwrap();
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn an_agent_on_tokio_reaches_an_inbox_without_a_relay() {
    let server = Server::start();
    let nats = Arc::new(server.connect(AGENT));
    let session = SessionBuilder::new("/srv/project").transport(nats).build().unwrap();
    let call = ToolCall::shell("make all");
    assert!(!session.gate(&call).await.is_allowed());

    let desk = Scratch::new();
    let inbox = start_inbox(&server, &desk, "ada").answering(|_| "once");
    assert!(session.gate(&call).await.is_allowed());
    assert_eq!(inbox.finish(), 1);
}
