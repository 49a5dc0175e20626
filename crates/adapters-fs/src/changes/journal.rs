//! The records of a project's changes. Each is a file of JSON lines: a header, and then one line for each path.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use sayso_domain::changes::{Call, Cause, Content, Gap, PathChange, Record, State, TreePath};
use serde::{Deserialize, Serialize};

use super::error::StoreError;
use crate::files::{open_regular, temporary_beside};
use crate::folder::if_present;
use crate::system::millis;

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// Names need not be Unicode, and JSON has to be.
pub(super) fn encode(bytes: &[u8]) -> String {
    percent_encode(bytes, ESCAPED).to_string()
}

pub(super) fn decode(text: &str) -> Vec<u8> {
    percent_decode_str(text).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Call", rename_all = "camelCase")]
pub(super) struct StoredCall {
    serial: u64,
    session: String,
    tool: String,
    text: String,
    since: u64,
    writes_anywhere: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cause", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum StoredCause {
    Call(#[serde(with = "StoredCall")] Call),
    Undo { of: Vec<u64>, is_whole: bool },
    Nobody,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    at: u64,
    #[serde(with = "StoredCause")]
    cause: Cause,
    paths: usize,
    is_end: bool,
}

#[derive(Serialize, Deserialize)]
struct Line {
    path: String,
    before: StoredState,
    after: StoredState,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredState {
    Absent,
    Folder { mode: u32 },
    File { mode: u32, digest: String, size: u64, shared: bool },
    Link(String),
    Reference(String),
    Uncovered { why: String, mark: u64 },
}

impl StoredState {
    fn new(state: &State) -> Self {
        match state {
            State::Absent => Self::Absent,
            State::Folder { mode } => Self::Folder { mode: *mode },
            State::File { mode, content: Content { digest, size, is_shared } } => {
                Self::File { mode: *mode, digest: hex::encode(digest), size: *size, shared: *is_shared }
            }
            State::Link(target) => Self::Link(encode(target)),
            State::Reference(value) => Self::Reference(encode(value)),
            State::Uncovered { gap, mark } => Self::Uncovered { why: gap.as_str().to_owned(), mark: *mark },
        }
    }

    fn state(self) -> Option<State> {
        Some(match self {
            Self::Absent => State::Absent,
            Self::Folder { mode } => State::Folder { mode },
            Self::File { mode, digest, size, shared } => {
                let digest = hex::FromHex::from_hex(digest).ok()?;
                State::File { mode, content: Content { digest, size, is_shared: shared } }
            }
            Self::Link(target) => State::Link(decode(&target).into()),
            Self::Reference(value) => State::Reference(decode(&value).into()),
            Self::Uncovered { why, mark } => {
                State::Uncovered { gap: Gap::ALL.into_iter().find(|gap| gap.as_str() == why)?, mark }
            }
        })
    }
}

pub(super) struct Journal {
    folder: PathBuf,
}

impl Journal {
    pub(super) fn new(store: &Path) -> Self {
        Self { folder: store.join("journal") }
    }

    fn file(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.jsonl"))
    }

    /// The number of every record, oldest first.
    pub(super) fn numbers(&self) -> io::Result<Vec<u64>> {
        let mut numbers: Vec<u64> = Vec::new();
        for entry in if_present(fs_err::read_dir(&self.folder))?.into_iter().flatten() {
            let name = entry?.file_name();
            numbers.extend(name.to_str().and_then(|name| name.strip_suffix(".jsonl")?.parse::<u64>().ok()));
        }
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub(super) fn has(&self, number: u64) -> bool {
        self.file(number).exists()
    }

    pub(super) fn size_of(&self, number: u64) -> u64 {
        self.file(number).metadata().map_or(0, |metadata| metadata.len())
    }

    pub(super) fn remove(&self, number: u64) -> io::Result<()> {
        fs_err::remove_file(self.file(number))
    }

    /// Writes or replaces a record. One that `must_last` outlasts a power cut.
    pub(super) fn write(&self, record: &Record, changes: &[PathChange], must_last: bool) -> io::Result<()> {
        let path = self.file(record.number);
        let mut temporary = temporary_beside(&path, b"")?;
        let mut out = BufWriter::new(temporary.as_file_mut());
        let Record { at, paths, is_end, .. } = *record;
        serde_json::to_writer(
            &mut out,
            &Header { at: millis(at), cause: record.cause.clone(), paths, is_end },
        )?;
        for PathChange { path, before, after } in changes {
            out.write_all(b"\n")?;
            let (before, after) = (StoredState::new(before), StoredState::new(after));
            serde_json::to_writer(&mut out, &Line { path: encode(path.as_bytes()), before, after })?;
        }
        out.write_all(b"\n")?;
        let file = out.into_inner()?;
        if must_last {
            file.sync_data()?;
        }
        temporary.persist(path)?;
        Ok(())
    }

    fn open(&self, number: u64) -> Option<(Record, io::Lines<impl BufRead + use<>>)> {
        let mut lines = BufReader::new(open_regular(&self.file(number)).ok()?).lines();
        let Header { at, cause, paths, is_end } = serde_json::from_str(&lines.next()?.ok()?).ok()?;
        Some((Record { number, at: Duration::from_millis(at), cause, paths, is_end }, lines))
    }

    /// The records that can be read, oldest first, and the numbers of the others.
    pub(super) fn records(&self) -> io::Result<(Vec<Record>, Vec<u64>)> {
        let (mut records, mut damaged) = (Vec::new(), Vec::new());
        for number in self.numbers()? {
            match self.record(number) {
                Some(record) => records.push(record),
                None => damaged.extend(self.has(number).then_some(number)),
            }
        }
        Ok((records, damaged))
    }

    pub(super) fn record(&self, number: u64) -> Option<Record> {
        self.open(number).map(|(record, _)| record)
    }

    pub(super) fn changes(&self, number: u64) -> Result<Vec<PathChange>, StoreError> {
        let parse = |line: io::Result<String>| {
            let Line { path, before, after } = serde_json::from_str(&line.ok()?).ok()?;
            let path = TreePath::new(decode(&path)).filter(|path| !path.is_top())?;
            Some(PathChange { path, before: before.state()?, after: after.state()? })
        };
        let read = || {
            let (record, lines) = self.open(number)?;
            lines.map(parse).collect::<Option<Vec<_>>>().filter(|changes| changes.len() == record.paths)
        };
        read().ok_or_else(|| StoreError::Damaged(self.file(number)))
    }

    pub(super) fn damage(&self, number: u64) -> StoreError {
        StoreError::Damaged(self.file(number))
    }
}
