//! `lint`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_ui::render_diagnostics;
use sayso_adapters_ui::reports::counted;
use sayso_domain::analysis::lint;
use sayso_domain::{Diagnostic, Severity};
use serde_json::json;

use crate::cli::context::{Context, policy_file};
use crate::cli::{json, output};

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// Lint this file alone [default: every file that applies here]
    #[arg(conflicts_with_all = ["config", "preset"])]
    file: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut options = arguments.context.policy_options()?;
    if let Some(file) = &arguments.file {
        (options.global, options.reads_project) = (policy_file(file)?, false);
    }
    let loaded = PolicyLoader::new(options).load(arguments.context.agent.as_deref());
    let kind =
        |problem: &Diagnostic| if problem.severity == Severity::Error { "invalid-file" } else { "file" };
    let of_files = loaded.diagnostics.iter().map(|problem| (kind(problem), problem.clone()));
    let of_rules =
        lint(&loaded.policy, &FsProbe).into_iter().map(|lint| (lint.kind.as_str(), lint.diagnostic));
    let (kinds, problems): (Vec<&str>, Vec<Diagnostic>) = of_files.chain(of_rules).unzip();

    if arguments.json {
        let mut findings = json::diagnostics(&problems);
        kinds.iter().enumerate().for_each(|(at, kind)| findings[at]["kind"] = json!(kind));
        output::print_json(&json!({ "findings": findings }))?;
    } else {
        let listed = render_diagnostics(&problems, output::palette(&std::io::stdout()));
        let rules = counted(loaded.policy.rules().len() as u64, "rule");
        output::print(&format!("{listed}{} in {rules}.\n", counted(problems.len() as u64, "problem")))?;
    }
    Ok(ExitCode::from(u8::from(!problems.is_empty())))
}
