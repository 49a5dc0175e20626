//! An agent on tokio, with three levels of subagents, a tool of its own and a policy that is replaced as it runs.
//!
//! Run it with `cargo run -p sayso --example tokio_agent`.
#![allow(clippy::print_stdout, reason = "an example shows its results")]

use std::error::Error;

use sayso::{
    Action, Answer, Ask, Direction, Lifetime, LivePolicy, PortError, Preferences, Preset, Prompter,
    Resolution, Rule, Session, SessionBuilder, ToolCall, async_trait,
};
use serde_json::json;

/// Stands for the agent's own interface. This person says yes to everything, for the whole session.
struct Person;

#[async_trait]
impl Prompter for Person {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        println!("  prompt: {} wants `{}`", ask.requester.session, ask.subject);
        Ok(ask.remember(Lifetime::WholeSession, &[]))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let team = LivePolicy::default();
    team.replace(r#"{ "permission": { "archive": "allow" } }"#)?;
    let builder = SessionBuilder::new("/srv/shop")
        .home("/home/me")
        .preset(Preset::Everyday)
        .layer(&team)
        .tool_path("archive", "files", Direction::Read)
        .tool_path("archive", "into", Direction::Write);

    let main = builder.clone().id("main").prompter(Person).build()?;
    let planner = builder.clone().id("planner").parent(main.id()).build()?;
    let coder = builder.clone().id("coder").parent(planner.id()).build()?;
    let reviewer = builder
        .id("reviewer")
        .parent(coder.id())
        .restrict([Rule::new("path_write", "*", Action::Deny)])
        .build()?;
    let serving = [&main, &planner, &coder].map(|parent| tokio::spawn(parent.start().serving));

    // An ask climbs three levels to the person, who is asked once. The main session keeps the grant.
    let deploy = ToolCall::shell("./deploy staging");
    run(&reviewer, &deploy, Resolution::Approved).await;
    run(&coder, &deploy, Resolution::Granted).await;

    // The tool's paths meet the rules, and the reviewer is stricter than its parent.
    let archive =
        |file: &str| ToolCall::new("archive", json!({ "files": ["README.md", file], "into": "out.tar" }));
    run(&coder, &archive("src"), Resolution::PolicyAllowed).await;
    run(&coder, &archive(".env"), Resolution::PolicyDenied).await;
    run(&reviewer, &archive("src"), Resolution::PolicyDenied).await;

    // A new policy reaches every session, and no grant lifts its deny.
    team.replace(r#"{ "permission": { "bash": { "./deploy *": "deny" } } }"#)?;
    run(&reviewer, &deploy, Resolution::PolicyDenied).await;

    for session in [reviewer, coder, planner, main] {
        session.shutdown();
    }
    for task in serving {
        task.await?;
    }
    Ok(())
}

/// An agent runs the tool if the outcome allows it, and else gives the model the reason.
async fn run(session: &Session, call: &ToolCall, expected: Resolution) {
    let outcome = session.gate(call).await;
    println!("{}: {}", session.id(), outcome.reason());
    assert_eq!(outcome.resolution(), expected);
}
