//! `approve`.

mod answer;
mod list;

use std::io::{BufRead, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{Args, ValueEnum};
use sayso_adapters_fs::{Folders, KeptAsk, find_root};
use sayso_adapters_ui::describe_ask;
use sayso_authority::{Answer, Lifetime, Owner};
use sayso_domain::printable;

pub(super) use answer::record;

use super::context::{Context, folders};
use super::grants::describe_owner;
use super::output;
use crate::wiring::stores;

#[derive(Clone, Copy, ValueEnum)]
enum Extent {
    Once,
    Session,
    Project,
    Always,
}

impl Extent {
    fn lifetime(self) -> Option<Lifetime> {
        match self {
            Self::Once => None,
            Self::Session => Some(Lifetime::Session),
            Self::Project => Some(Lifetime::Project),
            Self::Always => Some(Lifetime::Always),
        }
    }
}

#[derive(Args)]
pub(super) struct Arguments {
    /// The id that the ask printed [default: this project's latest ask]
    id: Option<String>,
    /// How long the approval lasts
    #[arg(long = "for", value_name = "EXTENT", default_value = "once")]
    extent: Extent,
    /// List the asks that nobody answered, in every project
    #[arg(long, conflicts_with_all = ["id", "extent"])]
    list: bool,
    /// Print that list as JSON
    #[arg(long, requires = "list")]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let folders = folders()?;
    let context = &arguments.context;
    if arguments.list {
        list::print(&folders, context.session.as_deref(), arguments.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let kept = match &arguments.id {
        Some(id) => stores::asks(&folders).find(id)?.with_context(|| {
            format!(
                "there is no unanswered ask `{id}` from the last day; \
                 one that still waits is answered in its prompt"
            )
        })?,
        None => latest(&folders, context)?,
    };
    let mut answer = Answer::Once;
    if let Some(lifetime) = arguments.extent.lifetime() {
        answer::check_can_last(&kept, lifetime)?;
        if arguments.id.is_none() && !is_confirmed(&kept, lifetime)? {
            output::note("Nothing was granted.\n");
            return Ok(ExitCode::FAILURE);
        }
        answer = kept.shown().remember(lifetime, &[]);
    }
    for line in record(&folders, &kept, &answer)? {
        output::print(&format!("{}\n", printable(&line)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The latest ask of the session that is named, or else of the project here.
fn latest(folders: &Folders, context: &Context) -> Result<KeptAsk> {
    let asks = stores::asks(folders);
    let mut recent = asks.recent();
    if let Some(session) = &context.session {
        let found = recent.find(|kept| kept.session == *session);
        return found.with_context(|| format!("there is no ask of `{session}` from the last day to approve"));
    }
    let here = project_of(&context.cwd()?, &folders.home);
    recent.find(|kept| project_of(Path::new(&kept.root), &folders.home) == here).with_context(|| {
        format!(
            "there is no ask from the last day to approve in {}; \
             `sayso approve --list` shows every project's",
            here.display()
        )
    })
}

/// Each worktree counts by itself here, since another agent works in it.
fn project_of(folder: &Path, home: &Path) -> PathBuf {
    let mut below_home = folder.ancestors().take_while(|above| *above != home);
    match below_home.find(|above| above.join(".git").exists()) {
        Some(checkout) => checkout.to_owned(),
        None => find_root(folder, Some(home)),
    }
}

/// A newer ask may have come since the one that the person has in mind, so at a terminal they see it first.
fn is_confirmed(kept: &KeptAsk, lifetime: Lifetime) -> Result<bool> {
    let stdin = std::io::stdin();
    if !stdin.is_terminal() {
        return Ok(true);
    }
    let ask = kept.shown();
    let grants: Vec<String> = ask.grants.iter().map(ToString::to_string).collect();
    let owner = describe_owner(&Owner::for_lifetime(lifetime, &kept.session, &kept.root));
    let question = format!("Grant {} {owner}? [y/N] ", grants.join(", "));
    output::note(&format!("{}\n{}", describe_ask(&ask), printable(&question)));
    let mut reply = String::new();
    stdin.lock().read_line(&mut reply)?;
    Ok(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
}
