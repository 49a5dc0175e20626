//! `schema` and `completions`.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory};

use super::{Cli, output};

#[derive(Args)]
pub(super) struct CompletionArguments {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub(super) fn schema() -> Result<ExitCode> {
    output::print_json(&sayso_adapters_fs::policy::schema())?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn completions(arguments: &CompletionArguments) -> Result<ExitCode> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "sayso", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}
