//! The one way from bytes to text: UTF-8, or what a byte-order mark says.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::files::read_if_present;

pub(crate) type TextReader<R> = DecodeReaderBytes<R, Vec<u8>>;

pub(crate) fn text_reader<R: Read>(reader: R) -> TextReader<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// `reader` without its byte-order mark, and as UTF-8 if that mark is UTF-16's.
pub fn open_text(reader: impl Read) -> impl Read {
    text_reader(reader)
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. On failure, the error holds what could be read.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let mut decoded = Vec::with_capacity(bytes.len());
    let finished = text_reader(bytes).read_to_end(&mut decoded);
    match (String::from_utf8(decoded), finished) {
        (Ok(text), Ok(_)) => Ok(text),
        (Ok(text), Err(_)) => Err(text),
        (Err(error), _) => Err(String::from_utf8_lossy(error.as_bytes()).into_owned()),
    }
}

/// The text of a regular file of at most `limit` bytes. Every error names the file.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let failure = |kind, why: &str| io::Error::new(kind, format!("cannot read {}: {why}", path.display()));
    let Some(bytes) = read_if_present(path, limit)? else {
        return Err(failure(ErrorKind::NotFound, "there is no such file"));
    };
    if bytes.len() > limit {
        return Err(failure(ErrorKind::InvalidData, &format!("it is over the limit of {} MiB", limit >> 20)));
    }
    match decode(&bytes) {
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(failure(ErrorKind::InvalidData, "it is neither UTF-8 nor UTF-16 with a byte-order mark")),
    }
}
