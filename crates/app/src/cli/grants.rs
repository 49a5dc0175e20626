//! `grants`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use sayso_adapters_fs::SavedGrant;
use sayso_authority::Owner;
use sayso_domain::printable;
use serde_json::{Value, json};

use super::context::{Context, folders};
use super::output;
use crate::json;
use crate::wiring::stores;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the grants as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Action {
    /// List every grant, or with --session that session's (the default)
    List,
    /// Remove grants
    Revoke {
        /// The ids that `grants` lists, or the grants' patterns
        #[arg(required_unless_present = "all")]
        ids: Vec<String>,
        /// Remove every grant and unused one-time approval, or with --session that session's grants
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let folders = folders()?;
    let store = stores::grants(&folders);
    let session = arguments.context.session.clone().map(Owner::Session);
    let is_chosen = |saved: &SavedGrant| session.as_ref().is_none_or(|session| *session == saved.owner);
    let listed: Vec<SavedGrant> = store.list()?.into_iter().filter(is_chosen).collect();
    let (grants, prefix) = match &arguments.action {
        None | Some(Action::List) => (listed, ""),
        Some(Action::Revoke { ids, all }) => {
            let is_named = |saved: &SavedGrant, id: &String| saved.id == *id || saved.grant.pattern == *id;
            if let Some(unknown) = ids.iter().find(|id| !listed.iter().any(|saved| is_named(saved, id))) {
                bail!("there is no grant `{unknown}`, so nothing was revoked; `sayso grants` lists them");
            }
            if *all
                && session.is_none()
                && let count @ 1.. = stores::asks(&folders).revoke_approvals()?
            {
                output::note(&format!("Unused one-time approvals withdrawn: {count}.\n"));
            }
            (
                store
                    .revoke(|saved| is_chosen(saved) && (*all || ids.iter().any(|id| is_named(saved, id))))?,
                "Revoked ",
            )
        }
    };
    if arguments.json {
        output::print_json(&grants.iter().map(as_json).collect())?;
    } else if grants.is_empty() {
        output::print("No grants.\n")?;
    } else {
        let line = |saved: &SavedGrant| {
            format!("{prefix}{}  {} {}", saved.id, saved.grant, describe_owner(&saved.owner))
        };
        output::print(
            &grants.iter().map(|saved| printable(&line(saved)).into_owned() + "\n").collect::<String>(),
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn describe_owner(owner: &Owner) -> String {
    match owner {
        Owner::Session(id) => format!("for the session {id}"),
        Owner::Project(root) => format!("for the project {root}"),
        _ => "everywhere".to_owned(),
    }
}

fn as_json(saved: &SavedGrant) -> Value {
    let mut value = json::grant(&saved.grant);
    value["id"] = json!(saved.id);
    value["for"] = json!(saved.owner.lifetime().as_str());
    value["owner"] = match &saved.owner {
        Owner::Session(name) | Owner::Project(name) => json!(name),
        _ => Value::Null,
    };
    value
}
