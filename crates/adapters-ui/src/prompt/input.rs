//! Keys, from a terminal's bytes.
//!
//! crossterm's reader is not used: it spins for ever once the terminal hangs up, and keeps keys that it
//! has read for whichever prompt comes next.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key {
    Char(char),
    /// Text for a field, and never an answer.
    Pasted(char),
    Enter,
    Escape,
    Interrupt,
    Tab,
    BackTab,
    Backspace,
    Delete,
    ClearLine,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
}

const ESCAPE: u8 = 0x1b;

/// Keeps what a read ended in the middle of.
#[derive(Default)]
pub(super) struct Decoder {
    pending: Vec<u8>,
    pasting: bool,
}

impl Decoder {
    pub(super) fn decode(&mut self, bytes: &[u8]) -> Vec<Key> {
        let mut keys = Vec::new();
        for &byte in bytes {
            if byte == 3 && !self.pasting {
                self.pending.clear();
            }
            self.pending.push(byte);
            let key = match self.pending[..] {
                [ESCAPE] | [ESCAPE, b'[' | b'O'] | [ESCAPE, b'[', .., 0x20..=0x3f] => continue,
                [ESCAPE, ESCAPE] => {
                    self.pending.pop();
                    keys.extend((!self.pasting).then_some(Key::Escape));
                    continue;
                }
                [ESCAPE, b'[', b'2', b'0', edge @ (b'0' | b'1'), b'~'] => {
                    self.pasting = edge == b'0';
                    None
                }
                [ESCAPE, _, ref sequence @ ..] => special(sequence),
                ref text => match std::str::from_utf8(text) {
                    Err(error) if error.error_len().is_none() => continue,
                    text => text.ok().and_then(|text| text.chars().next()).and_then(ordinary),
                },
            };
            self.pending.clear();
            keys.extend(match key {
                Some(Key::Char(char)) if self.pasting => Some(Key::Pasted(char)),
                Some(Key::Enter | Key::Tab) if self.pasting => Some(Key::Pasted(' ')),
                key => key.filter(|_| !self.pasting),
            });
        }
        keys
    }

    /// Whether the last byte was Esc, which is a key only if nothing follows it at once.
    pub(super) fn is_undecided(&self) -> bool {
        self.pending == [ESCAPE] && !self.pasting
    }

    /// Says that nothing followed.
    pub(super) fn pause(&mut self) -> Option<Key> {
        self.is_undecided().then(|| {
            self.pending.clear();
            Key::Escape
        })
    }
}

fn ordinary(char: char) -> Option<Key> {
    Some(match char {
        '\r' | '\n' => Key::Enter,
        '\t' => Key::Tab,
        '\x01' => Key::Home,
        '\x03' => Key::Interrupt,
        '\x05' => Key::End,
        '\x08' | '\x7f' => Key::Backspace,
        '\x15' => Key::ClearLine,
        _ if char.is_control() => return None,
        _ => Key::Char(char),
    })
}

fn special(sequence: &[u8]) -> Option<Key> {
    Some(match sequence {
        b"A" => Key::Up,
        b"B" => Key::Down,
        b"C" => Key::Right,
        b"D" => Key::Left,
        b"Z" => Key::BackTab,
        b"H" | b"1~" | b"7~" => Key::Home,
        b"F" | b"4~" | b"8~" => Key::End,
        b"3~" => Key::Delete,
        b"5~" => Key::PageUp,
        b"6~" => Key::PageDown,
        _ => return None,
    })
}
