//! Restrictions descend to subagents, and a ban on writing covers what writes.

use futures::executor::block_on;
use futures::future::join;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso::Action::{Allow, Ask, Deny};
use sayso::domain::strategies;
use sayso::{Answer, LivePolicy, Preset, Resolution, Rule, Session, SessionBuilder, ToolCall};

use super::{ALLOW_ALL, Answering, ROOT, verdict};
use crate::support::scratch::{Scratch, finish};

fn no_writing() -> [Rule; 1] {
    [Rule::new("path_write", "*", Deny)]
}

#[test]
fn a_read_only_reviewer_runs_nothing_that_writes() {
    let builder = SessionBuilder::new(ROOT).preset(Preset::Standard);
    let reviewer = builder.clone().restrict(no_writing()).build().unwrap();
    reviewer.set_yolo(Some(true));
    for command in
        ["git stash", "git commit -am x", "cargo fmt", "git apply a.diff", "npm install", "git reset --hard"]
    {
        assert_eq!(verdict(&reviewer, command), Deny, "{command}");
    }
    for command in ["git diff", "git stash list", "grep -n a src/a.rs | head", "ls 2>/dev/null"] {
        assert_eq!(verdict(&reviewer, command), Allow, "{command}");
    }

    let may_test = [Rule::new("path_write", "*", Deny), Rule::new("bash", "cargo test *", Allow)];
    let tester = builder.restrict(may_test).build().unwrap();
    assert_eq!(["cargo test --all", "cargo fmt"].map(|it| verdict(&tester, it)), [Allow, Deny]);
}

#[test]
fn a_child_inherits_from_any_builder_in_any_order_and_follows_a_change() {
    let live = LivePolicy::default();
    let builder = SessionBuilder::new(ROOT).policy(ALLOW_ALL);
    let early = builder.clone().parent("inheriting").build().unwrap();
    let parent = builder.clone().id("inheriting").restrict(&live).build().unwrap();
    let stranger = SessionBuilder::new("/srv").policy(ALLOW_ALL).parent(parent.id()).build().unwrap();
    let write = |session: &Session| session.check(&ToolCall::write("/srv/shop/src/a", "")).action();
    assert_eq!([&early, &stranger].map(write), [Allow; 2]);

    live.replace_rules([Rule::new("path_write", "src/*", Deny)].into_iter().collect());
    drop(parent);
    assert_eq!([&early, &stranger].map(write), [Deny; 2]);
    assert_eq!(write(&builder.build().unwrap()), Allow);
}

#[test]
fn an_ask_from_another_process_meets_the_restrictions_above_its_parent() {
    let scratch = Scratch::new();
    let home = [("HOME", scratch.root.join("home").display().to_string())];
    let builder =
        SessionBuilder::new(scratch.project()).discover_in(home.into_iter().collect()).policy(ALLOW_ALL);
    let top = builder.clone().restrict(no_writing()).build().unwrap();
    let middle = builder.parent(top.id()).prompter(Answering(|_| Answer::Once)).build().unwrap();
    let serving = middle.start().serving;
    let server = std::thread::spawn(|| block_on(serving));
    let ran =
        finish(scratch.sayso(&["gate", "--json", "git stash"]).env("SAYSO_PARENT_SESSION", middle.id()), "");
    middle.shutdown();
    server.join().unwrap();
    assert_eq!(ran.json()["resolution"], "policy_deny");
}

#[test]
fn the_child_of_a_yolo_session_with_no_prompt_follows_it() {
    let builder = SessionBuilder::new(ROOT);
    let parent = builder.clone().build().unwrap();
    let child = builder.clone().parent(parent.id()).build().unwrap();
    let prompting = builder.parent(parent.id()).prompter(Answering(|_| Answer::Once)).build().unwrap();
    let call = ToolCall::shell("git push");
    let work = async {
        let before = [child.gate(&call).await.resolution(), prompting.gate(&call).await.resolution()];
        parent.set_yolo(Some(true));
        let after = child.gate(&call).await.resolution();
        parent.shutdown();
        (before, after)
    };
    let ((), (before, after)) = block_on(join(parent.start().serving, work));
    assert_eq!((before, after), ([Resolution::Unavailable, Resolution::Approved], Resolution::AutoApproved));
    assert_eq!(child.check(&call).action(), Ask);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_subagent_at_any_depth_is_looser_than_a_restriction_above_it(
        levels in prop::collection::vec((strategies::ruleset(), strategies::ruleset(), any::<bool>()), 2..6),
        call in strategies::call(),
    ) {
        let shared = SessionBuilder::new(strategies::ROOT);
        let mut sessions: Vec<Session> = Vec::new();
        let mut floor = Allow;
        for (rules, restriction, is_yolo) in levels {
            // What a restriction demands is what it makes of a session that would allow everything.
            let lax = shared.clone().rules([Rule::fallback(Allow)].into_iter().collect());
            let alone = lax.restrict(restriction.clone()).build()?.check(&call);
            let locked = alone.findings().iter().filter(|it| it.rule().is_some_and(|rule| rule.locked));
            floor = locked.map(|finding| finding.action).fold(floor, Ord::max);

            let mut builder = shared.clone().rules(rules).restrict(restriction);
            if let Some(above) = sessions.last() {
                builder = builder.parent(above.id());
            }
            let session = builder.build()?;
            session.set_yolo(Some(is_yolo));
            prop_assert!(session.check(&call).action() >= floor);
            sessions.push(session);
        }
    }
}
