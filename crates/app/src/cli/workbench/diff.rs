//! `diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::{PolicyLoader, PolicyOptions, Preset};
use sayso_adapters_ui::reports::render_changes;
use sayso_authority::LoadedPolicy;
use sayso_domain::analysis::{Change, HistoryComparison, compare};
use sayso_domain::{Action, Policy, Workspace};
use serde_json::{Value, json};

use super::history::{History, Totals};
use crate::cli::context::{Context, policy_file};
use crate::cli::{json, output};

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// The policy before the edit: a file, or preset:NAME
    old: PathBuf,
    /// The policy after it
    new: PathBuf,
    /// Review logs, batch lines or transcripts: files, folders, or - [default: the usual places]
    #[arg(value_name = "HISTORY")]
    histories: Vec<PathBuf>,
    /// Read no history
    #[arg(long, conflicts_with = "histories")]
    no_history: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let options = arguments.context.policy_options()?;
    let (old, new) = (load(&arguments.old, &options)?, load(&arguments.new, &options)?);
    // Each policy guards its own file, which is no difference between their rules.
    let workspace: &Workspace = new.policy.workspace();
    let (old, new) = (Policy::compose(old.policy.scopes().to_vec(), workspace.clone()), &new.policy);
    let comparison = compare(&old, new, &FsProbe);

    let (mut replay, mut totals) = (HistoryComparison::new(&old, new), Totals::default());
    if !arguments.no_history {
        totals = History::find(&arguments.histories, options.folders.as_ref())?.read(|past| {
            if past.is_new {
                replay.observe(&past.call, past.root.as_deref(), &FsProbe);
            }
        })?;
    }
    let past = replay.finish();
    let loosened = comparison.changes.iter().chain(&past).any(Change::loosens);
    if arguments.json {
        output::print_json(&json!({
            "loosened": loosened,
            "finished": comparison.finished,
            "changes": comparison.changes.iter().map(change_json).collect::<Value>(),
            "history": totals.json(),
            "past": past.iter().map(change_json).collect::<Value>(),
        }))?;
    } else {
        output::print(&render_changes(
            &comparison.changes,
            &past,
            totals.calls,
            output::palette(&std::io::stdout()),
        ))?;
    }
    if sets_fallback(&old) && !sets_fallback(new) {
        output::note("The new policy does not set \"*\", so hooks leave what no rule matches to the host.\n");
    }
    if !comparison.finished && !loosened {
        bail!("the edit is too large to search in full, so it may still loosen: compare it in smaller steps");
    }
    Ok(ExitCode::from(u8::from(loosened)))
}

fn sets_fallback(policy: &Policy) -> bool {
    policy.rules().iter().any(|rule| rule.is_fallback() && rule.action != Action::Allow)
}

/// One file alone, since the project's own could be the one that is being edited.
fn load(named: &Path, options: &PolicyOptions) -> Result<Arc<LoadedPolicy>> {
    let mut options = options.clone();
    options.reads_project = false;
    options.global = match named.to_str().and_then(|name| name.strip_prefix("preset:")) {
        Some(name) => Preset::named(name).with_context(|| format!("there is no preset `{name}`"))?.into(),
        None => policy_file(named)?,
    };
    let loaded = PolicyLoader::new(options).load(None);
    super::require_valid(&loaded).map(|()| loaded)
}

fn change_json(change: &Change) -> Value {
    let mut value = json!({
        "before": change.before.as_str(),
        "after": change.after.as_str(),
        "loosened": change.loosens(),
        "example": super::call_json(&change.example),
        "oldRule": change.old_rule.as_ref().map(json::rule),
        "newRule": change.new_rule.as_ref().map(json::rule),
    });
    if change.count > 0 {
        value["count"] = json!(change.count);
    }
    value
}
