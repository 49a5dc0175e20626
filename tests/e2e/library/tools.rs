//! The paths of a program's own tools.

use std::sync::Arc;

use futures::executor::block_on;
use sayso::Action::{Allow, Ask, Deny};
use sayso::authority::PathExtractor;
use sayso::{Direction, PortError, Rule, SessionBuilder, ToolCall};
use serde_json::{Value, json};

use super::{ALLOW_ALL, ROOT};

#[test]
fn declared_arguments_are_judged_in_their_direction() {
    let session = SessionBuilder::new(ROOT)
        .policy(ALLOW_ALL)
        .layer([Rule::new("path_write", "src/*", Ask), Rule::new("copy", "vendor/*", Deny)])
        .tool_path("copy", "path", Direction::Read)
        .tool_path("copy", "/options/to", Direction::Write)
        .tool_path("mcp__files__zip", "into", Direction::Write)
        .build()
        .unwrap();
    for (tool, input, expected) in [
        ("copy", json!({ "path": "src/a", "options": { "to": "out/a" } }), Allow),
        ("copy", json!({ "path": "out/a", "options": { "to": "src/a" } }), Ask),
        ("copy", json!({ "path": ["a", "b.env"], "options": { "to": "out" } }), Deny),
        ("copy", json!({ "path": "vendor/a", "options": { "to": "out" } }), Deny),
        ("copy", json!({ "path": { "name": "b.env" } }), Deny),
        ("copy", json!("b.env"), Deny),
        ("copy", json!({ "path": [], "options": { "to": "out" } }), Allow),
        ("copy", json!({ "file": "b.env", "options": { "to": "out" } }), Deny),
        ("copy", json!({}), Deny),
        ("mcp__files__zip", json!({ "into": "src/a.zip" }), Ask),
    ] {
        let decision = session.check(&ToolCall::new(tool, input.clone()));
        assert_eq!(decision.action(), expected, "{input}: {}", decision.summary());
    }
}

struct Target {
    waits: bool,
}

#[sayso::async_trait]
impl PathExtractor for Target {
    async fn paths(&self, input: &Value) -> Result<Vec<String>, PortError> {
        if self.waits {
            tokio::task::yield_now().await;
        }
        Ok(input["target"].as_str().map(str::to_owned).into_iter().collect())
    }
}

#[test]
fn an_extractor_counts_in_check_and_in_subagents() {
    let builder = SessionBuilder::new(ROOT).policy(ALLOW_ALL);
    let child = builder.clone().id("child").parent("main").build().unwrap();
    let main = builder.clone().id("main").build().unwrap();
    let grandchild = builder.parent("child").build().unwrap();
    main.service().register_extractor("view", Arc::new(Target { waits: false })).unwrap();
    main.service().register_extractor("slow", Arc::new(Target { waits: true })).unwrap();

    let call = |tool: &str, target: &str| ToolCall::new(tool, json!({ "target": target }));
    for session in [&main, &child, &grandchild] {
        assert_eq!(session.check(&call("view", "a.env")).action(), Deny);
        assert_eq!(session.check(&call("view", "a.txt")).action(), Allow);
        assert!(!session.gate_blocking(&call("slow", "a.env")).is_allowed());
    }
    let unknown = main.check(&call("slow", "a.txt"));
    assert!(unknown.action() == Ask && unknown.summary().contains("check_async"));
    assert_eq!(block_on(main.service().check_async(&call("slow", "a.txt"))).action(), Allow);
}
