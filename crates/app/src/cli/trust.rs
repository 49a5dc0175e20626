//! `trust`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_fs::{FsProbe, TrustStore};
use sayso_adapters_ui::reports::render_loosenings;
use sayso_domain::analysis::{Change, compare, loosened_settings, lost_refusals, once_trusted};
use sayso_domain::{Diagnostic, printable};

use super::context::{Context, folders};
use super::output;

#[derive(Args)]
pub(super) struct Arguments {
    /// Withdraw trust instead
    #[arg(long)]
    revoke: bool,
    /// Show what the files would loosen, and trust nothing
    #[arg(long, conflicts_with = "revoke")]
    dry_run: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut options = arguments.context.policy_options()?;
    options.trusts_project = false;
    let loader = PolicyLoader::new(options);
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

    let review = Review::of(&loader);
    if review.has_untrusted {
        let palette = output::palette(&std::io::stdout());
        output::print(&render_loosenings(&review.settings, &review.loosenings, palette))?;
    }
    if review.gave_up {
        output::note("The files are too large to search in full, so they may loosen more.\n");
    }
    if arguments.dry_run {
        let outcome = if review.has_untrusted { "Nothing was trusted" } else { "No file here lacks trust" };
        output::print(&format!("{outcome}.\n"))?;
    } else {
        trust(&loader, &store)?;
    }
    output::report(&loader.load(arguments.context.agent.as_deref()).diagnostics);
    output::report(&review.warnings);
    Ok(ExitCode::SUCCESS)
}

fn trust(loader: &PolicyLoader, store: &TrustStore) -> Result<()> {
    let mut files = Vec::new();
    for folder in loader.project_folders() {
        files.extend(store.trust(&folder)?);
    }
    if files.is_empty() {
        output::print(&format!("{} has no policy files to trust.\n", shown(&loader.options().root)))?;
    }
    for file in &files {
        output::print(&format!("Trusted {}, until it changes.\n", shown(file)))?;
    }
    Ok(())
}

/// What trust would change, for the main agent and for each that has a file.
#[derive(Default)]
struct Review {
    has_untrusted: bool,
    settings: Vec<String>,
    loosenings: Vec<Change>,
    gave_up: bool,
    warnings: Vec<Diagnostic>,
}

impl Review {
    fn of(loader: &PolicyLoader) -> Self {
        let mut review = Self::default();
        let agents = loader.agents();
        for agent in [None].into_iter().chain(agents.iter().map(|name| Some(name.as_str()))) {
            let loaded = loader.load(agent);
            let trusted = once_trusted(&loaded.policy);
            add_new(&mut review.warnings, lost_refusals(&trusted, &FsProbe));
            if loaded.policy.scopes().iter().all(|scope| scope.trusted) {
                continue;
            }
            let comparison = compare(&loaded.policy, &trusted, &FsProbe);
            review.has_untrusted = true;
            add_new(&mut review.settings, loosened_settings(&loaded.policy, &trusted));
            review.gave_up |= !comparison.finished;
            add_new(&mut review.loosenings, comparison.changes.into_iter().filter(Change::loosens));
        }
        review
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}

fn shown(path: &Path) -> String {
    printable(&path.display().to_string()).into_owned()
}
