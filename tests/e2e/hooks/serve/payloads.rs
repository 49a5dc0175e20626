//! Each event captured from Pi, put to `sayso serve` as the extension puts it.

use serde_json::{Value, json};

use super::client::Client;
use crate::support::scratch::{Scratch, fixture};

const ENTRY: &str = include_str!("../../../../crates/app/pi-extension/src/index.ts");

/// A payload's name, a surface and pattern that must decide it.
const CALLS: [(&str, &str, &str); 11] = [
    ("bash", "bash", "touch m1"),
    ("codemode", "codemode", "*"),
    ("codemode-nested-bash", "bash", "touch nested_ok"),
    ("codemode-nested-mcp", "mcp", "scripted:echo_text"),
    ("edit", "path_write", "a.txt"),
    ("find", "find", "*"),
    ("grep", "grep", "*"),
    ("ls", "ls", "*"),
    ("mcp", "mcp", "my-demo:echo-text"),
    ("read", "path_read", "a.txt"),
    ("write", "path_write", "b.txt"),
];
const HANDLED: [&str; 4] = ["before_agent_start", "input", "session_shutdown", "session_start"];
/// Trust is Pi's own question, discovery adds nothing to gate, and a `!command` is the person's own.
const LEFT_TO_PI: [&str; 3] = ["project_trust", "resources_discover", "user_bash"];

/// The payload, and a server with its session started.
fn replay(scratch: &Scratch, name: &str) -> (Value, Client) {
    let text = fixture(&format!("payloads/pi-{name}.json"));
    let payload: Value =
        serde_json::from_str(&text.replace("/home/user", scratch.root.join("home").to_str().unwrap()))
            .unwrap();
    let context = &payload["ctx"];
    let start = json!({
        "host": "pi",
        "cwd": context["cwd"],
        "prompts": context["hasUI"],
        "piTrustsProject": context["projectTrusted"],
    });
    (payload, Client::with_session(scratch, start))
}

#[test]
fn every_payload_is_covered() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/payloads")).unwrap();
    let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut captured: Vec<String> =
        names.filter_map(|name| Some(name.strip_prefix("pi-")?.strip_suffix(".json")?.to_owned())).collect();
    let mut covered = [&CALLS.map(|(name, ..)| name)[..], &HANDLED, &LEFT_TO_PI].concat();
    captured.sort();
    covered.sort_unstable();
    assert_eq!(captured, covered);
}

#[test]
fn the_extension_takes_only_the_events_that_it_should() {
    for name in HANDLED.iter().chain(&LEFT_TO_PI).chain(&["bash"]) {
        let payload: Value = serde_json::from_str(&fixture(&format!("payloads/pi-{name}.json"))).unwrap();
        let subscription = format!("pi.on({}", payload["event"]["type"]);
        assert_eq!(ENTRY.contains(&subscription), !LEFT_TO_PI.contains(name), "{name}");
    }
}

#[test]
fn each_tool_call_meets_the_rule_written_for_it() {
    for (name, surface, pattern) in CALLS {
        let scratch = Scratch::with_policy(r#"{ "permission": { "*": "allow" } }"#);
        let (payload, mut client) = replay(&scratch, name);
        let mut call = json!({ "tool": payload["event"]["toolName"], "input": payload["event"]["input"] });
        if let Some(server) = payload.pointer("/toolInfo/namespace/aliases/0") {
            call["mcp"] =
                json!({ "server": server, "tool": call["tool"].as_str().unwrap().rsplit("__").next() });
        }
        assert_eq!(client.call("gate", call.clone())["allowed"], true, "{name}");

        let policy = json!({ "permission": { "*": "allow", surface: { pattern: "deny" } } });
        scratch.write(crate::support::scratch::POLICY, policy.to_string());
        let outcome = client.call("gate", call);
        assert_eq!(outcome["resolution"], "policy_deny", "{name}");
        assert_eq!(outcome["deciding"]["rule"]["pattern"], pattern, "{name}");
    }
}

#[test]
fn a_turn_loses_only_its_denied_tools() {
    let scratch = Scratch::with_policy(r#"{ "permission": { "edit": "deny", "write": "deny" } }"#);
    let (payload, mut client) = replay(&scratch, "before_agent_start");
    let prepared = client.call("prepare", json!({ "tools": payload["activeTools"] }));
    assert_eq!(prepared["tools"], json!(["read", "bash", "grep", "find", "ls", "codemode"]));
}

#[test]
fn ordinary_input_is_not_gated() {
    let scratch = Scratch::with_policy(r#"{ "permission": { "*": "deny" } }"#);
    let (payload, mut client) = replay(&scratch, "input");
    assert_eq!(client.call("input", json!({ "text": payload["event"]["text"] })), Value::Null);
}

#[test]
fn a_session_is_rooted_where_pi_says_and_ends_when_pi_quits() {
    let scratch = Scratch::new();
    let (started, mut client) = replay(&scratch, "session_start");
    scratch.write("home/project/.git/HEAD", "");
    let (session, cwd) = (&started["ctx"]["sessionId"], scratch.project().join("sub"));
    let reply = client.call("session/start", json!({ "session": session, "host": "pi", "cwd": cwd }));
    assert_eq!(reply["root"], json!(cwd));

    let ended: Value = serde_json::from_str(&fixture("payloads/pi-session_shutdown.json")).unwrap();
    let keeps = ended["event"]["reason"] == "reload";
    client.call("session/end", json!({ "session": ended["ctx"]["sessionId"], "keepGrants": keeps }));
    client.begin("show", json!({ "session": session }));
    assert_eq!(client.next()["error"]["code"], -32001);
}
