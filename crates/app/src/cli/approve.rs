//! `approve`.

use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::{Args, ValueEnum};
use sayso_adapters_fs::{FileAsks, FileGrants};
use sayso_authority::Owner;
use sayso_authority::ports::GrantStore;
use sayso_domain::printable;

use super::context::{Context, folders};
use super::grants::describe_owner;
use super::output;
use crate::hosts::hook::PASSING_SESSION;

#[derive(Clone, Copy, ValueEnum)]
enum Extent {
    Once,
    Session,
    Project,
    Always,
}

#[derive(Args)]
pub(super) struct Arguments {
    /// The id that the ask printed [default: the latest ask]
    id: Option<String>,
    /// How long the approval lasts
    #[arg(long = "for", value_name = "EXTENT", default_value = "once")]
    extent: Extent,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let state = folders()?.state;
    let asks = FileAsks::new(&state);
    let ask = match (&arguments.id, &arguments.context.session) {
        (Some(id), _) => {
            asks.find(id)?.with_context(|| format!("there is no unanswered ask `{id}` from the last day; one that still waits is answered in its prompt"))?
        }
        (None, session) => {
            let mut recent =
                asks.recent().filter(|ask| session.as_ref().is_none_or(|session| *session == ask.session));
            recent.next().context("there is no ask from the last day to approve")?
        }
    };
    let owner = match arguments.extent {
        Extent::Once => {
            asks.approve_once(&ask)?;
            let approved = format!("Approved once, in {}: {} {}", ask.root, ask.tool, ask.subject);
            output::print(&format!("{}\n", printable(&approved)))?;
            return Ok(ExitCode::SUCCESS);
        }
        Extent::Session => {
            ensure!(
                !ask.session.starts_with(PASSING_SESSION),
                "that call had no --session, so approve it once, or for the project"
            );
            Owner::Session(ask.session)
        }
        Extent::Project => Owner::Project(ask.root),
        Extent::Always => Owner::User,
    };
    ensure!(
        !ask.grants.is_empty(),
        "that call can only be approved once: it changes the policy, or a policy file is invalid"
    );
    FileGrants::new(&state).save(&owner, &ask.grants).context("the grant was not saved")?;
    for grant in &ask.grants {
        output::print(&format!("{}\n", printable(&format!("Granted {grant} {}.", describe_owner(&owner)))))?;
    }
    Ok(ExitCode::SUCCESS)
}
