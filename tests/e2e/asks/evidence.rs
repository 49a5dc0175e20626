//! What an outcome, the log and the wire say about who allowed a call.

use sayso::authority::wire;
use sayso::domain::EffectKind;
use sayso::{Lifetime, Ruling};
use serde_json::{Value, json};

use super::{LOG, gate, outcome};
use crate::support::inbox::Inbox;
use crate::support::scratch::{POLICY, Scratch, fixture};

fn logged(scratch: &Scratch, event: &str) -> Vec<Value> {
    let log = scratch.read(LOG);
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["event"] == event).collect()
}

#[test]
fn a_child_and_both_logs_name_the_parents_rule() {
    let scratch = Scratch::new();
    let file =
        scratch.write("outside/parent.json", "{ \"permission\": { \"bash\": {\n\"make *\": \"allow\" } } }");
    let _parent = Inbox::start(&scratch, &["--session", "p", "--config", file.to_str().unwrap()]);
    let child = outcome(gate(&scratch, "p", &["make a"]));
    assert!(child["reason"].as_str().unwrap().contains("parent.json:2"), "{child}");
    let served = logged(&scratch, "forwarded_permission.auto_approved").remove(0);
    let decided = logged(&scratch, "permission_request.approved").remove(0);
    for ruling in [child, served, decided].map(|record| record["settlement"].clone()) {
        let finding = &ruling["findings"][0];
        assert_eq!(
            json!([ruling["by"], ruling["session"], finding["pattern"], finding["file"], finding["line"]]),
            json!(["rule", "p", "make *", file, 2])
        );
    }
}

#[test]
fn a_deny_that_is_added_while_an_ask_waits_ends_it() {
    let scratch = Scratch::with_policy("{}");
    let mut inbox = Inbox::start(&scratch, &[]);
    let children = ["make", "just"].map(|command| gate(&scratch, "", &[command]));
    let [answered, _unanswered] = [inbox.next(), inbox.next()];
    scratch.write(POLICY, r#"{ "permission": { "bash": "deny" } }"#);
    inbox.answer(&answered, "once");
    assert_eq!(children.map(|child| outcome(child)["resolution"].clone()), ["policy_deny"; 2]);
}

#[test]
fn a_grant_is_logged_with_how_long_it_lasts() {
    let cases = [
        ("session", "approved_for_session", "session_approved"),
        ("project", "approved_for_project", "project_approved"),
        ("always", "approved_always", "always_approved"),
    ];
    for (answer, made, used) in cases {
        let scratch = Scratch::new();
        let mut inbox = Inbox::start(&scratch, &[]);
        let child = gate(&scratch, "", &["--session", "s", "make a"]);
        let ask = inbox.next();
        inbox.answer(&ask, answer);
        assert_eq!(outcome(child)["for"], answer);
        assert_eq!(outcome(gate(&scratch, "", &["--session", "s", "make a"]))["for"], answer);
        assert_eq!(logged(&scratch, "permission_request.approved")[0]["resolution"], made);
        assert_eq!(logged(&scratch, "permission_request.session_approved")[0]["resolution"], used);
    }
}

#[test]
fn yolo_over_an_untrusted_projects_ask_is_logged() {
    let scratch = Scratch::with_policy(r#"{ "yoloMode": true, "permission": { "*": "allow" } }"#);
    scratch.write("home/project/.sayso/config.json", r#"{ "permission": { "bash": { "make *": "ask" } } }"#);
    assert_eq!(outcome(gate(&scratch, "", &["make a"]))["resolution"], "auto_approved");
    assert_eq!(logged(&scratch, "permission_request.auto_approved").len(), 1);
}

#[test]
fn the_wire_samples_open_whole() {
    let ask = wire::decode_ask(fixture("fixtures/v1/wire-ask.json").as_bytes()).unwrap();
    assert_eq!(ask.accesses[0].subject(), "make");
    assert_eq!(ask.grants[0].effects, Some(EffectKind::Build.into()));
    assert_eq!(wire::decode_ask(&wire::encode_ask(&ask).unwrap()).unwrap(), ask);

    let sample = fixture("fixtures/v1/wire-settlement.json");
    let ruling = wire::decode_ruling(sample.as_bytes()).unwrap();
    assert!(matches!(ruling, Ruling::Allow { remember: Some(_), .. }));
    assert_eq!(ruling.evidence().unwrap().lifetime, Some(Lifetime::Project));
    let written: Value = serde_json::from_slice(&wire::encode_ruling(&ruling).unwrap()).unwrap();
    assert_eq!(written, serde_json::from_str::<Value>(&sample).unwrap());
}

#[test]
fn what_a_later_release_sends_is_never_taken_for_more_than_it_is() {
    let ask = fixture("fixtures/v1/wire-ask.json");
    assert!(wire::decode_ask(ask.replace("\"version\": 1", "\"version\": 2").as_bytes()).is_err());
    for known in ["\"command\"", "\"ordinary\"", "\"literal\""] {
        assert_eq!(
            wire::decode_ask(ask.replace(known, "\"new\"").as_bytes()).unwrap().accesses,
            [],
            "{known}"
        );
    }
    let ruling = fixture("fixtures/v1/wire-settlement.json").replace("\"allow\"", "\"new\"");
    assert!(matches!(wire::decode_ruling(ruling.as_bytes()).unwrap(), Ruling::Unavailable(_)));
}

#[test]
fn a_lasting_answer_reaches_the_agent_before_its_grant_does() {
    let scratch = Scratch::with_policy(r#"{"permission": {"*": "ask"}}"#);
    let mut inbox = Inbox::start(&scratch, &[]);
    let child = gate(&scratch, "", &["--session", "s", "make all"]);
    let ask = inbox.next();
    // An ask starts to watch the grants only after a moment.
    std::thread::sleep(std::time::Duration::from_millis(600));
    inbox.answer(&ask, "session");
    assert_eq!(outcome(child)["resolution"], "user_approved_for_session");
}

#[test]
fn a_lasting_answer_names_who_gave_it_however_long_after_its_grant_it_comes() {
    let scratch = Scratch::with_policy(r#"{"permission": {"*": "ask"}}"#);
    let mut inbox = Inbox::start(&scratch, &[]);
    let [answered, other] = ["make all", "make all -j2"].map(|command| {
        let child = gate(&scratch, "", &["--session", "s", command]);
        (child, inbox.next())
    });
    // The grant as the inbox saves it, just before it answers.
    let grant = json!({
        "for": "always", "surface": "bash", "pattern": "make *", "exact": false, "createdAt": 1,
        "answers": answered.1["id"],
    });
    let saved = scratch.write("saved", json!({ "version": 1, "grants": [grant] }).to_string());
    std::fs::rename(saved, scratch.place("home/.local/state/sayso/grants.json")).unwrap();
    assert_eq!(outcome(other.0)["resolution"], "session_approved");
    std::thread::sleep(std::time::Duration::from_millis(600));
    inbox.answer(&answered.1, "always");
    assert_eq!(outcome(answered.0)["settlement"]["by"], "person");
}
