//! Streams of JSON lines, read in bounded memory.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use sayso_domain::ToolCall;
use sayso_domain::limits::MAX_PAYLOAD_BYTES;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::bulk::condense;
use crate::text::{TextReader, text_reader};

/// Reads lines of UTF-8 or UTF-16, and survives any line that is too long or not text.
pub struct Lines<R> {
    reader: BufReader<TextReader<R>>,
}

impl<R: Read> Lines<R> {
    /// Reads from `reader`.
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, text_reader(reader)) }
    }

    /// Whether the next line can be had without waiting for the stream.
    pub fn has_line_ready(&self) -> bool {
        self.reader.buffer().contains(&b'\n')
    }

    /// The next line, [condensed](condense) so that it is safe to parse, or why it cannot be read. `None` at the end.
    pub fn next_line(&mut self) -> io::Result<Option<Result<String, String>>> {
        let condensed = |line: String| match condense(&line).map_err(|error| error.to_string())? {
            Cow::Owned(shorter) => Ok(shorter),
            Cow::Borrowed(_) => Ok(line),
        };
        Ok(self.next_text()?.map(|line| line.and_then(condensed)))
    }

    /// As [`next_line`](Self::next_line), for a caller that condenses the line itself.
    pub fn next_text(&mut self) -> io::Result<Option<Result<String, String>>> {
        let mut bytes = Vec::new();
        if self.reader.by_ref().take(MAX_PAYLOAD_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        if bytes.len() > MAX_PAYLOAD_BYTES && !bytes.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            return Ok(Some(Err(format!("the line is over the limit of {} MiB", MAX_PAYLOAD_BYTES >> 20))));
        }
        Ok(Some(String::from_utf8(bytes).map_err(|_| "the line is neither UTF-8 nor UTF-16".to_owned())))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    tool: Value,
    input: Value,
    cwd: Value,
}

/// Reads a batch line: `{"tool": NAME, "input": {...}}`, with an optional `cwd`.
pub fn parse_call(line: &str) -> Result<ToolCall, String> {
    let invalid = |error: serde_json::Error| format!("the line is not valid JSON: {error}");
    // Serde would also take the fields from a list.
    let Line { tool, input, cwd } = match line.trim_start().starts_with('{') {
        true => serde_json::from_str(line).map_err(invalid)?,
        false => serde_json::from_str(line).map(|IgnoredAny| Line::default()).map_err(invalid)?,
    };
    let Value::String(tool) = tool else {
        return Err("the line needs a \"tool\" that is a string".to_owned());
    };
    let mut call = ToolCall::new(tool, input);
    call.cwd = cwd.as_str().map(str::to_owned);
    Ok(call)
}
