//! `suggest`.

use std::io::BufRead;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use sayso_adapters_fs::files::{path_text, read_if_present};
use sayso_adapters_fs::policy::{FileStatus, GlobalPolicy, PolicyLoader, add_rules};
use sayso_adapters_fs::{FsProbe, Trust, TrustStore};
use sayso_adapters_ui::reports::{counted, render_advice, render_suggestion};
use sayso_domain::analysis::{Advisor, Suggestion};
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::{Origin, Rule, printable};
use serde_json::{Value, json};

use super::history::History;
use crate::cli::context::Context;
use crate::cli::output;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// Review logs, batch lines or transcripts: files, folders, or - [default: the usual places]
    #[arg(value_name = "HISTORY")]
    histories: Vec<PathBuf>,
    /// The most rules to suggest
    #[arg(long, value_name = "N", default_value = "30")]
    limit: NonZeroUsize,
    /// Add the rules that you choose to the policy file
    #[arg(long, conflicts_with = "preset")]
    apply: bool,
    /// Add every rule without asking
    #[arg(long, short, requires = "apply")]
    yes: bool,
    /// Suggest rules for the project's policy file
    #[arg(long)]
    project: bool,
    /// Print the suggestions as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

/// Where the rules would go.
struct Destination {
    file: Option<PathBuf>,
    scope: usize,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (loader, agent) = (arguments.context.loader()?, arguments.context.agent.as_deref());
    let destination = destination(&loader, arguments)?;
    let file = match &destination.file {
        _ if !arguments.apply => None,
        file => Some(file.as_deref().context("there is no policy file to add to: name one with --config")?),
    };
    // Read before the policy is, so that any later edit is noticed.
    let content = file.map(|file| read_if_present(file, MAX_POLICY_BYTES)).transpose()?.flatten();
    let loaded = loader.load(agent);
    super::require_valid(&loaded)?;
    let history = History::find(&arguments.histories, loader.options().folders.as_ref())?;
    if history.is_empty() {
        output::note("No history was found. Name a review log, a transcript or a file of batch lines.\n");
    }

    // Under yolo nothing prompts, but the rules are for the day on which it is off.
    let policy = loaded.policy.with_yolo(false);
    let mut advisor = Advisor::new(&policy, destination.scope);
    let totals = history.read(|past| {
        if past.is_new {
            advisor.observe(&past.call, past.root.as_deref(), &FsProbe);
        }
        if past.refused {
            advisor.observe_refusal(&past.call, past.root.as_deref(), &FsProbe);
        }
    })?;
    let advice = advisor.advise(arguments.limit.get());
    if !arguments.json {
        output::print(&render_advice(&advice, output::palette(&std::io::stdout())))?;
    }

    let mut chosen = Vec::new();
    if let Some(file) = file {
        chosen = if arguments.yes { advice.suggestions.clone() } else { ask(&advice.suggestions)? };
        apply(file, content.as_deref(), &chosen, &loader)?;
    }
    if arguments.json {
        let suggestions: Vec<Value> =
            advice.suggestions.iter().map(|it| suggestion_json(it, chosen.contains(it))).collect();
        output::print_json(&json!({
            "history": totals.json(),
            "promptsBefore": advice.prompts_before,
            "promptsAfter": advice.prompts_after,
            "suggestions": suggestions,
            "file": destination.file.as_deref().map(path_text),
        }))?;
    } else if let Some(file) = file {
        let rules = counted(chosen.iter().map(|it| 1 + it.exceptions.len() as u64).sum(), "rule");
        output::print(&format!("Added {rules} to {}.\n", printable(&path_text(file))))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The global file, unless a catch-all of the project's would cancel whatever is added there.
fn destination(loader: &PolicyLoader, arguments: &Arguments) -> Result<Destination> {
    let (options, files) = (loader.options(), loader.files(arguments.context.agent.as_deref()));
    // The loader puts a scope of its own ahead of all files but the administrator's.
    let last = |wanted: &dyn Fn(&FileStatus) -> bool| {
        let at = files.iter().rposition(wanted)?;
        Some(Destination { file: Some(PathBuf::from(&files[at].label)), scope: at + 1 })
    };
    let is_own_project = |file: &FileStatus| {
        let is_at_root = file.folder.as_ref() == Some(&options.root);
        file.origin == Origin::Project && file.trust == Trust::Trusted && is_at_root
    };
    let in_code = files.iter().filter(|file| file.origin == Origin::Admin).count();
    if arguments.project {
        return last(&is_own_project)
            .context("this project has no trusted policy file: write one, then run `sayso trust`");
    }
    let cancels = |file: &FileStatus| {
        file.file
            .scope
            .rules
            .iter()
            .any(|rule| rule.surface == sayso_domain::surface::BASH && rule.is_catch_all())
    };
    Ok(match &options.global {
        GlobalPolicy::Discovered => last(&|file| is_own_project(file) && cancels(file))
            .or_else(|| last(&|file| file.origin == Origin::Global))
            .unwrap_or(Destination {
                file: options.folders.as_ref().map(|it| it.global_policy()),
                scope: in_code,
            }),
        // The file may be the project's too, and then counts last as that.
        GlobalPolicy::File(file) => Destination {
            file: Some(file.clone()),
            scope: last(&|other| Path::new(&other.label) == file).map_or(in_code + 1, |found| found.scope),
        },
        _ => Destination { file: None, scope: in_code + 1 },
    })
}

fn ask(suggestions: &[Suggestion]) -> Result<Vec<Suggestion>> {
    let (mut answers, mut chosen) = (std::io::stdin().lock().lines(), Vec::new());
    for (at, suggestion) in suggestions.iter().enumerate() {
        let shown = render_suggestion(suggestion, output::palette(&std::io::stderr()));
        output::note(&format!("\n{shown}Add it? [y]es, [N]o, [a]ll the rest, [q]uit: "));
        let Some(answer) = answers.next().transpose()? else {
            output::note("\n");
            bail!("there was no answer, so nothing was added: pass --yes to add every rule");
        };
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => chosen.push(suggestion.clone()),
            "a" | "all" => return Ok([&chosen, &suggestions[at..]].concat()),
            "q" | "quit" => break,
            _ => {}
        }
    }
    Ok(chosen)
}

fn apply(file: &Path, before: Option<&[u8]>, chosen: &[Suggestion], loader: &PolicyLoader) -> Result<()> {
    if chosen.is_empty() {
        return Ok(());
    }
    let (after, options) = (add_rules(file, before, chosen)?, loader.options());
    if before.is_none() {
        output::note(
            "There was no policy, so the new file denies nothing. To start from the everyday preset instead, \
             remove it, run `sayso init`, and apply again.\n",
        );
    }
    let renewed = options.folders.as_ref().zip(before).map(|(folders, before)| {
        TrustStore::new(&folders.state).with_home(&folders.home).renew(&options.root, file, before, &after)
    });
    if let Some(Err(error)) = renewed {
        let error = printable(&error.to_string()).into_owned();
        output::note(&format!(
            "The rules were added, but trust was not renewed ({error}). Run `sayso trust`.\n"
        ));
    }
    Ok(())
}

fn suggestion_json(suggestion: &Suggestion, applied: bool) -> Value {
    let rule = |rule: &Rule| {
        let action = rule.action.as_str();
        json!({ "surface": rule.surface, "pattern": rule.pattern, "action": action })
    };
    let mut value = rule(&suggestion.rule);
    value["exceptions"] = suggestion.exceptions.iter().map(rule).collect();
    value["count"] = json!(suggestion.count);
    value["examples"] = json!(suggestion.examples);
    value["applied"] = json!(applied);
    value
}
