//! The protocol of `sayso serve`, with no host.

pub(crate) mod client;
mod payloads;

use serde_json::{Value, json};

use self::client::{Client, shell, with};
use crate::support::scratch::{POLICY, Scratch, fixture};

const ASKS: &str = r#"{ "permission": { "*": "ask", "bash": { "*": "ask", "rm *": "deny" } } }"#;

fn prompting(scratch: &Scratch) -> Client {
    Client::with_session(scratch, json!({ "prompts": true }))
}

/// Whether `actual` has all that `expected` has. Objects may have gained fields.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, field)| actual.get(key).is_some_and(|actual| holds(actual, field)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| holds(a, b))
        }
        _ => actual == expected,
    }
}

#[test]
fn a_conversation_of_version_1_still_works() {
    let scratch = Scratch::new();
    let mut client = Client::start(&mut scratch.sayso(&["serve"]));
    for line in fixture("fixtures/v1/serve.jsonl").lines() {
        let step: Value = serde_json::from_str(line).unwrap();
        if let Some(policy) = step.get("policy") {
            scratch.write(POLICY, policy.to_string());
        } else if let Some(message) = step.get("send") {
            client.send(message);
        } else {
            let mut message = client.next();
            // Advice is no part of the protocol, and a redirect does pass this policy's deny on `write`.
            if let Some(Value::Array(notices)) = message.pointer_mut("/result/notices") {
                notices.retain(|notice| !notice.to_string().contains("deny holds only for that tool"));
            }
            assert!(holds(&message, &step["expect"]), "{message}\nis not\n{line}");
        }
    }
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let scratch = Scratch::with_policy(ASKS);
    let mut client = prompting(&scratch);
    let request = |method: &str, params: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":7,"method":"{method}","params":{params}}}"#)
    };
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (line, id, code) in [
        ("nonsense".to_owned(), None, -32700),
        ("[]".to_owned(), None, -32600),
        (r#"{"jsonrpc":"2.0","id":{},"method":"show"}"#.to_owned(), None, -32600),
        (r#"{"id":7,"method":"show"}"#.to_owned(), Some(7), -32600),
        (request("dance", "{}"), Some(7), -32601),
        (request("gate", r#"["s"]"#), Some(7), -32602),
        (request("gate", r#"{"session":"s"}"#), Some(7), -32602),
        (request("gate", r#"{"session":"other","tool":"ls"}"#), Some(7), -32001),
        (request("gate", r#"{"session":"s","tool":"\ud800"}"#), Some(7), -32700),
        (request("gate", &deep), Some(7), -32700),
        (request("initialize", r#"{"protocol":2}"#), Some(7), -32002),
        (request("session/start", r#"{"session":"s"}"#), Some(7), -32000),
        (request("session/start", r#"{"session":""}"#), Some(7), -32602),
    ] {
        client.send(&line);
        let reply = client.next();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(id), &json!(code)), "{line:.200}");
    }
    assert_eq!(client.call("gate", shell("rm a"))["resolution"], "policy_deny");
}

#[test]
fn each_answer_lasts_as_long_as_it_says() {
    // What a like call gets: in this session, in another, and in another project.
    for (answer, later) in [
        ("once", ["ask", "ask", "ask"]),
        ("session", ["allow", "ask", "ask"]),
        ("project", ["allow", "allow", "ask"]),
        ("always", ["allow", "allow", "allow"]),
    ] {
        let scratch = Scratch::with_policy(ASKS);
        let mut client = prompting(&scratch);
        let outcome = client.gate_replying(shell("git checkout a"), "prompt", json!({ "answer": answer }));
        assert_eq!(outcome["allowed"], true);
        client.call("session/start", json!({ "session": "t" }));
        client.call("session/start", json!({ "session": "u", "root": scratch.root.join("outside") }));
        let check =
            |session| client.call("check", with(shell("git checkout b"), json!({ "session": session })));
        assert_eq!(["s", "t", "u"].map(check).map(|checked| checked["decision"].clone()), later, "{answer}");
    }
}

#[test]
fn only_a_clear_yes_lets_a_call_run() {
    let scratch = Scratch::with_policy(ASKS);
    let mut client = prompting(&scratch);
    let denied =
        client.gate_replying(shell("make"), "prompt", json!({ "answer": "deny", "reason": "use just" }));
    assert_eq!(denied["reason"], "The user denied this call: use just");
    for reply in [
        json!(null),
        json!({ "answer": "yes" }),
        json!({ "answer": "whole-session" }),
        json!({ "answer": "always", "patterns": [] }),
    ] {
        let outcome = client.gate_replying(shell("make"), "prompt", reply.clone());
        assert_eq!(outcome["resolution"], "confirmation_unavailable", "{reply}");
    }
    let guarded = client.gate_replying(shell("sayso trust"), "prompt", json!({ "answer": "always" }));
    assert_eq!(guarded["allowed"], false);
}

#[test]
fn other_calls_are_answered_while_one_waits_and_the_end_of_input_withdraws_it() {
    let scratch = Scratch::with_policy(ASKS);
    let mut client = prompting(&scratch);
    let waiting = client.begin("gate", shell("make"));
    let prompt = client.expect("prompt");
    assert_eq!(client.call("gate", shell("rm a"))["allowed"], false);
    let expected = json!([
        { "method": "cancel", "params": { "id": prompt["id"] } },
        { "id": waiting, "error": { "code": -32003 } },
    ]);
    let rest = Value::from(client.finish());
    assert!(holds(&rest, &expected), "{rest}");
}

#[test]
fn session_grants_outlast_a_reload_and_a_query_but_not_the_session() {
    let scratch = Scratch::with_policy(ASKS);
    let verdict = || {
        let mut other = Client::with_session(&scratch, json!({ "queryOnly": true }));
        let queried = other.call("query", json!({ "surface": "bash", "value": "make" }));
        other.finish();
        queried["decision"].clone()
    };
    let mut client = prompting(&scratch);
    client.gate_replying(shell("make"), "prompt", json!({ "answer": "session" }));
    client.call("session/end", json!({ "keepGrants": true }));
    assert_eq!(verdict(), "allow");
    client.call("session/start", json!({}));
    assert_eq!(client.call("gate", shell("make"))["resolution"], "session_approved");
    client.finish();
    assert_eq!(verdict(), "ask");
}

#[test]
fn a_child_in_the_same_process_or_another_is_answered_by_its_parent() {
    let scratch = Scratch::with_policy(ASKS);
    let mut parent = Client::with_session(&scratch, json!({ "host": "pi", "prompts": true }));
    let child = json!({ "session": "near", "host": "pi", "parent": "s", "agent": "scout" });
    assert_eq!(parent.call("session/start", child)["subagent"], true);
    let id = parent.begin("gate", with(shell("make"), json!({ "session": "near" })));
    let prompt = parent.expect("prompt");
    let asked = json!({ "session": "s", "ask": { "forwarded": true, "requester": { "agent": "scout" } } });
    assert!(holds(&prompt["params"], &asked), "{prompt}");
    parent.reply(&prompt, json!({ "answer": "whole-session" }));
    assert_eq!(parent.result(id)["allowed"], true);

    let mut far = Client::start(scratch.sayso(&["serve"]).env("PI_SUBAGENT_PARENT_SESSION", "s"));
    far.call("session/start", json!({ "session": "far", "host": "pi" }));
    assert_eq!(far.call("gate", with(shell("make"), json!({ "session": "far" })))["allowed"], true);
    let id = far.begin("gate", with(shell("cmake"), json!({ "session": "far" })));
    let prompt = parent.expect("prompt");
    parent.reply(&prompt, json!({ "answer": "deny", "reason": "not now" }));
    assert_eq!(far.result(id)["reason"], "The user denied this call: not now");
}

#[test]
fn links_and_extractors_decide_within_their_bounds() {
    let policy = r#"{ "authorizerChain": ["judge"], "permission": { "path": { "*.env": "deny" } } }"#;
    let scratch = Scratch::with_policy(policy);
    let mut client = Client::with_session(&scratch, json!({}));
    client.call("register", json!({ "kind": "link", "name": "judge" }));
    client.call("register", json!({ "kind": "extractor", "name": "peek" }));
    let peek = json!({ "tool": "peek", "input": {} });
    for (call, method, reply, resolution) in [
        (shell("make"), "link", json!({ "verdict": "allow" }), "authorizer_allowed"),
        (shell("make"), "link", json!({ "verdict": "deny" }), "authorizer_denied"),
        (shell("make"), "link", json!(true), "confirmation_unavailable"),
        (shell("cat /etc/hosts"), "link", json!({ "verdict": "allow" }), "confirmation_unavailable"),
        (peek.clone(), "extract", json!({ "paths": [".env"] }), "policy_deny"),
        (peek, "extract", json!({ "paths": 3 }), "gate_error"),
    ] {
        assert_eq!(client.gate_replying(call, method, reply.clone())["resolution"], resolution, "{reply}");
    }
}

#[test]
fn an_unregistered_tool_is_blocked_until_the_host_has_it() {
    let scratch = Scratch::with_policy(r#"{ "permission": { "*": "allow" } }"#);
    let mut client = Client::with_session(&scratch, json!({}));
    for registered in [false, true] {
        assert_eq!(
            client.call("gate", json!({ "tool": "late", "registered": registered }))["allowed"],
            registered
        );
    }
}

#[test]
fn pis_trust_and_the_agent_choose_the_files_that_apply() {
    let scratch = Scratch::with_policy(ASKS);
    let project = r#"{ "permission": { "bash": { "make": "allow" } } }"#;
    scratch.write("home/project/.pi/extensions/pi-permission-system/config.json", project);
    scratch.write("home/.pi/agent/agents/reader.md", "---\npermission:\n  bash: deny\n---\n");
    for (trusted, agent, decision) in
        [(false, None, "ask"), (true, None, "allow"), (true, Some("reader"), "deny")]
    {
        let mut client = Client::with_session(&scratch, json!({ "host": "pi", "piTrustsProject": trusted }));
        assert_eq!(
            client.call("check", with(shell("make"), json!({ "agent": agent })))["decision"],
            decision
        );
    }
}

#[test]
fn a_query_answers_for_one_surface() {
    let scratch = Scratch::with_policy(
        r#"{ "permission": { "*": "ask", "read": "allow", "bash": { "*": "deny", "ls *": "allow" },
             "path": { "*.env": "deny" }, "external_directory_read": "allow", "mcp": { "db:*": "deny" },
             "skill": { "review": "allow" }, "edit": { "*.md": "allow" } } }"#,
    );
    let mut client = Client::with_session(&scratch, json!({}));
    for (surface, value, decision) in [
        ("bash", Some("ls -l"), "allow"),
        ("bash", Some("ls; make"), "deny"),
        ("bash", None, "deny"),
        ("read", Some("a.env"), "allow"),
        ("read", None, "allow"),
        ("edit", Some("a.md"), "allow"),
        ("edit", None, "ask"),
        ("path", Some("a.env"), "deny"),
        ("path", Some("a.txt"), "allow"),
        ("external_directory_read", Some("/srv/a"), "allow"),
        ("external_directory", Some("/srv/a"), "ask"),
        ("external_directory", None, "ask"),
        ("mcp", Some("db:drop"), "deny"),
        ("mcp__db__drop", None, "deny"),
        ("skill", Some("review"), "allow"),
        ("unheard_of", None, "ask"),
    ] {
        let queried = client.call("query", json!({ "surface": surface, "value": value }));
        assert_eq!(queried["decision"], decision, "{surface} {value:?}: {queried}");
    }
}
