//! `trust`.

use std::path::Path;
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
    let folders = folders()?;
    let store = TrustStore::new(&folders.state).with_home(&folders.home);
    let root = &loader.options().root;
    if arguments.revoke {
        let mut was_trusted = store.revoke(root)?;
        for folder in loader.project_folders() {
            was_trusted |= store.revoke(&folder)?;
        }
        let outcome = if was_trusted { "is no longer trusted" } else { "was not trusted" };
        output::print(&format!("{} {outcome}.\n", shown(root)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut files = Vec::new();
    for folder in loader.project_folders() {
        files.extend(store.trust(&folder)?);
    }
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

fn shown(path: &Path) -> String {
    printable(&path.display().to_string()).into_owned()
}
