//! Layers, restrictions, files and live policies on the builder.

use std::sync::Arc;

use futures::executor::block_on;
use futures::future::{join, pending};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso::Action::{Allow, Ask, Deny};
use sayso::domain::strategies;
use sayso::{
    Answer, Authorizer, BuildError, Layer, Lifetime, LivePolicy, Preset, Resolution, Rule, Ruleset, Ruling,
    SessionBuilder, ToolCall,
};

use super::{ALLOW_ALL, Answering, ROOT, verdict};
use crate::support::scratch::Scratch;

#[test]
fn a_layer_keeps_the_preset_and_a_replacement_gives_a_notice() {
    let rules = Ruleset::from_iter([Rule::new("bash", "./deploy *", Allow)]);
    let builder = SessionBuilder::new(ROOT).preset(Preset::Everyday);
    let layered = builder.clone().layer(rules.clone()).build().unwrap();
    assert_eq!(["./deploy a", "ls", "cat .env"].map(|it| verdict(&layered, it)), [Allow, Allow, Deny]);
    assert!(layered.notices().is_empty(), "{:?}", layered.notices());

    let replaced = builder.rules(rules).build().unwrap();
    assert_eq!(verdict(&replaced, "ls"), Ask);
    let notice = replaced.notices()[0].to_string();
    assert!(notice.contains("preset:everyday") && notice.contains("`layer`"), "{notice}");
    assert!(!replaced.gate_blocking(&ToolCall::shell("ls")).reason().contains("preset"));
}

#[test]
fn a_mistake_in_a_rule_that_is_set_in_code_gives_a_notice() {
    for (surface, pattern, fix) in [
        ("path_wirte", "*", Some("`path_write`")),
        ("path_append", "*", Some("`_write`")),
        ("external_directry", "*", Some("`external_directory`")),
        ("effect", "pubish", Some("`publish`")),
        ("bash", "", Some("\"*\"")),
        ("batch_read", "*", None),
        ("path_*", "*", None),
    ] {
        let rules = Ruleset::from_iter([Rule::new(surface, pattern, Deny)]);
        let builder = SessionBuilder::new(ROOT);
        for builder in [builder.clone().rules(rules.clone()), builder.restrict(rules)] {
            let notices = builder.build().unwrap().notices();
            let is_given = |fix: &str| notices.iter().any(|notice| notice.to_string().contains(fix));
            assert!(fix.map_or(notices.is_empty(), is_given), "{surface}: {notices:?}");
        }
    }
}

#[test]
fn a_policy_file_is_guarded_and_follows_its_edits() {
    let scratch = Scratch::new();
    let file = scratch.write("home/project/rules.json", r#"{ "extends": ["base.json"] }"#);
    let base = scratch.write("home/project/base.json", ALLOW_ALL);
    let builder = SessionBuilder::new(scratch.project());
    let text = builder.clone().policy(r#"{ "extends": ["base.json"] }"#).build().unwrap();
    let sessions = [builder.clone().policy_file(&file), builder.layer(Layer::file(&file))];
    let sessions = sessions.map(|builder| builder.build().unwrap());
    for session in &sessions {
        assert_eq!(verdict(session, "make"), Allow);
        assert!(session.check(&ToolCall::shell("rm rules.json")).is_guarded());
        assert!(session.check(&ToolCall::shell("rm base.json")).is_guarded());
    }
    std::fs::write(base, r#"{ "permission": { "bash": "deny" } }"#).unwrap();
    assert!(sessions.iter().chain([&text]).all(|session| verdict(session, "make") == Deny));
}

#[test]
fn a_layer_that_cannot_be_used_fails_the_build() {
    let builder = SessionBuilder::new(ROOT);
    for broken in [
        builder.clone().policy_file("/srv/shop/missing.json"),
        builder.clone().layer(Layer::text("{")),
        builder.clone().restrict(Layer::file("/srv/shop/missing.json")),
    ] {
        assert!(matches!(broken.build(), Err(BuildError::InvalidPolicy(_))));
    }
    let source = Arc::new(builder.clone().build().unwrap().service().policy());
    let unused = builder.policy_source(source).restrict([Rule::fallback(Deny)]).build();
    assert!(matches!(unused, Err(BuildError::LayersUnused)));
}

#[test]
fn a_live_policy_is_replaced_whole_or_not_at_all_and_keeps_the_guard() {
    let live = LivePolicy::default();
    let session = SessionBuilder::new(ROOT).layer(&live).build().unwrap();
    assert_eq!(verdict(&session, "make"), Ask);
    live.replace(ALLOW_ALL).unwrap();
    let error = live.replace(r#"{ "permission": { "bash": "dney" } }"#).unwrap_err();
    assert!(error.to_string().contains("did you mean `deny`"), "{error}");
    assert_eq!(verdict(&session, "make"), Allow);
    assert!(session.check(&ToolCall::write(".sayso/config.json", "")).is_guarded());
    live.replace_rules(Ruleset::from_iter([Rule::fallback(Deny)]));
    assert_eq!(verdict(&session, "make"), Deny);
}

struct Silent;

#[sayso::async_trait]
impl Authorizer for Silent {
    async fn authorize(&self, _ask: &sayso::Ask) -> Ruling {
        pending().await
    }
}

#[test]
fn a_replacement_settles_an_ask_that_waits() {
    let live = LivePolicy::default();
    let session = SessionBuilder::new(ROOT).layer(&live).authorizer(Silent).build().unwrap();
    let replace = async { live.replace_rules(Ruleset::from_iter([Rule::fallback(Deny)])) };
    let (outcome, ()) = block_on(join(session.gate(&ToolCall::shell("make")), replace));
    assert!(outcome.ask().is_some());
    assert_eq!(outcome.resolution(), Resolution::PolicyDenied);
}

#[test]
fn a_restriction_holds_against_later_rules_yolo_and_the_parent() {
    let builder = SessionBuilder::new(ROOT).policy(ALLOW_ALL);
    let parent = builder.clone().prompter(Answering(|_| Answer::Deny(None))).build().unwrap();
    let only_git = r#"{ "permission": { "bash": { "*": "deny", "git *": "allow", "git push *": "ask" } } }"#;
    let open = [Rule::new("bash", "*", Allow)];
    let child = builder.parent(parent.id()).restrict(Layer::text(only_git));
    let child = child.restrict(open.clone()).layer(open).build().unwrap();
    child.set_yolo(Some(true));
    assert_eq!(["make", "git status", "git push"].map(|it| verdict(&child, it)), [Deny, Allow, Ask]);

    let read_only =
        SessionBuilder::new(ROOT).policy(ALLOW_ALL).restrict([Rule::new("path_write", "*", Deny)]);
    let read_only = read_only.tool_path("save", "into", sayso::Direction::Write).build().unwrap();
    assert_eq!(read_only.check(&ToolCall::new("save", serde_json::json!({ "into": "a" }))).action(), Deny);

    let push = async {
        let outcome = child.gate(&ToolCall::shell("git push")).await;
        parent.shutdown();
        outcome
    };
    assert_eq!(block_on(join(parent.start().serving, push)).1.resolution(), Resolution::Denied);
}

#[test]
fn a_restrictions_allow_lifts_nothing_of_an_untrusted_project() {
    let scratch = Scratch::new();
    scratch.write("home/project/.sayso/config.json", r#"{ "permission": { "*": "deny" } }"#);
    let home = [("HOME", scratch.root.join("home").display().to_string())];
    let builder =
        SessionBuilder::new(scratch.project()).discover_in(home.into_iter().collect()).policy(ALLOW_ALL);
    let allow = Rule::new("bash", "make *", Allow);
    for rules in [vec![allow.clone()], vec![Rule::new("bash", "rm *", Deny), allow]] {
        let session = builder.clone().restrict(Ruleset::from_iter(rules)).build().unwrap();
        assert_eq!(verdict(&session, "make"), Deny);
    }
}

#[test]
fn a_subagent_from_a_clone_has_an_id_of_its_own_and_leaves_its_parents_grants() {
    let remembers = Answering(|ask| ask.remember(Lifetime::Session, &[]));
    let builder = SessionBuilder::new(ROOT).id("main").prompter(remembers);
    let main = builder.clone().build().unwrap();
    assert!(main.gate_blocking(&ToolCall::shell("make")).is_allowed());
    let child = builder.clone().parent(main.id()).build().unwrap();
    let grandchild = builder.clone().parent(child.id()).build().unwrap();
    for subagent in [child, grandchild] {
        assert_ne!(subagent.id(), "main");
        subagent.shutdown();
    }
    assert_eq!(verdict(&main, "make"), Allow);
    assert_eq!(builder.build().unwrap().id(), "main");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_restriction_never_loosens(
        rules in strategies::ruleset(),
        first in strategies::ruleset(),
        second in strategies::ruleset(),
        call in strategies::call(),
    ) {
        let parent = SessionBuilder::new(strategies::ROOT).rules(rules);
        let child = parent.clone().restrict(first);
        let grandchild = child.clone().restrict(second);
        let verdicts = [parent, child, grandchild].map(|it| it.build().unwrap().check(&call).action());
        prop_assert!(verdicts.is_sorted(), "{verdicts:?}");
    }
}
