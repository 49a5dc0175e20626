//! Notes on the calls that were left to a host, by which its later word on one is tied to the line about it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_domain::ToolCall;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::entry::subject_fields;
use crate::files::digest;
use crate::files::{read_if_present, sweep, write_private};

const VERSION: u32 = 1;
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
const LARGEST_NOTE: usize = 16 << 20;

/// All that the second line needs, so that writing it loads no policy.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Note {
    version: u32,
    pub field_width: usize,
    pub max_bytes: u64,
    pub fields: Map<String, Value>,
}

impl Note {
    pub(super) fn new(fields: Map<String, Value>, field_width: usize, max_bytes: u64) -> Self {
        Self { version: VERSION, field_width, max_bytes, fields }
    }
}

/// Where the note on one call of one session is.
pub(super) struct NoteFile {
    folder: PathBuf,
    name: String,
}

impl NoteFile {
    pub(super) fn new(log: &Path, session: &str, call: &ToolCall) -> Self {
        let name = digest(json!([session, subject_fields(call)]).to_string().as_bytes());
        Self { folder: log.with_file_name("left-to-host"), name }
    }

    pub(super) fn write(&self, note: &Note) -> io::Result<()> {
        // Hosts say nothing of most refusals, so notes are left over. One write in sixteen clears them.
        if self.name.starts_with('0') {
            sweep(&self.folder, KEPT_FOR);
        }
        write_private(&self.folder.join(&self.name), &serde_json::to_vec(note)?)
    }

    /// Of several processes that take a note, one gets it.
    pub(super) fn take(&self) -> io::Result<Option<Note>> {
        let path = self.folder.join(&self.name);
        let Some(content) = read_if_present(&path, LARGEST_NOTE)? else { return Ok(None) };
        match fs_err::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
            Ok(()) => Ok(serde_json::from_slice::<Note>(&content).ok().filter(|it| it.version == VERSION)),
        }
    }
}
