//! `show`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_ui::{render_plan, render_rules};
use sayso_domain::plan::Needs;
use serde_json::json;

use super::context::{Context, folders};
use super::output;
use crate::confinement;
use crate::json;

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
            "diagnostics": json::diagnostics(&loaded.diagnostics),
        });
        if let Some(plan) = &plan {
            shown["plan"] = confinement::plan_json(plan);
        }
        output::print_json(&shown)?;
    } else {
        let palette = output::palette(&std::io::stdout());
        output::print(&render_rules(policy, palette))?;
        if let Some(plan) = &plan {
            output::print(&format!("\n{}", render_plan(plan, policy.workspace(), palette)))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
