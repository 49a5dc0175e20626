//! `import`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use sayso_adapters_fs::files::path_text;
use sayso_adapters_fs::import::RuleFormat;
use sayso_adapters_ui::reports::render_omission;
use serde_json::{Value, json};

use crate::cli::context::{Context, folders};
use crate::cli::output;

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    Claude,
    Opencode,
    Codex,
}

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// The agent whose rules to read
    host: Host,
    /// Its rule files, weakest first [default: the user's and the project's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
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
    let imported = format.import(&files, &options.root, options.folders.as_ref())?;
    if arguments.json {
        output::print_json(&json!({
            "files": files.iter().map(|file| path_text(file)).collect::<Value>(),
            "policy": imported.policy,
            "notExpressed": imported.omissions.iter().map(|it| json!({ "rule": it.rule, "why": it.why })).collect::<Value>(),
        }))?;
    } else {
        output::print_json(&imported.policy)?;
        let palette = output::palette(&std::io::stderr());
        imported.omissions.iter().for_each(|it| output::note(&render_omission(&it.rule, &it.why, palette)));
    }
    Ok(ExitCode::from(u8::from(arguments.strict && !imported.omissions.is_empty())))
}
