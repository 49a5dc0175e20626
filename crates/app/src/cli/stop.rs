//! `stop`.

use std::fmt::Write as _;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::sandbox::{self, Running, Scope};
use sayso_domain::printable;

use super::context::{Context, folders};
use super::output;

#[derive(Args)]
pub(super) struct Arguments {
    /// Take the sessions of every project [default: those of this one, or the one that --session names]
    #[arg(long, conflicts_with = "session")]
    all: bool,
    /// Only list the processes
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let state = folders()?.state;
    let root = arguments.context.policy_options()?.root;
    let is_chosen = |scope: &Scope| match &arguments.context.session {
        Some(session) => scope.session == *session,
        // A host may have started in a package of this repository.
        None => arguments.all || scope.root.starts_with(&root),
    };
    let mut found = if arguments.list { sandbox::running(&state) } else { sandbox::stop(&state, &is_chosen) };
    found.retain(|running| is_chosen(&running.scope) && !running.processes.is_empty());
    let report: String = found.iter().map(|running| describe(running, arguments.list)).collect();
    output::print(if report.is_empty() { "No confined process is running.\n" } else { &report })?;
    Ok(ExitCode::SUCCESS)
}

fn describe(running: &Running, is_listed: bool) -> String {
    let Scope { session, root, .. } = &running.scope;
    let whose =
        if session.is_empty() { "`sayso run`".to_owned() } else { format!("session {}", printable(session)) };
    let verb = if is_listed { "Running" } else { "Ended" };
    let mut text = format!("{verb} for {whose} in {}:\n", printable(&root.to_string_lossy()));
    for process in &running.processes {
        let _ = writeln!(text, "{:>7}  {:.200}", process.pid, printable(&process.command));
    }
    text
}
