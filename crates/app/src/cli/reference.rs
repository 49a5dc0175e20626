//! `schema`, `completions` and `man`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};

use super::{Cli, output};

#[derive(Args)]
pub(super) struct CompletionArguments {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

#[derive(Args)]
pub(super) struct ManArguments {
    /// The folder to write them into, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub(super) fn man(arguments: &ManArguments) -> Result<ExitCode> {
    fs_err::create_dir_all(&arguments.folder)?;
    clap_mangen::generate_to(Cli::command(), &arguments.folder)
        .with_context(|| format!("cannot write the man pages into {}", arguments.folder.display()))?;
    Ok(ExitCode::SUCCESS)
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
