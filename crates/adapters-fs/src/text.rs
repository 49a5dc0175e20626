//! The one way from bytes to text: UTF-8, or what a byte-order mark says.

use std::io::Read;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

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
