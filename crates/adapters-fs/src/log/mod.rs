//! The review log: one JSON line for each event, under the names that pi-permission-system uses.

mod entry;
mod footprint;
mod heredocs;
mod left_to_host;
mod rotation;

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use sayso_authority::ports::{IdSource, PortError, ReviewLog};
use sayso_authority::{CallEnd, Event, Preferences, Resolution};
use sayso_domain::ToolCall;
use serde_json::{Map, Value, json};

use self::left_to_host::{Note, NoteFile};
pub(crate) use self::rotation::{is_rotated_part, rotated_parts};
use crate::files::{open_private_for_append, open_regular};
use crate::system::RandomIds;

/// Appends to a file that several processes share.
#[derive(Debug, Clone)]
pub struct FileLog {
    path: PathBuf,
}

impl FileLog {
    /// The log at `path`. Nothing is opened until there is something to write.
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// Records how `call` ended, if the log says that `session` left it to its host.
    fn write_end(&self, session: &str, call: &ToolCall, end: &CallEnd) -> io::Result<()> {
        let Some(mut note) = NoteFile::new(&self.path, session, call).take()? else { return Ok(()) };
        let (name, ending) = match end {
            CallEnd::Refused(reason) => {
                (entry::DENIED, json!({ "resolution": "host_denied", "denialReason": reason }))
            }
            _ => (entry::APPROVED, json!({ "resolution": "host_allowed" })),
        };
        note.fields.extend(entry::fit_to_keep(ending, note.field_width));
        self.append(name, session, note.fields, note.max_bytes)
    }

    fn write(&self, session: &str, event: &Event<'_>, preferences: &Preferences) -> io::Result<()> {
        if let Event::Ended { call, end, .. } = event {
            self.write_end(session, call, end)?;
            if !preferences.log_allowed {
                return Ok(());
            }
        }
        if !self.wants(event, preferences) {
            return Ok(());
        }
        let width = preferences.log_field_width;
        let max_bytes = preferences.log_max_bytes;
        let Some((name, fields)) = entry::describe(event, width) else { return Ok(()) };
        let mut fields =
            entry::fit_to_keep(entry::merged(fields, footprint::effects_and_hosts(event)), width);
        let note_file = |call| NoteFile::new(&self.path, session, call);
        match *event {
            // Its ask has a line already, and the host's answer will end it.
            Event::Decided { call, outcome, .. } if outcome.resolution() == Resolution::ShownByHost => {
                fields.remove("settlement");
                note_file(call).write(&Note::new(fields, width, max_bytes))
            }
            Event::Decided { call, requester, .. } if requester.host.is_some() => {
                self.append(name, session, fields, max_bytes)?;
                // The host's next word on such a call is about this one, not about an earlier ask.
                note_file(call).take().map(drop)
            }
            Event::LeftToHost { call, .. } => {
                fields.insert("requestId".to_owned(), RandomIds.next_id().into());
                self.append(name, session, fields.clone(), max_bytes)?;
                note_file(call).write(&Note::new(fields, width, max_bytes))
            }
            _ => self.append(name, session, fields, max_bytes),
        }
    }

    fn append(
        &self,
        name: &str,
        session: &str,
        fields: Map<String, Value>,
        max_bytes: u64,
    ) -> io::Result<()> {
        let header = json!({
            "timestamp": format!("{:.3}", jiff::Timestamp::now()),
            "extension": "pi-permission-system",
            "stream": "review",
            "version": 1,
            "event": name,
            "sessionId": session,
        });
        let line = escape_deceptive(entry::merged(header, fields.into()).to_string()) + "\n";
        let mut file = open_private_for_append(&self.path)?;
        // One write, so that the lines of different processes do not mix.
        file.write_all(line.as_bytes())?;
        // A pipe has no position, no earlier line and no size.
        let Ok(end) = file.stream_position() else { return Ok(()) };
        if self.is_torn_at(end.saturating_sub(line.len() as u64)) {
            file.write_all(line.as_bytes())?;
        }
        let full_size = rotation::part_size(max_bytes);
        // Whoever holds the lock is rotating it.
        if end >= full_size && file.file().try_lock().is_ok() {
            // Another process may have rotated it since it was opened.
            if std::fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() >= full_size) {
                rotation::rotate(&self.path, max_bytes)?;
            }
        }
        Ok(())
    }

    /// Whether a line that starts at `offset` continues a torn one, as a full disk leaves, and is lost with it.
    ///
    /// It cannot be told before writing, when the end of the file may be another process's write in progress.
    fn is_torn_at(&self, offset: u64) -> bool {
        let Some(before) = offset.checked_sub(1) else { return false };
        let byte_before = |mut file: fs_err::File| {
            let mut byte = [0];
            file.seek(SeekFrom::Start(before))?;
            file.read_exact(&mut byte).map(|()| byte)
        };
        open_regular(&self.path).and_then(byte_before).is_ok_and(|byte| byte != *b"\n")
    }
}

impl ReviewLog for FileLog {
    fn record(&self, session: &str, event: &Event<'_>, preferences: &Preferences) -> Result<(), PortError> {
        self.write(session, event, preferences).map_err(PortError::new)
    }

    fn wants(&self, event: &Event<'_>, preferences: &Preferences) -> bool {
        let is_routine = match event {
            Event::Decided { outcome, .. } => {
                outcome.resolution() == Resolution::PolicyAllowed && outcome.ask().is_none()
            }
            Event::LeftToHost { .. } => true,
            _ => false,
        };
        preferences.log_allowed || !is_routine
    }
}

/// JSON escapes only the ASCII controls. This also escapes what else would act on a terminal that shows the file.
fn escape_deceptive(json: String) -> String {
    if sayso_domain::printable(&json) == json {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for char in json.chars() {
        let mut buffer = [0; 4];
        let text = &*char.encode_utf8(&mut buffer);
        if sayso_domain::printable(text) == text {
            escaped.push(char);
        } else {
            escaped.extend(char.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}
