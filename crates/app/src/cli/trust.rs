//! `trust`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::TrustStore;
use sayso_domain::printable;

use super::context::{Context, folders};
use super::output;

#[derive(Args)]
pub(super) struct Arguments {
    /// Withdraw trust instead
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let loader = arguments.context.loader()?;
    let (root, store) = (&loader.options().root, TrustStore::new(&folders()?.state));
    let shown = |path: &std::path::Path| printable(&path.display().to_string()).into_owned();
    if arguments.revoke {
        let outcome = if store.revoke(root)? { "is no longer trusted" } else { "was not trusted" };
        output::print(&format!("{} {outcome}.\n", shown(root)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let files = store.trust(root)?;
    if files.is_empty() {
        output::print(&format!("{} has no policy files to trust.\n", shown(root)))?;
    }
    for file in &files {
        output::print(&format!("Trusted {}, until it changes.\n", shown(file)))?;
    }
    let loaded = loader.load(arguments.context.agent.as_deref());
    output::report(&loaded.notices());
    Ok(ExitCode::SUCCESS)
}
