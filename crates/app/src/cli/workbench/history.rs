//! The histories that `suggest` and `diff` read.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use sayso_adapters_fs::Folders;
use sayso_adapters_fs::history::{
    HistoryReader, PastCall, Vocabulary, files_below, review_logs, transcript_folders,
};
use sayso_adapters_ui::reports::counted;
use sayso_domain::ToolCall;
use serde_json::{Value, json};

use crate::cli::output;
use crate::hosts::ClaudeHook;
use crate::hosts::hook::Protocol;

pub(super) struct History {
    files: Vec<PathBuf>,
    /// Review logs beside transcripts. For a session that has both, only the log's refusals are used.
    logs: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Totals {
    pub files: u64,
    pub calls: u64,
    pub skipped: u64,
    bytes: u64,
}

impl History {
    /// The files and folders named, or else the usual ones.
    pub(super) fn find(named: &[PathBuf], folders: Option<&Folders>) -> Result<Self> {
        let expand = |paths: &[PathBuf]| -> Result<Vec<PathBuf>> {
            let each = paths
                .iter()
                .map(|path| if path.is_dir() { files_below(path) } else { Ok(vec![path.clone()]) });
            Ok(each.collect::<Result<Vec<_>, _>>().context("cannot read the history")?.concat())
        };
        let Some(folders) = folders.filter(|_| named.is_empty()) else {
            return Ok(Self { files: expand(named)?, logs: Vec::new() });
        };
        // What cannot be looked at stays, so that reading it says why.
        let present = |mut paths: Vec<PathBuf>| {
            paths.retain(|path| !matches!(path.try_exists(), Ok(false)));
            paths
        };
        Ok(Self {
            files: expand(&present(transcript_folders(folders)))?,
            logs: present(review_logs(folders)),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.logs.is_empty()
    }

    pub(super) fn read(&self, mut visit: impl FnMut(&PastCall)) -> Result<Totals> {
        let all = || self.files.iter().chain(&self.logs);
        let mut progress =
            Progress::new(all().filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum());
        let mut totals = Totals::default();
        // A transcript's file name holds its session's id.
        let sessions: Vec<String> =
            self.files.iter().filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())).collect();
        let sessions: std::collections::HashSet<&str> =
            sessions.iter().flat_map(|name| name.rsplit('_').next()).collect();
        for (at, file) in all().enumerate() {
            let mut reader = HistoryReader::new(open(file)?);
            while let Some(calls) =
                reader.next_calls().with_context(|| format!("cannot read {}", file.display()))?
            {
                for mut past in calls {
                    let is_transcribed =
                        past.session.as_deref().is_none_or(|session| sessions.contains(session));
                    past.is_new &= at < self.files.len() || sessions.is_empty() || !is_transcribed;
                    if past.vocabulary == Vocabulary::Claude {
                        let Some(call) = from_claude(&past.call) else { continue };
                        past.call = call;
                    }
                    // Only the log says whether a call was confined. Any other is taken to run where it can be.
                    if !past.is_logged && cfg!(target_os = "linux") {
                        past.call.confining = sayso_domain::Confining::Offered;
                    }
                    totals.calls += u64::from(past.is_new);
                    visit(&past);
                }
                progress.show(totals.bytes + reader.bytes());
            }
            totals.files += 1;
            totals.bytes += reader.bytes();
            totals.skipped += reader.skipped();
        }
        drop(progress);
        note_skipped(totals.skipped);
        Ok(totals)
    }
}

impl Totals {
    pub(super) fn json(&self) -> Value {
        json!({ "files": self.files, "calls": self.calls, "skippedLines": self.skipped })
    }
}

pub(super) fn note_skipped(lines: u64) {
    if lines > 0 {
        output::note(&format!("Skipped {} that could not be read.\n", counted(lines, "line")));
    }
}

fn open(file: &Path) -> Result<Box<dyn Read>> {
    if file == Path::new("-") {
        return Ok(Box::new(std::io::stdin().lock()));
    }
    Ok(Box::new(fs_err::File::open(file).context("cannot read the history")?))
}

/// Says on standard error how far a long history has been read.
struct Progress {
    total: u64,
    shown: u64,
    in_place: bool,
}

impl Progress {
    fn new(total: u64) -> Self {
        Self { total, shown: 0, in_place: std::io::stderr().is_terminal() }
    }

    fn show(&mut self, bytes: u64) {
        let step = if self.in_place { 2 << 20 } else { (self.total / 10).max(16 << 20) };
        if bytes >= self.shown + step {
            self.shown = bytes;
            let total = if self.total >= bytes { format!(" of {}", self.total >> 20) } else { String::new() };
            output::note(&format!(
                "Read {}{total} MiB{}",
                bytes >> 20,
                if self.in_place { '\r' } else { '\n' }
            ));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.in_place && self.shown > 0 {
            output::note(&format!("{:32}\r", ""));
        }
    }
}

/// A call of Claude Code's as its hook reads it, or `None` for one that would never prompt.
fn from_claude(raw: &ToolCall) -> Option<ToolCall> {
    let host = ClaudeHook;
    if host.bookkeeping().contains(&raw.tool.as_str()) {
        return None;
    }
    let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": raw.tool, "tool_input": raw.input });
    let cwd = Path::new(raw.cwd.as_deref().unwrap_or_default());
    // Of a search's calls, the last is the one that says where it leads.
    let mut call = host.calls(&serde_json::from_value(payload).ok()?, cwd).ok()?.pop()?;
    call.cwd.clone_from(&raw.cwd);
    Some(call)
}
