//! A coder changes a price and deletes too much, a reviewer may only look, and the person undoes the damage.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rig_agent::agent::AgentBuilder;
use rig_core::test_utils::{MockCompletionModel, MockTurn};
use rmcp::{Peer, RoleClient};
use sayso::{Action, Answer, Ask, PortError, Preferences, Prompter, Rule, Sandbox, Session, async_trait};
use serde_json::{Value, json};

use crate::gate::{self, Gate};
use crate::glossary;
use crate::tools::{Toolbox, Transcript};

/// Stands for the agent's own interface. This person lets the glossary be asked, and refuses all else.
struct Person;

#[async_trait]
impl Prompter for Person {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        println!("prompt for {}: {}", ask.requester.session, ask.summary());
        Ok(if ask.tool.contains(glossary::NAME) {
            Answer::Once
        } else {
            Answer::Deny(Some("not today".into()))
        })
    }
}

/// A tool that the model calls, its arguments, and something that the model must then be told.
type Step = (&'static str, Value, &'static str);

pub async fn play(sayso: &str) -> Result<()> {
    let builder = gate::builder();
    let coder = builder.clone().id("coder").prompter(Person).build()?;
    let no_writing = [Rule::new("path_write", "*", Action::Deny)];
    let reviewer = builder.id("reviewer").parent(coder.id()).restrict(no_writing).build()?;
    let serving = tokio::spawn(coder.start().serving);
    let glossary = glossary::connect().await?;

    let review = [
        ("open_file", json!({ "file": "src/price.txt" }), "price = 10"),
        ("define", json!({ "word": "price" }), "euros"),
        ("save_file", json!({ "file": "src/price.txt", "text": "" }), "Denied by policy"),
        ("run", json!({ "argv": ["git", "stash"] }), "may not write"),
        ("run", json!({ "argv": ["sh", "tidy.sh"] }), "Read-only"),
    ];
    work(&reviewer, sayso, glossary.peer(), &review).await?;

    let coding = [
        ("find_text", json!({ "folder": "src", "text": "price" }), "src/price.txt"),
        ("find_text", json!({ "folder": ".", "text": "KEY" }), "Denied by policy"),
        ("open_file", json!({ "file": ".env" }), "Denied by policy"),
        ("save_file", json!({ "file": "src/price.txt", "text": "price = 12\n" }), "Saved"),
        ("run", json!({ "argv": ["git", "push", "--force"] }), "not today"),
        ("run", json!({ "argv": ["sh", "tidy.sh"] }), "sayso undo"),
    ];
    work(&coder, sayso, glossary.peer(), &coding).await?;

    ensure!(!Path::new("notes.txt").exists(), "the script did not run");
    ensure!(Command::new(sayso).args(["undo", "--yes"]).status()?.success(), "the undo failed");
    ensure!(Path::new("notes.txt").exists(), "the notes did not come back");
    ensure!(std::fs::read_to_string("src/price.txt")? == "price = 12\n", "the edit was lost");
    ensure!(coder.notices().is_empty(), "{:?}", coder.notices());

    reviewer.shutdown();
    coder.shutdown();
    glossary.cancel().await?;
    Ok(serving.await?)
}

/// Runs a rig agent in `session`, with a model that takes the given steps.
async fn work(session: &Session, sayso: &str, glossary: &Peer<RoleClient>, steps: &[Step]) -> Result<()> {
    let gate = Gate { session: session.clone(), sandbox: Sandbox::new(session, sayso)? };
    let toolbox = Toolbox { gate, glossary: glossary.clone(), transcript: Transcript::default() };
    let turn = |(at, (tool, arguments, _)): (usize, &Step)| {
        MockTurn::tool_call(at.to_string(), *tool, arguments.clone())
    };
    let model =
        MockCompletionModel::from_turns(steps.iter().enumerate().map(turn).chain([MockTurn::text("Done.")]));
    let agent = AgentBuilder::new(model).dynamic_tools(toolbox.tools().await?).build();
    agent.prompt("Get to work.").max_turns(steps.len() + 1).await?;

    let transcript = toolbox.transcript.lock().unwrap();
    ensure!(transcript.len() == steps.len(), "the model was told only this: {transcript:?}");
    for ((tool, _, expected), told) in steps.iter().zip(transcript.iter()) {
        ensure!(told.contains(expected), "after `{tool}` the model was told: {told}");
    }
    Ok(())
}
