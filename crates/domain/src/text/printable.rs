//! Text from an agent stays text.

use std::borrow::Cow;

/// Whether a terminal would act on `char`, or hide it, rather than show it.
fn is_deceptive(char: char) -> bool {
    char.is_control()
        || matches!(char, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// `text` on one line, with control characters, escape sequences and bidirectional marks spelled out.
///
/// ```
/// assert_eq!(sayso_domain::printable("ls\u{1b}[2K\n"), r"ls\u{1b}[2K\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_deceptive) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for char in text.chars() {
        if is_deceptive(char) { shown.extend(char.escape_default()) } else { shown.push(char) }
    }
    Cow::Owned(shown)
}
