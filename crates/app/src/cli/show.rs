//! `show`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_ui::render_rules;
use serde_json::json;

use super::context::Context;
use super::{json, output};

#[derive(Args)]
pub(super) struct Arguments {
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let loaded = arguments.context.loader()?.load(arguments.context.agent.as_deref());
    let policy = &loaded.policy;
    output::report(&loaded.diagnostics);
    if arguments.json {
        let rules = policy.scopes().iter().flat_map(|scope| {
            let marked = |mut rule: serde_json::Value| {
                rule["trusted"] = json!(scope.trusted);
                rule
            };
            scope.ordered_rules().iter().map(json::rule).map(marked).collect::<Vec<_>>()
        });
        output::print_json(&json!({
            "root": policy.workspace().root,
            "valid": policy.is_valid(),
            "yolo": policy.is_yolo(),
            "rules": rules.collect::<Vec<_>>(),
            "diagnostics": json::diagnostics(&loaded.diagnostics),
        }))?;
    } else {
        output::print(&render_rules(policy, output::palette(&std::io::stdout())))?;
    }
    Ok(ExitCode::SUCCESS)
}
