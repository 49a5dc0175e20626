//! `approve --list`.

use std::time::SystemTime;

use anyhow::{Context as _, Result};
use sayso_adapters_fs::{Folders, KeptAsk};
use sayso_domain::printable;

use crate::cli::output;
use crate::json;
use crate::wiring::stores;

const LONGEST_LINE: usize = 200;

pub(super) fn print(folders: &Folders, session: Option<&str>, as_json: bool) -> Result<()> {
    let mut asks = stores::asks(folders).unanswered().context("the kept asks cannot be read")?;
    asks.retain(|kept| session.is_none_or(|session| kept.session == session));
    if as_json {
        return Ok(output::print_json(&asks.iter().map(json::kept_ask).collect())?);
    }
    if asks.is_empty() {
        return Ok(output::print("No ask from the last day is unanswered.\n")?);
    }
    asks.sort_by(|one, other| one.root.cmp(&other.root));
    let mut lines = Vec::new();
    for project in asks.chunk_by(|one, next| one.root == next.root) {
        lines.push(project[0].root.clone());
        lines.extend(project.iter().flat_map(entry));
        lines.push(String::new());
    }
    lines.push("`sayso approve ID` allows one retry, and with `--for project` it is remembered.".to_owned());
    Ok(output::print(&lines.iter().map(|line| format!("{}\n", printable(line))).collect::<String>())?)
}

fn entry(kept: &KeptAsk) -> Vec<String> {
    let ask = kept.shown();
    let requester = ask.requester;
    let minutes =
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(ask.created_at).as_secs() / 60;
    let facts = [
        Some(if minutes < 90 { format!("{minutes} min ago") } else { format!("{} h ago", minutes / 60) }),
        (kept.times > 1).then(|| format!("{} times", kept.times)),
        requester.host,
        requester.agent.map(|agent| format!("agent {agent}")),
        requester.branch.map(|branch| format!("branch {branch}")),
        kept.was_shown_by_host().then(|| "left to the host's own prompt".to_owned()),
    ];
    let mut lines = vec![
        format!("  {}  {} {}", kept.id, kept.tool, shortened(&kept.subject)),
        format!("    {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", ")),
    ];
    lines.extend(ask.parts.first().map(|part| format!("    {}", part.explanation)));
    lines
}

fn shortened(text: &str) -> String {
    let start = format!("{text:.LONGEST_LINE$}");
    if start.len() < text.len() { start + "…" } else { start }
}
