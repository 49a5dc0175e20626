//! `lint`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_ui::render_diagnostics;
use sayso_adapters_ui::reports::counted;
use sayso_authority::LoadedPolicy;
use sayso_domain::analysis::lint;
use sayso_domain::{Diagnostic, Severity};
use serde_json::json;

use crate::cli::context::{Context, policy_file};
use crate::cli::output;
use crate::json;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// Lint this policy or agent file alone [default: every file that applies here]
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
    // A mistyped package in a pull request's check would otherwise pass unread.
    ensure!(options.cwd.is_dir(), "there is no folder {}", options.cwd.display());
    if let Some(file) = &arguments.file {
        options.global = policy_file(file)?;
        options.reads_project = false;
    }
    let loader = PolicyLoader::new(options);
    let agent = arguments.context.agent.as_deref();
    let loaded = loader.load(agent);
    let mut found = findings(&loaded);
    if agent.is_none() && arguments.file.is_none() {
        for agent in loader.agents() {
            let known: HashSet<String> = found.iter().map(|(_, problem)| problem.to_string()).collect();
            let of_agent = faults_in_files(&loader.load(Some(&agent))).into_iter();
            found.extend(of_agent.filter(|(_, problem)| !known.contains(&problem.to_string())));
        }
    }
    let (kinds, problems): (Vec<&str>, Vec<Diagnostic>) = found.into_iter().unzip();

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

/// Each problem, with the name of its kind.
fn findings(loaded: &LoadedPolicy) -> Vec<(&'static str, Diagnostic)> {
    let of_rules =
        lint(&loaded.policy, &FsProbe).into_iter().map(|lint| (lint.kind.as_str(), lint.diagnostic));
    faults_in_files(loaded).into_iter().chain(of_rules).collect()
}

fn faults_in_files(loaded: &LoadedPolicy) -> Vec<(&'static str, Diagnostic)> {
    let kind =
        |problem: &Diagnostic| if problem.severity == Severity::Error { "invalid-file" } else { "file" };
    loaded.diagnostics.iter().map(|problem| (kind(problem), problem.clone())).collect()
}
