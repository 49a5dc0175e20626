//! `log`.

mod filter;
#[cfg(unix)]
mod recorded;
mod summary;

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::history::{LogEntry, LogReader, review_logs};
use sayso_adapters_ui::reports::{counted, render_chart, render_log_line};
use sayso_domain::Action;
use sayso_domain::analysis::PromptCauses;
use serde_json::{Value, json};

use self::filter::{Criteria, Filter};
use self::summary::Sessions;
use super::history::note_skipped;
use crate::cli::context::{Context, folders};
use crate::cli::output;

const POLL_EVERY: Duration = Duration::from_millis(200);
const ONLY_WITH_SETTING: &str = "What a rule simply allows is logged only with `logAllowed`.";

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// Review logs [default: ours and Pi's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    criteria: Criteria,
    /// How many decisions, causes, sessions or items of a summary to show [default: 20, and 2 brief summaries]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Keep printing decisions as they are made
    #[arg(long, short)]
    follow: bool,
    /// Chart the top causes of prompts
    #[arg(long, conflicts_with = "follow")]
    stats: bool,
    /// Say what each session did: files changed, commits made, what failed, was refused or still waits
    #[arg(long, conflicts_with_all = ["follow", "stats", "verdict"])]
    summary: bool,
    /// With --summary: list every item, and also the commands by effect and the hosts reached
    #[arg(long, requires = "summary")]
    detail: bool,
    /// Print a JSON line for each decision or session, or the statistics as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

impl Arguments {
    /// Brief summaries are to fit a screen.
    fn limit(&self) -> usize {
        self.limit.unwrap_or(if self.summary && !self.detail && !self.json { 2 } else { 20 })
    }
}

/// The entries of some logs that pass a filter.
struct Entries<'a> {
    logs: Vec<LogReader>,
    filter: Filter<'a>,
    read: fn(&mut LogReader) -> std::io::Result<Option<LogEntry>>,
}

impl Entries<'_> {
    fn drain(&mut self, mut visit: impl FnMut(LogEntry) -> Result<()>) -> Result<()> {
        for log in &mut self.logs {
            while let Some(entry) = (self.read)(log).context("cannot read the log")? {
                if self.filter.passes(&entry) {
                    visit(entry)?;
                }
            }
        }
        Ok(())
    }
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    if !arguments.follow {
        for file in &arguments.files {
            fs_err::metadata(file).context("cannot read the log")?;
        }
    }
    let files = if arguments.files.is_empty() { review_logs(&folders()?) } else { arguments.files.clone() };
    let mut entries = Entries {
        logs: files.into_iter().map(LogReader::new).collect(),
        filter: Filter::new(&arguments.criteria, &arguments.context)?,
        read: if arguments.summary { LogReader::next_entry_or_mishap } else { LogReader::next_entry },
    };
    if arguments.stats {
        stats(arguments, &mut entries)?;
    } else if arguments.summary {
        summaries(arguments, &mut entries)?;
    } else {
        recent(arguments, &mut entries)?;
    }
    note_skipped(entries.logs.iter().map(LogReader::skipped).sum());
    if !arguments.follow {
        return Ok(ExitCode::SUCCESS);
    }
    // What is rotated from now on has been read under its first name.
    entries.logs.retain(|log| !log.is_rotated_part());
    loop {
        std::thread::sleep(POLL_EVERY);
        entries.drain(|entry| Ok(std::io::stdout().write_all(line(&entry, arguments.json).as_bytes())?))?;
    }
}

fn recent(arguments: &Arguments, entries: &mut Entries<'_>) -> Result<()> {
    let mut latest = BTreeMap::new();
    let mut seen = 0_u64;
    entries.drain(|entry| {
        seen += 1;
        latest.insert((entry.time, seen), entry);
        if latest.len() > arguments.limit() {
            latest.pop_first();
        }
        Ok(())
    })?;
    if seen == 0 && !arguments.follow && !arguments.json {
        output::note(&format!("No decisions to show. {ONLY_WITH_SETTING}\n"));
    }
    Ok(output::print(&latest.values().map(|entry| line(entry, arguments.json)).collect::<String>())?)
}

fn line(entry: &LogEntry, as_json: bool) -> String {
    if as_json {
        let value = json!({
            "timestamp": entry.timestamp,
            "verdict": entry.verdict.as_str(),
            "resolution": entry.resolution,
            "agent": entry.agent,
            "session": entry.session,
            "tool": entry.tool,
            "subject": entry.subject,
            "surface": entry.surface,
            "pattern": entry.pattern,
            "reason": entry.reason,
            "host": entry.host,
            "project": entry.project,
            "effects": entry.effects,
            "confined": entry.confined,
            "person": entry.person,
        });
        return format!("{value}\n");
    }
    let how = (entry.verdict != Action::Ask || entry.is_left_to_host()).then_some(entry.resolution.as_str());
    let by = entry.person.as_ref().map(|person| format!("by {person}"));
    let notes = [
        entry.agent.as_deref(),
        how,
        by.as_deref(),
        entry.confined.then_some("confined"),
        entry.reason.as_deref(),
    ];
    render_log_line(
        &entry.timestamp,
        entry.verdict,
        &format!("{} {}", entry.tool, entry.subject),
        &notes.into_iter().flatten().collect::<Vec<_>>(),
        output::palette(&std::io::stdout()),
    )
}

fn summaries(arguments: &Arguments, entries: &mut Entries<'_>) -> Result<()> {
    let mut sessions = Sessions::default();
    let mut has_plain_allows = false;
    entries.drain(|entry| {
        has_plain_allows |= entry.resolution == "policy_allow";
        sessions.add(entry);
        Ok(())
    })?;
    let earlier = sessions.count().saturating_sub(arguments.limit());
    #[cfg_attr(not(unix), allow(unused_mut, reason = "there are no snapshots"))]
    let mut summaries = sessions.latest(arguments.limit());
    // A log that is named may come from another machine.
    #[cfg(unix)]
    for summary in summaries.iter_mut().filter(|_| arguments.files.is_empty()) {
        if let Err(error) = recorded::add_recorded(summary, &entries.filter, &folders()?) {
            output::note(&format!("sayso: warning: {}\n", sayso_domain::printable(&error.to_string())));
        }
    }
    if arguments.json {
        let lines = summaries.iter().map(|summary| format!("{}\n", json!(summary)));
        return Ok(output::print(&lines.collect::<String>())?);
    }
    let palette = output::palette(&std::io::stdout());
    let texts: Vec<String> =
        summaries.iter().map(|it| it.render(arguments.detail.then(|| arguments.limit()), palette)).collect();
    output::print(&texts.join("\n"))?;
    if !arguments.detail && !texts.is_empty() {
        let more = if earlier > 0 {
            format!(", and `-n` shows {}", counted(earlier as u64, "earlier session"))
        } else {
            String::new()
        };
        output::note(&format!("`--detail` lists everything{more}.\n"));
    }
    if texts.is_empty() {
        output::note("No session to show.\n");
    } else if !has_plain_allows {
        output::note(&format!("{ONLY_WITH_SETTING}\n"));
    }
    Ok(())
}

fn stats(arguments: &Arguments, entries: &mut Entries<'_>) -> Result<()> {
    let loaded = arguments.context.loader()?.load(arguments.context.agent.as_deref());
    let policy = loaded.policy.with_yolo(false);
    let mut causes = PromptCauses::new(&policy);
    let mut verdicts = HashMap::new();
    entries.drain(|entry| {
        // Whether the host prompted is not known.
        if entry.is_left_to_host() {
            return Ok(());
        }
        *verdicts.entry(entry.verdict).or_insert(0_u64) += 1;
        if let (Action::Ask, Some(past)) = (entry.verdict, entry.call) {
            causes.observe(&past.call, past.root.as_deref(), &FsProbe);
        }
        Ok(())
    })?;
    let causes = causes.top(arguments.limit());
    let [allowed, asked, denied] = Action::ALL.map(|verdict| verdicts.get(&verdict).copied().unwrap_or(0));
    if arguments.json {
        let causes: Value =
            causes.iter().map(|(cause, count)| json!({ "cause": cause, "count": count })).collect();
        output::print_json(
            &json!({ "prompts": asked, "allowed": allowed, "denied": denied, "causes": causes }),
        )?;
    } else {
        let chart = render_chart(&causes, output::palette(&std::io::stdout()));
        let prompts = counted(asked, "prompt");
        output::print(&format!("{chart}{prompts}; {allowed} allowed, {denied} denied.\n"))?;
    }
    Ok(())
}
