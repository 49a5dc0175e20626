//! Runs an agent's commands confined, so that a script needs no prompt.
//!
//! `cargo build && cargo run --example sandbox -- target/debug/sayso`
#![allow(clippy::print_stdout, reason = "an example shows what happens")]

use sayso::{Preset, Sandbox, SessionBuilder, ToolCall};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = tempfile::tempdir()?;
    std::fs::write(project.path().join(".env"), "TOKEN=secret")?;
    std::fs::write(project.path().join("report.awk"), r#"BEGIN { print "ran"; exit system("cat .env") }"#)?;

    let session = SessionBuilder::new(project.path().canonicalize()?).preset(Preset::Standard).build()?;
    let binary = std::env::args_os().nth(1).unwrap_or_else(|| "sayso".into());
    let sandbox = Sandbox::new(&session, binary)?;

    for text in ["awk -f report.awk", "git push"] {
        let gated = sandbox.gate_blocking(&ToolCall::shell(text));
        println!("$ {text}\n{}", gated.outcome().reason());
        let Some(mut command) = gated.command() else { continue };
        if let Some(plan) = gated.plan() {
            println!("It can reach {} places.", plan.places.len());
        }
        let output = command.output()?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("{printed}{}", gated.explain(&printed).unwrap_or_default());
    }
    Ok(())
}
