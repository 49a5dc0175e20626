//! Reads a review log that may still be growing.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};
use std::path::PathBuf;

use super::review::BadLine;
use super::{LONGEST_LINE, LogEntry};
use crate::files::{decode, open_regular};

/// Reads a log's entries, and later those that have been added. It follows the log through a rotation.
#[derive(Debug)]
pub struct LogReader {
    path: PathBuf,
    file: Option<BufReader<fs_err::File>>,
    /// A line whose end has not been written yet.
    partial: Vec<u8>,
    skipped: u64,
}

impl LogReader {
    /// A reader of `path`, which need not exist yet.
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, partial: Vec::new(), skipped: 0 }
    }

    /// The next decision, or `None` if there is none for now.
    pub fn next_entry(&mut self) -> io::Result<Option<LogEntry>> {
        loop {
            match self.next_entry_or_mishap()? {
                Some(entry) if entry.mishap.is_some() => {}
                next => return Ok(next),
            }
        }
    }

    /// As [`next_entry`](Self::next_entry), with the lines about what went wrong once a call ran.
    pub fn next_entry_or_mishap(&mut self) -> io::Result<Option<LogEntry>> {
        loop {
            // Asked first, so that a line written just before a rotation is still read.
            let at_end = self.file.as_ref().is_none_or(|file| file.buffer().is_empty());
            let replaced = at_end && self.is_replaced()?;
            let room = (LONGEST_LINE + 1 - self.partial.len()) as u64;
            let count = match &mut self.file {
                Some(file) => file.take(room).read_until(b'\n', &mut self.partial)?,
                None => 0,
            };
            if self.partial.len() > LONGEST_LINE && !self.partial.ends_with(b"\n") {
                self.file.as_mut().map(|file| file.skip_until(b'\n')).transpose()?;
                self.partial.clear();
                self.skipped += 1;
            } else if self.partial.ends_with(b"\n") || (count == 0 && self.is_whole_line()) {
                let line = decode(&std::mem::take(&mut self.partial)).unwrap_or_else(|readable| readable);
                match LogEntry::parse(&line) {
                    Ok(Some(entry)) => return Ok(Some(entry)),
                    Err(BadLine) if !line.trim().is_empty() => self.skipped += 1,
                    _ => {}
                }
            } else if count == 0 && replaced {
                self.skipped = self.skipped();
                self.partial.clear();
                self.file = match open_regular(&self.path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                    opened => Some(BufReader::with_capacity(64 << 10, opened?)),
                };
            } else if count == 0 {
                return Ok(None);
            }
        }
    }

    /// How many lines could not be read, counting one that is still unfinished.
    pub fn skipped(&self) -> u64 {
        self.skipped + u64::from(!self.partial.is_empty())
    }

    /// Whether it reads a rotated part, to which nothing is added.
    pub fn is_rotated_part(&self) -> bool {
        crate::log::is_rotated_part(&self.path)
    }

    fn is_whole_line(&self) -> bool {
        self.partial.ends_with(b"}") && serde_json::from_slice::<serde::de::IgnoredAny>(&self.partial).is_ok()
    }

    /// Whether the path now names a file other than the open one, or a shorter one.
    fn is_replaced(&mut self) -> io::Result<bool> {
        let current = match fs_err::metadata(&self.path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(false);
            }
            current => current?,
        };
        let Some(file) = &mut self.file else { return Ok(true) };
        let open = file.get_ref().metadata()?;
        #[cfg(unix)]
        let same =
            std::os::unix::fs::MetadataExt::ino(&open) == std::os::unix::fs::MetadataExt::ino(&current);
        #[cfg(not(unix))]
        let same = open.created().ok() == current.created().ok();
        Ok(current.is_file() && (!same || open.len() < file.stream_position()?))
    }
}
