//! The library as an agent's author meets it.

mod adapters;
mod forms;
mod kinds;
mod layers;
mod mocks;
mod pending;
mod records;
mod restrictions;
mod secrets;
mod tools;

use sayso::{Action, Answer, Ask, PortError, Preferences, Prompter, Session, ToolCall};

const ROOT: &str = "/srv/shop";
const ALLOW_ALL: &str = r#"{ "permission": { "*": "allow", "path": { "*.env": "deny" } } }"#;

fn verdict(session: &Session, command: &str) -> Action {
    session.check(&ToolCall::shell(command)).action()
}

/// Answers every ask with what a function makes of it.
struct Answering(fn(&Ask) -> Answer);

#[sayso::async_trait]
impl Prompter for Answering {
    async fn prompt(&self, ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        Ok(self.0(ask))
    }
}
