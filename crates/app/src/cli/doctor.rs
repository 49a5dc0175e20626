//! `doctor`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_ui::{Check, Health, render_checks};
use serde_json::{Value, json};

use super::context::{Context, ENVIRONMENT, folders};
use super::{host, output};
use crate::hosts::coverage::Machine;
use crate::hosts::{HOSTS, Host};
use crate::setup::health::{self, Place};

#[derive(Args)]
pub(super) struct Arguments {
    /// Check this host and no other
    #[arg(value_parser = host::any())]
    host: Option<&'static dyn Host>,
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let folders = folders()?;
    let loader = arguments.context.loader()?;
    let place = Place {
        folders: &folders,
        environment: &ENVIRONMENT,
        root: &loader.options().root,
        cwd: &loader.options().cwd,
    };
    let hosts = if arguments.host.is_some() { arguments.host.as_slice() } else { HOSTS };

    let mut checks = health::policy(&loader, arguments.context.agent.as_deref(), &place);
    checks.extend(crate::confinement::health(
        &loader.load(arguments.context.agent.as_deref()).policy,
        super::context::folders().ok().as_ref(),
    ));
    #[cfg(unix)]
    {
        let loaded = loader.load(arguments.context.agent.as_deref());
        let own = crate::wiring::stores::changes(place.root, &folders);
        checks.extend(health::undo(&loaded.policy, own, &crate::wiring::stores::all_changes(&folders)));
    }
    checks.extend(health::stores(&place));
    let loaded = loader.load(arguments.context.agent.as_deref());
    let machine = Machine::under(&loaded.policy);
    checks.extend(hosts.iter().flat_map(|host| host.health(&place, &machine)));
    checks.extend(health::inbox(&place));

    let is_healthy = checks.iter().all(|check| check.health != Health::Problem);
    if arguments.json {
        output::print_json(
            &json!({ "healthy": is_healthy, "checks": Value::from_iter(checks.iter().map(to_json)) }),
        )?;
    } else {
        output::print(&render_checks(&checks, output::palette(&std::io::stdout())))?;
    }
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn to_json(check: &Check) -> Value {
    json!({
        "subject": check.subject,
        "status": check.health.as_str(),
        "message": check.message,
        "fix": check.fix,
    })
}
