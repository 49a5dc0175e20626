//! A gate around the tools of a rig agent. The model is scripted, so this needs no key and no network.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use rig_agent::agent::AgentBuilder;
use rig_agent::tool::{Tool, ToolContext};
use rig_core::test_utils::{MockCompletionModel, MockTurn};
use sayso::{Preset, Session, SessionBuilder, ToolCall};
use serde_json::{Value, json};

/// Any tool, behind the gate. A refusal goes back to the model as the tool's result.
struct Gated<T> {
    tool: T,
    session: Session,
}

impl<T: Tool<Args = Value, Output = String>> Tool for Gated<T> {
    const NAME: &'static str = T::NAME;
    type Args = Value;
    type Output = String;
    type Error = T::Error;

    fn description(&self) -> String {
        self.tool.description()
    }

    fn parameters(&self) -> Value {
        self.tool.parameters()
    }

    async fn call(&self, context: &mut ToolContext, arguments: Value) -> Result<String, T::Error> {
        let outcome = self.session.gate(&ToolCall::new(T::NAME, arguments.clone())).await;
        println!("{arguments}: {}", outcome.reason());
        if outcome.is_allowed() { self.tool.call(context, arguments).await } else { Ok(outcome.reason()) }
    }
}

/// Records commands in place of running them.
struct Bash(Arc<Mutex<Vec<Value>>>);

impl Tool for Bash {
    const NAME: &'static str = "bash";
    type Args = Value;
    type Output = String;
    type Error = Infallible;

    fn description(&self) -> String {
        "Runs a shell command".to_owned()
    }

    fn parameters(&self) -> Value {
        json!({
            "type": "object",
            "properties": { "command": { "type": "string" } },
            "required": ["command"],
        })
    }

    async fn call(&self, _context: &mut ToolContext, arguments: Value) -> Result<String, Infallible> {
        self.0.lock().unwrap().push(arguments["command"].clone());
        Ok("done".to_owned())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = MockCompletionModel::from_turns([
        MockTurn::tool_call("1", "bash", json!({ "command": "cargo test" })),
        MockTurn::tool_call("2", "bash", json!({ "command": "rm -rf src" })),
        MockTurn::text("The tests pass."),
    ]);
    let ran = Arc::default();
    let session = SessionBuilder::new(".").preset(Preset::Everyday).build()?;
    let agent = AgentBuilder::new(model).tool(Gated { tool: Bash(Arc::clone(&ran)), session }).build();

    agent.prompt("Run the tests, then tidy up.").max_turns(5).await?;
    assert_eq!(*ran.lock().unwrap(), ["cargo test"]);
    Ok(())
}
