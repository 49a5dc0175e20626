//! `init`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::policy::Preset;
use sayso_adapters_fs::{Folders, files};

use super::context::{Context, folders};
use super::output;

#[derive(Args)]
pub(super) struct Arguments {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    write_first_policy(&folders()?, arguments.context.preset.unwrap_or(Preset::Everyday), arguments.dry_run)?;
    let loaded = Context { preset: None, ..arguments.context.clone() }
        .loader()?
        .load(arguments.context.agent.as_deref());
    output::report(&[loaded.diagnostics.clone(), loaded.policy.cancelled_denies()].concat());
    Ok(ExitCode::SUCCESS)
}

/// A preset written beside Pi's policy would come after it, and override it.
fn write_first_policy(folders: &Folders, preset: Preset, dry_run: bool) -> Result<()> {
    let path = folders.global_policy();
    if let Some(existing) =
        [&path, &folders.pi_global_policy()].into_iter().find(|file| file.symlink_metadata().is_ok())
    {
        return Ok(output::print(&format!("Kept your policy, {}.\n", existing.display()))?);
    }
    if !dry_run {
        files::replace(&path, preset.text().as_bytes())?;
    }
    let verb = if dry_run { "Would write" } else { "Wrote" };
    Ok(output::print(&format!("{verb} the {} policy to {}.\n", preset.name(), path.display()))?)
}
