//! `import`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use clap::{Args, ValueEnum};
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::import::{ImportOptions, Imported, RuleFormat};
use sayso_adapters_ui::reports::render_omission;
use serde_json::{Value, json};

use crate::cli::context::{Context, folders};
use crate::cli::output;

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    Claude,
    Opencode,
    Codex,
    Gemini,
}

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// The agent whose rules to read
    host: Host,
    /// Its rule files, weakest first [default: the user's and the project's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the agent file for this agent's own rules, in place of the policy
    #[arg(long, value_name = "NAME", conflicts_with_all = ["json", "agent"])]
    agent_file: Option<String>,
    /// Exit 1 if something could not be expressed
    #[arg(long)]
    strict: bool,
    /// Print the policy and what was not expressed as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let format = match arguments.host {
        Host::Claude => RuleFormat::Claude,
        Host::Opencode => RuleFormat::OpenCode,
        Host::Codex => RuleFormat::Codex,
        Host::Gemini => RuleFormat::Gemini,
    };
    let options = arguments.context.policy_options()?;
    let files = if arguments.files.is_empty() {
        format.usual_files(&options.root, &folders()?)
    } else {
        arguments.files.clone()
    };
    if files.is_empty() {
        bail!("no rule file was found in the usual places: name one");
    }
    let mut layers = ImportOptions::default();
    layers.preset = arguments.context.preset;
    layers.agent = arguments.agent_file.clone().or_else(|| arguments.context.agent.clone());
    let imported = format.import_with(&files, &options.root, options.folders.as_ref(), &layers)?;
    let omissions = imported.omissions.iter().map(|it| json!({ "rule": it.rule, "why": it.why }));
    if arguments.json {
        output::print_json(&json!({
            "files": files.iter().map(|file| path_text(file)).collect::<Value>(),
            "policy": imported.policy,
            "notExpressed": omissions.collect::<Value>(),
            "agentFiles": imported.agent_files,
        }))?;
    } else {
        output::print(match &arguments.agent_file {
            Some(name) => agent_file(&imported, name)?,
            None => &imported.text,
        })?;
        let palette = output::palette(&std::io::stderr());
        imported.omissions.iter().for_each(|it| output::note(&render_omission(&it.rule, &it.why, palette)));
    }
    Ok(ExitCode::from(u8::from(arguments.strict && !imported.omissions.is_empty())))
}

fn agent_file<'a>(imported: &'a Imported, name: &str) -> Result<&'a str> {
    imported.agent_files.get(name).map(String::as_str).with_context(|| {
        let known: Vec<&str> = imported.agent_files.keys().map(String::as_str).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        format!("the agent `{name}` has no rules of its own in these files (agents that have: {known})")
    })
}
