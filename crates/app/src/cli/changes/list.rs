//! `changes`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::UNIX_EPOCH;

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::changes::ChangeStore;
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::history::format_time;
use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_fs::{FsProbe, SystemClock};
use sayso_adapters_ui::reports::byte_size;
use sayso_adapters_ui::undo::{Side, render_change, render_diff};
use sayso_authority::ports::Clock;
use sayso_domain::changes::{Call, Cause, Change, Coverage, Gap, PathChange, State};
use sayso_domain::{Policy, printable};
use serde_json::{Value, json};

use super::{Project, is_of_session, nothing_recorded, unknown};
use crate::cli::context::{Context, folders};
use crate::cli::output;
use crate::wiring::stores;

/// How many changes a terminal is shown, and how many paths of each.
const USUAL_CHANGES: usize = 10;
const USUAL_PATHS: usize = 6;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// Show this change as a diff
    id: Option<String>,
    /// How many changes to list [default: 10 on a terminal, and otherwise all]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    /// Delete this project's snapshots and changes, so that none of them can be undone
    #[arg(long, conflicts_with_all = ["id", "json", "limit", "session"])]
    clear: bool,
    /// With --clear: those of every project
    #[arg(long, requires = "clear")]
    all: bool,
    /// Make the first snapshot of the project at this root. A hook starts this when a session starts
    #[arg(long, value_name = "DIR", hide = true, conflicts_with_all = ["id", "clear"])]
    prepare: Option<PathBuf>,
    #[command(flatten)]
    context: Context,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let context = &arguments.context;
    if let Some(root) = &arguments.prepare {
        let loader = PolicyLoader::new(context.policy_options_in(context.cwd()?, Some(root.clone()))?);
        stores::changes(root, &folders()?)?.prepare(&loader.load(context.agent.as_deref()).policy)?;
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.clear {
        return clear(arguments);
    }
    let loaded = context.loader()?.load(context.agent.as_deref());
    let project = Project::open(context, &loaded.policy)?;
    match &arguments.id {
        Some(id) => show(&project.with_context(|| unknown(id))?, id, &loaded.policy, arguments.json)?,
        None => list(project.as_ref(), &loaded.policy, arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn clear(arguments: &Arguments) -> Result<ExitCode> {
    let folders = folders()?;
    let stores: Vec<ChangeStore> = match arguments.all {
        true => stores::all_changes(&folders),
        false => stores::changes_around(&arguments.context.cwd()?, &folders).into_iter().collect(),
    };
    let mut freed = 0;
    for store in &stores {
        freed += store.size();
        store.clear()?;
    }
    output::print(&format!("Deleted {} of snapshots.\n", byte_size(freed)))?;
    Ok(ExitCode::SUCCESS)
}

fn list(project: Option<&Project>, policy: &Policy, arguments: &Arguments) -> Result<()> {
    let is_for_a_person = !arguments.json && std::io::stdout().is_terminal();
    let limit = arguments.limit.unwrap_or(if is_for_a_person { USUAL_CHANGES } else { usize::MAX });
    let palette = output::palette(&std::io::stdout());
    let warn =
        |error: &dyn ToString| output::note(&format!("sayso: warning: {}\n", printable(&error.to_string())));
    let (mut items, mut count) = (Vec::new(), 0);
    for project in project.iter() {
        project.damaged.iter().for_each(|(_, error)| warn(error));
        for change in project.history.changes().filter(|change| is_of_session(change, &arguments.context)) {
            count += 1;
            match (count <= limit).then(|| project.store.paths(change)) {
                None => {}
                Some(Err(error)) => warn(&error),
                Some(Ok(paths)) if arguments.json => items.push(as_json(change, &paths)),
                Some(Ok(paths)) => {
                    output::print(&render_change(change, &paths, USUAL_PATHS, SystemClock.now(), palette))?;
                }
            }
        }
    }
    if arguments.json {
        output::print_json(&items.into())?;
    } else if count == 0 {
        output::print(nothing_recorded(policy))?;
    } else if count > limit {
        output::note(&format!("These are the latest {limit} of {count}. `--limit` shows more.\n"));
    }
    Ok(())
}

fn show(project: &Project, id: &str, policy: &Policy, is_json: bool) -> Result<()> {
    let change = project.change(id)?;
    let paths = project.store.paths(change)?;
    if is_json {
        return Ok(output::print_json(&as_json(change, &paths))?);
    }
    let palette = output::palette(&std::io::stdout());
    output::print(&render_change(change, &[], 0, SystemClock.now(), palette))?;
    // An agent may run this, and a file may have become a secret since it was kept.
    let coverage = Coverage::new(policy, &FsProbe, path_text(project.store.top()));
    let mut read = project.store.reader();
    for path in &paths {
        let side = |state: &State| -> Side {
            match state.content() {
                None => Ok(Vec::new()),
                Some(_) if coverage.refuses(&path.path) => Err(Gap::Refused.description().to_owned()),
                Some(content) if content.is_shared => Err(Gap::Large.description().to_owned()),
                Some(content) => read(content).map_err(|error| error.to_string()),
            }
        };
        output::print(&render_diff(path, || [&path.before, &path.after].map(side), palette))?;
    }
    Ok(())
}

fn as_json(change: &Change, paths: &[PathChange]) -> Value {
    let path = |it: &PathChange| {
        let kind = match if it.after == State::Absent { &it.before } else { &it.after } {
            state if state.is_folder() => "folder",
            State::Link(_) => "link",
            State::Reference(_) => "ref",
            _ => "file",
        };
        let not_kept = it.before.gap().map(Gap::as_str);
        json!({ "path": it.path.text(), "change": it.verb().as_str(), "kind": kind, "notKept": not_kept })
    };
    let call = |call: &Call| json!({ "session": call.session, "tool": call.tool, "text": call.text });
    let undoes: &[u64] = if let Cause::Undo { of, .. } = &change.cause { of } else { &[] };
    json!({
        "id": change.id.to_string(),
        "timestamp": format_time(UNIX_EPOCH + change.at),
        "call": change.call().map(call),
        "undoes": Value::from_iter(undoes.iter().map(u64::to_string)),
        "undone": change.is_undone,
        "ended": change.has_ended,
        "overlaps": change.overlaps,
        "paths": Value::from_iter(paths.iter().map(path)),
    })
}
