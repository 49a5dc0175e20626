//! The review log: one JSON line for each event, under the names that pi-permission-system uses.

mod entry;

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use sayso_authority::Event;
use sayso_authority::ports::{PortError, ReviewLog};
use serde_json::{Value, json};

use crate::files::{open_private_for_append, open_regular};

/// Past this size the log moves to the same name with `.1`, replacing what was there.
const ROTATE_AT: u64 = 16 << 20;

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

    fn append(&self, line: &str) -> io::Result<()> {
        let mut file = open_private_for_append(&self.path)?;
        let start = if self.ends_in_torn_line() { "\n" } else { "" };
        // One write, so that the lines of different processes do not mix.
        file.write_all(format!("{start}{line}\n").as_bytes())?;
        // Whoever holds the lock is rotating it.
        if file.metadata()?.len() >= ROTATE_AT && file.file().try_lock().is_ok() {
            // Another process may have rotated it since it was opened.
            if std::fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() >= ROTATE_AT) {
                fs_err::rename(&self.path, self.path.with_added_extension("1"))?;
            }
        }
        Ok(())
    }

    /// A full disk leaves such a line, and the next would be lost with it.
    fn ends_in_torn_line(&self) -> bool {
        let last_byte = |mut file: fs_err::File| {
            let mut last = [0];
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last).map(|()| last)
        };
        open_regular(&self.path).and_then(last_byte).is_ok_and(|last| last != *b"\n")
    }
}

impl ReviewLog for FileLog {
    fn record(&self, session: &str, event: &Event<'_>, field_width: usize) -> Result<(), PortError> {
        let Some((name, Value::Object(mut fields))) = entry::describe(event, field_width) else {
            return Ok(());
        };
        let timestamp = format!("{:.3}", jiff::Timestamp::now());
        let mut line = json!({ "timestamp": timestamp, "extension": "pi-permission-system", "stream": "review", "version": 1, "event": name, "sessionId": session });
        fields.retain(|_, field| !field.is_null());
        for (key, mut field) in fields {
            // A call is kept only if it can be replayed as it was made.
            if !(entry::mask_and_cap(&mut field, field_width) && key == "call") {
                line[key] = field;
            }
        }
        self.append(&escape_deceptive(line.to_string())).map_err(PortError::new)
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
