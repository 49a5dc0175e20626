//! Hidden tools and skills.

use std::sync::Arc;

use futures::FutureExt;
use sayso_authority::ports::MockToolRegistry;
use sayso_authority::{Resolution, Skill};
use sayso_domain::Action::{Allow, Deny};
use sayso_domain::ToolCall;

use crate::world::{Plan, World};

#[test]
fn denied_tools_are_hidden_and_unknown_ones_blocked() {
    let (mut world, mut tools) = (World::default(), MockToolRegistry::new());
    tools.expect_active().returning(|| vec!["read".into(), "write".into()]);
    tools.expect_set_active().times(1).withf(|shown| shown == &["read"]).return_const(());
    tools.expect_is_registered().returning(|tool| tool != "bash");
    let rules = vec![("*", "*", Allow), ("write", "*", Deny)];
    let session = world.session(Plan { id: "s", rules, tools: Some(Arc::new(tools)), ..Plan::default() });
    session.prep_handler().prepare(Vec::new());
    assert_eq!(world.settles(&session, "ls"), Some(Resolution::Error));
}

#[test]
fn a_denied_skill_is_hidden_and_cannot_be_loaded_another_way() {
    let mut world = World::default();
    let session = world.session(Plan {
        id: "s",
        rules: vec![("*", "*", Allow), ("skill", "risky", Deny)],
        ..Plan::default()
    });
    let skills = ["fine", "risky"].map(|name| Skill::new(name, format!("/skills/{name}")));
    assert_eq!(session.prep_handler().prepare(skills.to_vec()), skills[..1]);
    let input = |text| {
        futures::executor::block_on(session.gate_handler().input(text)).map(|outcome| outcome.is_allowed())
    };
    assert_eq!(["/skill:risky now", "/skill:fine", "hello"].map(input), [Some(false), Some(true), None]);
    let calls = [
        ToolCall::read("/skills/risky/SKILL.md"),
        ToolCall::shell("cat /skills/fine/../risky/a"),
        ToolCall::read("/skills/risky2/a"),
    ];
    assert_eq!(
        calls.map(|call| world.call(&session, call).now_or_never().unwrap().is_allowed()),
        [false, false, true]
    );
}
