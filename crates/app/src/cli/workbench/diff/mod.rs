//! `diff`.

mod versions;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::policy::PolicyOptions;
use sayso_adapters_ui::reports::render_edit;
use sayso_domain::analysis::{Change, HistoryComparison, compare, loosened_settings};
use sayso_domain::{Action, Policy, printable};
use serde_json::{Value, json};

use self::versions::Versions;
use super::history::{History, Totals};
use crate::cli::context::Context;
use crate::cli::output;
use crate::json;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// The policy before the edit: a file, or preset:NAME
    #[arg(required_unless_present = "against")]
    old: Option<PathBuf>,
    /// The policy after it
    #[arg(required_unless_present = "against")]
    new: Option<PathBuf>,
    /// Review logs, batch lines or transcripts: files, folders, or - [default: the usual places]
    #[arg(value_name = "HISTORY")]
    histories: Vec<PathBuf>,
    /// Judge both files on top of the other scopes that apply here
    #[arg(long)]
    layered: bool,
    /// In place of OLD and NEW, compare the repository's policies at this git revision with those on disk
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Read no history
    #[arg(long, conflicts_with = "histories")]
    no_history: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

/// The changes in every folder and for every agent. One that holds in several is kept for the first.
#[derive(Default)]
struct Found {
    settings: Vec<String>,
    changes: Vec<Change>,
    /// For each change, the agent that it needs.
    agents: Vec<Option<String>>,
    gave_up: bool,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let options = arguments.context.policy_options()?;
    let (all, how) = arguments.versions(&options)?;
    let Some(here) = all.first() else { bail!("there is nothing to compare") };
    let found = search(&all, here);

    let mut replay = HistoryComparison::new(&here.old, &here.new);
    let mut totals = Totals::default();
    if !arguments.no_history {
        totals = History::find(&arguments.histories(), options.folders.as_ref())?.read(|past| {
            if past.is_new {
                replay.observe(&past.call, past.root.as_deref(), &FsProbe);
            }
        })?;
    }
    let past = replay.finish();
    let loosened = !found.settings.is_empty() || found.changes.iter().chain(&past).any(Change::loosens);
    if arguments.json {
        let changes = found.changes.iter().zip(&found.agents);
        let changes: Value = changes.map(|(change, agent)| change_json(change, agent.as_deref())).collect();
        output::print_json(&json!({
            "loosened": loosened,
            "finished": !found.gave_up,
            "layered": arguments.layered || arguments.against.is_some(),
            "settings": found.settings,
            "changes": changes,
            "history": totals.json(),
            "past": past.iter().map(|change| change_json(change, None)).collect::<Value>(),
        }))?;
    } else {
        let palette = output::palette(&std::io::stdout());
        output::print(&render_edit(&found.settings, &found.changes, &past, totals.calls, palette))?;
        output::note(&format!("{}\n", printable(&how)));
    }
    if all.iter().any(|versions| sets_fallback(&versions.old) && !sets_fallback(&versions.new)) {
        output::note("The new policy does not set \"*\", so hooks leave what no rule matches to the host.\n");
    }
    if found.gave_up && !loosened {
        bail!("the edit is too large to search in full, so it may still loosen: compare it in smaller steps");
    }
    Ok(ExitCode::from(u8::from(loosened)))
}

impl Arguments {
    /// What to compare, with the policies of this folder first, and a sentence that says how.
    fn versions(&self, options: &PolicyOptions) -> Result<(Vec<Versions>, String)> {
        let agent = self.context.agent.as_deref();
        Ok(match (&self.against, &self.old, &self.new) {
            (Some(revision), ..) => {
                let how = format!("Judged against {revision}, on top of the other scopes.");
                (Versions::against(revision, options, agent)?, how)
            }
            (None, Some(old), Some(new)) if self.layered => {
                let (versions, place) = Versions::layered(old, new, options, agent)?;
                (vec![versions], format!("Judged as {}, on top of the other scopes.", path_text(&place)))
            }
            (None, Some(old), Some(new)) => {
                let how = "Each file was judged alone. `--layered` judges them on top of the other scopes.";
                (vec![Versions::alone(old, new, options)?], how.to_owned())
            }
            _ => bail!("name two policies, or a revision with --against"),
        })
    }

    /// With `--against`, every operand is a history.
    fn histories(&self) -> Vec<PathBuf> {
        let first = if self.against.is_some() { vec![&self.old, &self.new] } else { Vec::new() };
        first.into_iter().flatten().chain(&self.histories).cloned().collect()
    }
}

fn search(all: &[Versions], here: &Versions) -> Found {
    let mut found = Found::default();
    for versions in all.iter().filter(|versions| versions.old.scopes() != versions.new.scopes()) {
        for setting in loosened_settings(&versions.old, &versions.new) {
            if !found.settings.contains(&setting) {
                found.settings.push(setting);
            }
        }
        let mut comparison = compare(&versions.old, &versions.new, &FsProbe);
        found.gave_up |= !comparison.finished;
        comparison.changes.retain(|change| !found.changes.iter().any(|known| is_same(known, change)));
        let root = &versions.new.workspace().root;
        for mut change in comparison.changes {
            if *root != here.new.workspace().root {
                change.example.cwd = Some(root.clone());
            }
            found.changes.push(change);
            found.agents.push(versions.agent.clone());
        }
    }
    found
}

/// A rule's pattern depends on the folder that it is seen from, but its place does not.
fn is_same(left: &Change, right: &Change) -> bool {
    let cause = |change: &Change| {
        let places =
            [&change.old_rule, &change.new_rule].map(|rule| rule.as_ref().map(|it| it.source.clone()));
        (change.before, change.after, change.loosens(), places)
    };
    cause(left) == cause(right)
}

fn sets_fallback(policy: &Policy) -> bool {
    policy.rules().iter().any(|rule| rule.is_fallback() && rule.action != Action::Allow)
}

fn change_json(change: &Change, agent: Option<&str>) -> Value {
    let mut value = json!({
        "before": change.before.as_str(),
        "after": change.after.as_str(),
        "loosened": change.loosens(),
        "example": super::call_json(&change.example),
        "oldRule": change.old_rule.as_ref().map(json::rule),
        "newRule": change.new_rule.as_ref().map(json::rule),
    });
    if let Some(agent) = agent {
        value["agent"] = json!(agent);
    }
    if change.count > 0 {
        value["count"] = json!(change.count);
    }
    value
}
