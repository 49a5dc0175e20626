//! Past calls, from review logs, batch lines and the transcripts of Claude Code and Pi.

mod follow;
mod review;
mod transcript;

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sayso_domain::ToolCall;
use serde_json::Value;

pub use self::follow::LogReader;
pub use self::review::{LogEntry, Mishap, format_time, parse_time};
use self::transcript::Transcript;
use crate::environment::Folders;
use crate::lines::Lines;
use crate::log::{is_rotated_part, rotated_parts};

/// A longer line is skipped, since parsing it would take several times its size.
const LONGEST_LINE: usize = 16 << 20;

/// Whose tool names and arguments a call uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vocabulary {
    /// Pi's, which are the engine's.
    Native,
    /// Claude Code's.
    Claude,
}

/// A call in a history.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastCall {
    /// The call as it was recorded.
    pub call: ToolCall,
    /// How to read it.
    pub vocabulary: Vocabulary,
    /// The project that it was made in, if that was recorded.
    pub root: Option<String>,
    /// The session that a review log names for it.
    pub session: Option<String>,
    /// Whether it comes from a review log, which says if it was confined.
    pub is_logged: bool,
    /// Whether it is counted. A refusal that follows its call is the same call again, and is not.
    pub is_new: bool,
    /// Whether the user refused it.
    pub refused: bool,
}

impl PastCall {
    fn new(call: ToolCall, vocabulary: Vocabulary, root: Option<String>) -> Self {
        Self { call, vocabulary, root, session: None, is_logged: false, is_new: true, refused: false }
    }
}

/// Streams one history. Each line is recognised by its shape, so the kinds may be mixed.
///
/// ```
/// use sayso_adapters_fs::history::HistoryReader;
///
/// let lines = "{\"tool\": \"bash\", \"input\": {\"command\": \"ls\"}}\n{\"tool\": \"ba";
/// let mut reader = HistoryReader::new(lines.as_bytes());
/// assert_eq!(reader.next_calls()?.unwrap()[0].call.text("command"), Some("ls"));
/// while reader.next_calls()?.is_some() {}
/// assert_eq!(reader.skipped(), 1);
/// # std::io::Result::Ok(())
/// ```
pub struct HistoryReader<R> {
    lines: Lines<R>,
    transcript: Transcript,
    requests: Recent,
    bytes: u64,
    skipped: u64,
}

impl<R: Read> HistoryReader<R> {
    /// Reads from `reader`.
    pub fn new(reader: R) -> Self {
        Self {
            lines: Lines::new(reader),
            transcript: Transcript::default(),
            requests: Recent::default(),
            bytes: 0,
            skipped: 0,
        }
    }

    /// The calls on the next line, which may be none. `None` at the end.
    pub fn next_calls(&mut self) -> io::Result<Option<Vec<PastCall>>> {
        let Some(line) = self.lines.next_line()? else { return Ok(None) };
        self.bytes += line.as_ref().map_or(0, |line| line.len() as u64);
        if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
            return Ok(Some(Vec::new()));
        }
        let value = line
            .ok()
            .filter(|line| line.len() <= LONGEST_LINE)
            .and_then(|line| serde_json::from_str(&line).ok());
        let calls = value.and_then(|value| self.calls(value));
        self.skipped += u64::from(calls.is_none());
        Ok(Some(calls.unwrap_or_default()))
    }

    fn calls(&mut self, mut line: Value) -> Option<Vec<PastCall>> {
        if text(&line, "event").is_some() {
            return Some(review::past_call(&line, &mut self.requests).into_iter().collect());
        }
        if let Some(tool) = text(&line, "tool") {
            let mut call = ToolCall::new(tool, line.get_mut("input").map(Value::take).unwrap_or_default());
            call.cwd = text(&line, "cwd");
            return Some(vec![PastCall::new(call, Vocabulary::Native, None)]);
        }
        text(&line, "type").map(|_| self.transcript.calls(line))
    }

    /// About how many bytes have been read.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// How many lines were torn, too long, or of no known shape.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }
}

fn text(object: &Value, field: &str) -> Option<String> {
    object.get(field)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The last few thousand things seen, by their hashes.
#[derive(Default)]
struct Recent {
    hasher: RandomState,
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl Recent {
    /// Whether `item` is new.
    fn insert(&mut self, item: impl Hash) -> bool {
        if self.newer.len() >= 1 << 14 {
            self.older = std::mem::take(&mut self.newer);
        }
        let hash = self.hasher.hash_one(item);
        !self.older.contains(&hash) && self.newer.insert(hash)
    }
}

/// The review logs, each after its rotated parts. A log and its newest part are listed even if they are missing.
pub fn review_logs(folders: &Folders) -> Vec<PathBuf> {
    let with_rotated = |log: PathBuf| {
        let mut files = rotated_parts(&log);
        let older = files.split_off(1);
        files.extend(older.into_iter().filter(|part| !matches!(part.try_exists(), Ok(false))));
        files.reverse();
        files.push(log);
        files
    };
    [folders.review_log(), folders.pi_review_log()].into_iter().flat_map(with_rotated).collect()
}

/// The folders in which Claude Code and Pi keep their transcripts, whether or not they exist.
pub fn transcript_folders(folders: &Folders) -> Vec<PathBuf> {
    let pi_sessions = folders.pi_mailbox.parent().map(Path::to_owned);
    [folders.claude.join("projects")].into_iter().chain(pi_sessions).collect()
}

/// The `.jsonl` files below `folder`, in order. Links to folders are not followed.
pub fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut open = vec![folder.to_owned()];
    while let Some(folder) = open.pop() {
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            let is_history = path.extension().is_some_and(|it| it == "jsonl") || is_rotated_part(&path);
            if entry.file_type()?.is_dir() {
                open.push(path);
            } else if is_history && path.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}
