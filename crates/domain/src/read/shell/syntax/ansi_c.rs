//! The escapes of `$'...'`.

use std::iter::Peekable;
use std::str::Bytes;

use crate::model::access::UNKNOWN;

/// Bytes that are not UTF-8 become unknown text, since no pattern can name them.
pub(super) fn decode(text: &str) -> String {
    let mut input = text.bytes().peekable();
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(byte) = input.next() {
        if byte == b'\\' {
            escape(&mut input, &mut bytes);
        } else {
            bytes.push(byte);
        }
    }
    // Bash ends the string at an escaped NUL. A raw one already stands for unknown text.
    if !text.contains(UNKNOWN) {
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    }
    let mut decoded = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        decoded.push_str(chunk.valid());
        if !chunk.invalid().is_empty() {
            decoded.push(UNKNOWN);
        }
    }
    decoded
}

/// Whether `text` has an escape that zsh decodes in another way, or a NUL that zsh reads past.
pub(super) fn differs_in_zsh(text: &str) -> bool {
    let mut input = text.bytes().peekable();
    let mut bytes = Vec::new();
    while let Some(byte) = input.next() {
        if bytes.last() == Some(&0) {
            return true;
        }
        if byte != b'\\' {
            continue;
        }
        let mut ahead = input.clone();
        let is_shared = match ahead.next() {
            Some(b'x' | b'u' | b'U') => ahead.next().is_some_and(|digit| digit.is_ascii_hexdigit()),
            Some(letter) => b"abeEfnrtv\\'\"?01234567".contains(&letter),
            None => true,
        };
        if !is_shared {
            return true;
        }
        escape(&mut input, &mut bytes);
    }
    false
}

fn escape(input: &mut Peekable<Bytes<'_>>, bytes: &mut Vec<u8>) {
    if let Some(code) = number(input, 8, 3) {
        return bytes.push(code.to_le_bytes()[0]);
    }
    let Some(letter) = input.next() else { return bytes.push(b'\\') };
    let byte = match letter {
        b'a' => Some(7),
        b'b' => Some(8),
        b'e' | b'E' => Some(27),
        b'f' => Some(12),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(11),
        b'\\' | b'\'' | b'"' | b'?' => Some(letter),
        b'c' => input.next().map(|control| control & 0x1f),
        b'x' if input.next_if_eq(&b'{').is_some() => {
            let code = number(input, 16, usize::MAX).unwrap_or(0);
            input.next_if_eq(&b'}');
            Some(code.to_le_bytes()[0])
        }
        b'x' => number(input, 16, 2).map(|code| code.to_le_bytes()[0]),
        b'u' | b'U' => match number(input, 16, if letter == b'u' { 4 } else { 8 }).map(char::from_u32) {
            Some(Some(decoded)) => return bytes.extend(decoded.encode_utf8(&mut [0; 4]).bytes()),
            Some(None) => Some(0xff),
            None => None,
        },
        _ => None,
    };
    match byte {
        Some(byte) => bytes.push(byte),
        None => bytes.extend([b'\\', letter]),
    }
}

fn number(input: &mut Peekable<Bytes<'_>>, radix: u32, most_digits: usize) -> Option<u32> {
    std::iter::from_fn(|| input.next_if(|&byte| char::from(byte).is_digit(radix)))
        .take(most_digits)
        .filter_map(|byte| char::from(byte).to_digit(radix))
        .reduce(|value, digit| value.wrapping_mul(radix).wrapping_add(digit))
}
