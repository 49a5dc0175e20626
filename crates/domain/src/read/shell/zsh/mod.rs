//! What zsh does that bash does not. A command whose shell is not known is read a second time with these.

mod builtins;
mod parameters;
mod selectors;
mod words;

pub(super) use builtins::treats_differently;
pub(super) use parameters::{is_hook, is_set_by_shell, is_special};
pub(super) use words::TextPosition;

/// Whether `text` has syntax that zsh could read in another way than bash. Most commands have none.
pub(super) fn syntax_may_differ(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut quote = None;
    let mut word_start = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        match (quote, &bytes[at..]) {
            (Some(open), _) if byte == open => quote = None,
            (Some(b'\''), _) => {}
            (_, [b'$' | b'`', ..] | [b'\\', b'\n', ..] | [b'\\']) => return true,
            (_, [b'\\', ..]) => at += 1,
            (Some(_), _) => {}
            (_, [b'\'' | b'"', ..]) => quote = Some(byte),
            (_, [b'{' | b'(' | b'<' | b'#' | b'!', ..] | [b'*', b'*', ..] | [b'>', b'&', b'-', ..]) => {
                return true;
            }
            (_, [b'0'..=b'9', b'0'..=b'9', b'>', ..]) => return true,
            (_, [b'=', ..]) if bytes[word_start] != b'-' => return true,
            (_, [b'~', b'/', ..]) if at == word_start => {}
            (_, [b'~', ..]) if !bytes[word_start].is_ascii_alphanumeric() => return true,
            (_, [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'>', ..]) => word_start = at + 1,
            _ => {}
        }
        at += 1;
    }
    text.contains("coproc")
}
