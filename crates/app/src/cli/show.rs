//! `show`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_ui::{render_plan, render_rules};
use sayso_authority::Owner;
use sayso_authority::ports::{GrantQuery, GrantStore};
use sayso_domain::plan::Needs;
use sayso_domain::{Grant, printable};
use serde_json::json;

use super::context::{Context, folders};
use super::grants::describe_owner;
use super::output;
use crate::confinement;
use crate::json;
use crate::wiring::stores;

#[derive(Args)]
pub(super) struct Arguments {
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
    /// Also print what a confined program can reach, even if the sandbox is off
    #[arg(long)]
    plan: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let loaded = arguments.context.loader()?.load(arguments.context.agent.as_deref());
    let policy = &loaded.policy;
    output::report(&loaded.diagnostics);
    let shows_plan = arguments.plan || policy.settings().sandbox.is_enabled();
    let plan = shows_plan.then(|| confinement::plan(policy, &Needs::default(), folders().ok().as_ref()));
    let grants = grants(&arguments.context, &policy.workspace().root);
    if arguments.json {
        let rules = policy.scopes().iter().flat_map(|scope| {
            let marked = |mut rule: serde_json::Value| {
                rule["trusted"] = json!(scope.trusted);
                rule
            };
            scope.ordered_rules().iter().map(json::rule).map(marked).collect::<Vec<_>>()
        });
        let mut shown = json!({
            "root": policy.workspace().root,
            "valid": policy.is_valid(),
            "yolo": policy.is_yolo(),
            "rules": rules.collect::<Vec<_>>(),
            "grants": grants.iter().map(grant_json).collect::<Vec<_>>(),
            "diagnostics": json::diagnostics(&loaded.diagnostics),
        });
        if let Some(plan) = &plan {
            shown["plan"] = confinement::plan_json(plan);
        }
        output::print_json(&shown)?;
    } else {
        let palette = output::palette(&std::io::stdout());
        output::print(&render_rules(policy, palette))?;
        if !grants.is_empty() {
            let line = |(owner, grant): &(Owner, Grant)| {
                format!("  {}\n", printable(&format!("{grant} {}", describe_owner(owner))))
            };
            let lines: String = grants.iter().map(line).collect();
            output::print(&format!(
                "\nThese grants allow what would ask. `sayso grants revoke` removes one.\n{lines}"
            ))?;
        }
        if let Some(plan) = &plan {
            output::print(&format!("\n{}", render_plan(plan, policy.workspace(), palette)))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The remembered answers that apply in the project at `root`.
fn grants(context: &Context, root: &str) -> Vec<(Owner, Grant)> {
    let Ok(store) = folders().map(|folders| stores::grants(&folders)) else { return Vec::new() };
    let mut found = Vec::new();
    for owner in Owner::applying(context.session.as_deref(), root) {
        match store.grants(GrantQuery::all_of(&owner)) {
            Ok(grants) => found.extend(grants.into_iter().map(|grant| (owner.clone(), grant))),
            Err(error) => {
                output::note(&format!(
                    "sayso: warning: no grants apply: {}\n",
                    printable(&error.to_string())
                ));
                return Vec::new();
            }
        }
    }
    found
}

fn grant_json((owner, grant): &(Owner, Grant)) -> serde_json::Value {
    let mut value = json::grant(grant);
    value["for"] = json!(owner.lifetime().as_str());
    value
}
