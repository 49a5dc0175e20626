//! Each mock of a port works with one expectation.

use std::sync::Arc;
use std::time::Duration;

use sayso::mocks::*;
use sayso::ports::Entry;
use sayso::{Answer, Grant, Resolution, SessionBuilder, ToolCall};

use super::{ALLOW_ALL, ROOT};

fn mock<M: Default>(expect: impl FnOnce(&mut M)) -> Arc<M> {
    let mut mock = M::default();
    expect(&mut mock);
    Arc::new(mock)
}

#[test]
fn one_expectation_is_enough() {
    let asking = || SessionBuilder::new(ROOT);
    let allowing = || asking().policy(ALLOW_ALL);
    let policy = allowing().build().unwrap().service().policy();
    let link = |path: &str| if path.ends_with("/a") { Entry::Link("b.env".into()) } else { Entry::Folder };

    let probe = mock(|it: &mut MockPathProbe| {
        it.expect_entry_without_links().return_const(None);
        it.expect_entry().returning(link);
    });
    let source = mock(|it: &mut MockPolicySource| _ = it.expect_current().return_const(policy));
    let grant = Grant::new("bash", "cat *");
    let grants = mock(|it: &mut MockGrantStore| _ = it.expect_grants().return_const(Ok(vec![grant])));
    let prompter = mock(|it: &mut MockPrompter| _ = it.expect_prompt().once().return_const(Ok(Answer::Once)));
    let register = mock(|it: &mut MockAskRegister| _ = it.expect_take_approval().return_const(true));
    let log = mock(|it: &mut MockReviewLog| _ = it.expect_record().once().return_const(Ok(())));
    let clock = mock(|it: &mut MockClock| _ = it.expect_now().return_const(Duration::ZERO));
    let transport = mock(|it: &mut MockTransport| _ = it.expect_has_server().return_const(false));
    let tools = mock(|it: &mut MockToolRegistry| _ = it.expect_is_registered().return_const(true));

    for (port, builder, expected) in [
        ("probe", allowing().probe(probe), Resolution::PolicyDenied),
        ("policy", asking().policy_source(source), Resolution::PolicyAllowed),
        ("grants", asking().grant_store(grants), Resolution::Granted),
        ("prompter", asking().shared_prompter(prompter), Resolution::Approved),
        ("register", asking().ask_register(register), Resolution::Approved),
        ("log", allowing().review_log(log), Resolution::PolicyAllowed),
        ("clock", asking().clock(clock), Resolution::Unavailable),
        ("transport", asking().transport(transport), Resolution::Unavailable),
        ("tools", allowing().tools(tools), Resolution::PolicyAllowed),
    ] {
        let outcome = builder.build().unwrap().gate_blocking(&ToolCall::shell("cat a"));
        assert_eq!(outcome.resolution(), expected, "{port}: {}", outcome.reason());
    }
}
