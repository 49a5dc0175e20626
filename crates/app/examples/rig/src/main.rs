//! A small coding agent on rig. Its models are scripted, so this needs no key and no network.
//!
//! Give it the path of the `sayso` binary. It works in a temporary project, under a temporary home folder.
//! All that is about sayso is in [`gate`].

mod gate;
mod glossary;
mod story;
mod tools;

use std::process::Command;

use anyhow::{Context, Result, ensure};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["--mcp-server"] => glossary::serve().await,
        ["--in-project", sayso] => story::play(sayso).await,
        [sayso] => start_in_temporary_project(sayso),
        _ => anyhow::bail!("give the path of the sayso binary"),
    }
}

fn start_in_temporary_project(sayso: &str) -> Result<()> {
    let sayso = std::fs::canonicalize(sayso).with_context(|| format!("cannot find {sayso}"))?;
    let home = tempfile::tempdir()?;
    let project = home.path().join("shop");
    std::fs::create_dir_all(project.join("src"))?;
    for (file, text) in [
        ("src/price.txt", "price = 10\n"),
        ("notes.txt", "ideas that were never committed\n"),
        ("tidy.sh", "rm notes.txt\n"),
        (".env", "API_KEY=not-for-the-model\n"),
    ] {
        std::fs::write(project.join(file), text)?;
    }
    let mut agent = Command::new(std::env::current_exe()?);
    agent.arg("--in-project").arg(sayso).current_dir(project);
    agent.env_clear().env("HOME", home.path()).env("PATH", "/usr/bin:/bin");
    ensure!(agent.status()?.success(), "the agent failed");
    Ok(())
}
