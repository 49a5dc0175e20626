//! An agent loop with two subagents, whose asks reach the one person at the parent.
#![allow(clippy::print_stdout, reason = "an example shows its results")]

use futures::future::{join, join_all};
use sayso::{
    Answer, Ask, Lifetime, PortError, Preferences, Preset, Prompter, Remember, Session, SessionBuilder,
    ToolCall,
};

/// Stands in for a dialog, such as `sayso::adapters_ui::TerminalDialog`.
struct Person;

#[sayso::async_trait]
impl Prompter for Person {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        println!("  {} asks: {}", ask.requester.agent.as_deref().unwrap_or("the agent"), ask.subject);
        Ok(match ask.subject.starts_with("git") {
            true => Answer::Remember(Remember::new(Lifetime::WholeSession, ask.grants.clone())),
            false => Answer::Deny(Some("releases go through CI".to_owned())),
        })
    }
}

/// Returns how many of the model's commands could run.
async fn agent_loop(session: &Session, commands: &[&str]) -> usize {
    let mut ran = 0;
    for command in commands {
        let outcome = session.gate(&ToolCall::shell(*command)).await;
        // An agent would run the command here, or hand the reason back to its model.
        println!("{command}: {}", outcome.reason());
        ran += usize::from(outcome.is_allowed());
    }
    ran
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let builder = SessionBuilder::new(".").preset(Preset::Everyday);
    let parent = builder.clone().prompter(Person).build()?;
    let tester = builder.clone().parent(parent.id()).agent("tester").build()?;
    let releaser = builder.parent(parent.id()).agent("releaser").build()?;

    let serving = parent.start().serving;
    let work = async {
        let tests = agent_loop(&tester, &["cargo test", "git switch fix", "rm -rf target"]);
        let ran = join_all([tests, agent_loop(&releaser, &["git switch main", "cargo publish"])]).await;
        parent.shutdown();
        ran
    };
    let ((), ran) = futures::executor::block_on(join(serving, work));
    assert_eq!(ran, [2, 1]);
    Ok(())
}
