//! `log`.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::history::{LogEntry, LogReader, parse_time, review_logs};
use sayso_adapters_ui::reports::{counted, render_chart, render_log_line};
use sayso_domain::Action;
use sayso_domain::analysis::PromptCauses;
use serde_json::{Value, json};

use super::history::note_skipped;
use crate::cli::context::{Context, folders};
use crate::cli::output;

const POLL_EVERY: Duration = Duration::from_millis(200);

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// Review logs [default: ours and Pi's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only this verdict: allow, ask or deny
    #[arg(long, value_parser = |word: &str| Action::from_word(word).ok_or("write allow, ask or deny"))]
    verdict: Option<Action>,
    /// Only from this time on: 90m, 7d, or a date or time in UTC
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text, SystemTime::now()))]
    since: Option<SystemTime>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text, SystemTime::now()))]
    until: Option<SystemTime>,
    /// How many decisions, or causes, to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Keep printing decisions as they are made
    #[arg(long, short)]
    follow: bool,
    /// Chart the top causes of prompts
    #[arg(long, conflicts_with = "follow")]
    stats: bool,
    /// Print a JSON line for each decision, or the statistics as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: Context,
}

impl Arguments {
    fn wants(&self, entry: &LogEntry) -> bool {
        let Context { agent, session, .. } = &self.context;
        self.verdict.is_none_or(|verdict| verdict == entry.verdict)
            && self.since.is_none_or(|since| entry.time >= since)
            && self.until.is_none_or(|until| entry.time < until)
            && (agent.is_none() || *agent == entry.agent)
            && (session.is_none() || *session == entry.session)
    }

    fn drain(&self, logs: &mut [LogReader], mut visit: impl FnMut(LogEntry) -> Result<()>) -> Result<()> {
        for log in logs {
            while let Some(entry) = log.next_entry().context("cannot read the log")? {
                if self.wants(&entry) {
                    visit(entry)?;
                }
            }
        }
        Ok(())
    }
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    for file in arguments.files.iter().filter(|_| !arguments.follow) {
        fs_err::metadata(file).context("cannot read the log")?;
    }
    let files = if arguments.files.is_empty() { review_logs(&folders()?) } else { arguments.files.clone() };
    let mut logs: Vec<LogReader> = files.iter().cloned().map(LogReader::new).collect();
    if arguments.stats {
        stats(arguments, &mut logs)?
    } else {
        recent(arguments, &mut logs)?
    }
    note_skipped(logs.iter().map(LogReader::skipped).sum());
    if arguments.follow {
        // What is rotated has been read under its first name.
        let is_live =
            |file: &PathBuf| !arguments.files.is_empty() || file.extension().is_none_or(|it| it != "1");
        let mut live: Vec<LogReader> =
            files.iter().zip(logs).filter(|(file, _)| is_live(file)).map(|it| it.1).collect();
        loop {
            std::thread::sleep(POLL_EVERY);
            arguments.drain(&mut live, |entry| {
                Ok(std::io::stdout().write_all(line(&entry, arguments.json).as_bytes())?)
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn recent(arguments: &Arguments, logs: &mut [LogReader]) -> Result<()> {
    let (mut latest, mut seen) = (BTreeMap::new(), 0_u64);
    arguments.drain(logs, |entry| {
        seen += 1;
        latest.insert((entry.time, seen), entry);
        if latest.len() > arguments.limit {
            latest.pop_first();
        }
        Ok(())
    })?;
    if seen == 0 && !arguments.follow && !arguments.json {
        output::note("No decisions to show. What a rule simply allows is not logged.\n");
    }
    Ok(output::print(&latest.values().map(|entry| line(entry, arguments.json)).collect::<String>())?)
}

fn line(entry: &LogEntry, as_json: bool) -> String {
    let LogEntry {
        timestamp,
        verdict,
        resolution,
        agent,
        session,
        tool,
        subject,
        surface,
        pattern,
        reason,
        ..
    } = entry;
    if as_json {
        let value = json!({
            "timestamp": timestamp, "verdict": verdict.as_str(), "resolution": resolution, "agent": agent,
            "session": session, "tool": tool, "subject": subject, "surface": surface, "pattern": pattern, "reason": reason,
        });
        return format!("{value}\n");
    }
    let how = Some(resolution).filter(|_| *verdict != Action::Ask);
    let notes: Vec<&str> =
        [agent.as_ref(), how, reason.as_ref()].into_iter().flatten().map(String::as_str).collect();
    render_log_line(
        timestamp,
        *verdict,
        &format!("{tool} {subject}"),
        &notes,
        output::palette(&std::io::stdout()),
    )
}

fn stats(arguments: &Arguments, logs: &mut [LogReader]) -> Result<()> {
    let loaded = arguments.context.loader()?.load(arguments.context.agent.as_deref());
    let policy = loaded.policy.with_yolo(false);
    let (mut causes, mut verdicts) = (PromptCauses::new(&policy), HashMap::new());
    arguments.drain(logs, |entry| {
        *verdicts.entry(entry.verdict).or_insert(0_u64) += 1;
        if let Some(past) = entry.call.filter(|_| entry.verdict == Action::Ask) {
            causes.observe(&past.call, past.root.as_deref(), &FsProbe);
        }
        Ok(())
    })?;
    let causes = causes.top(arguments.limit);
    let [allowed, asked, denied] = Action::ALL.map(|verdict| verdicts.get(&verdict).copied().unwrap_or(0));
    if arguments.json {
        let causes: Value =
            causes.iter().map(|(cause, count)| json!({ "cause": cause, "count": count })).collect();
        output::print_json(
            &json!({ "prompts": asked, "allowed": allowed, "denied": denied, "causes": causes }),
        )?;
    } else {
        let chart = render_chart(&causes, output::palette(&std::io::stdout()));
        output::print(&format!(
            "{chart}{}; {allowed} allowed, {denied} denied.\n",
            counted(asked, "prompt")
        ))?;
    }
    Ok(())
}
