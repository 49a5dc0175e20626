//! Messages that a relay or an inbox must not take.

use serde_json::json;

use super::raw::{Raw, publication, settled};
use super::server::{AGENT, PERSON, Server};
use super::{Machine, outcome, start_inbox};
use crate::support::running::read_until;
use crate::support::scratch::Scratch;

#[test]
#[ignore = "needs nats-server"]
fn a_malformed_oversized_foreign_or_repeated_answer_is_dropped_with_a_warning() {
    let server = Server::start();
    let mut machine = Machine::start(&server, &[]);
    let mut holder = Raw::connect(&server, PERSON);
    assert!(holder.subscribe("sayso.v1.find.sayso-inbox.*") && holder.subscribe("sayso.v1.hold.mock.*"));
    let gate = machine.gate(&["make all"]);
    let search = holder.receive("find");
    holder.publish(&search.reply, r#"{"type": "found", "holder": "mock"}"#);
    let renewal = holder.receive("renew");
    let digest = &renewal.head["digest"];
    let allow = settled(digest, "allow");

    for (answer, warning) in [
        ("allow".to_owned(), "it is malformed"),
        (allow.replace("\"version\":1", "\"version\":2"), "its version is 2"),
        (format!("{allow}{}", " ".repeat(600_000)), "it is too large"),
        (settled(&json!("0".repeat(64)), "allow"), "it is for another ask"),
    ] {
        holder.publish(&renewal.reply, &answer);
        machine.wait_for_warning(warning);
    }
    holder.publish(&renewal.reply, &settled(digest, "deny"));
    holder.publish(&renewal.reply, &allow);
    machine.wait_for_warning("it is late or repeated");
    assert_eq!(outcome(gate)["resolution"], "user_denied");
}

#[test]
#[ignore = "needs nats-server"]
fn an_agents_account_can_neither_answer_nor_have_an_inbox_answer_for_it() {
    let server = Server::start();
    let machine = Machine::start(&server, &[]);
    let desk = Scratch::new();
    let mut inbox = start_inbox(&server, &desk, "ada");
    // The agent is told all that is on the wire, though its account could not learn it.
    let mut listener = Raw::connect(&server, PERSON);
    listener.subscribe("sayso.v1.>");
    let gate = machine.gate(&["make dangerous"]);
    let ask = inbox.next();
    let holder = listener.receive("found").head["holder"].as_str().unwrap().to_owned();
    let offered = listener.receive("offer").body;
    let renewal = listener.receive("renew");

    let mut agent = Raw::connect(&server, AGENT);
    assert!(!agent.command(&publication(&renewal.reply, &settled(&renewal.head["digest"], "allow"))));
    assert!(!agent.command(&publication(&format!("sayso.v1.hold.{holder}.other"), "")));
    for subject in [">", "sayso.v1.find.sayso-inbox.*", "sayso.v1.hold.>", "sayso.v1.reply.other.>"] {
        assert!(!agent.subscribe(subject), "{subject}");
    }

    let hold = format!("sayso.v1.hold.{holder}.ci-7");
    let harmless = format!("{{\"type\": \"offer\"}}\n{}", offered.replace("dangerous", "harmless"));
    agent.publish(&format!("{hold} sayso.v1.reply.other.a.1"), &harmless);
    read_until(&mut inbox.child.stderr, "a subject that is not its own");
    agent.publish(&format!("{hold} {}", renewal.reply), "{\"type\": \"offer\"}\nnonsense");
    read_until(&mut inbox.child.stderr, "the message is not valid");
    agent.publish(&format!("{hold} {}", renewal.reply), &harmless);
    while listener.receive("refused").head["reason"] != "another ask has its id" {}

    // A harmless ask is approved, and its answer is steered to where the dangerous one waits.
    agent.publish(
        &format!("{hold} {}", renewal.reply),
        &harmless.replace(ask["id"].as_str().unwrap(), "decoy"),
    );
    let decoy = inbox.next();
    assert_eq!(decoy["subject"], "make harmless");
    inbox.answer(&decoy, "once");
    listener.receive("settled");

    inbox.answer(&ask, "deny");
    assert_eq!(outcome(gate)["resolution"], "user_denied");
}
