//! Finds a program's row by any of its names.
//!
//! The index is built at compile time, since a hook process needs only a few rows and should not pay for the
//! others. `phf` or a sorted slice would need every name in one list, apart from its row.

use super::Program;
use super::table::ALL;

pub(super) const ROWS: usize = {
    let mut rows = 0;
    let mut family = 0;
    while family < ALL.len() {
        rows += ALL[family].len();
        family += 1;
    }
    rows
};

/// At most half of them are in use, so a search soon meets an empty one.
const SLOTS: usize = (2 * count_names()).next_power_of_two();

static INDEX: [Slot; SLOTS] = index();

/// A name, as a range of bytes in the `names` of its row.
#[derive(Clone, Copy)]
struct Slot {
    row: u16,
    start: u16,
    end: u16,
}

impl Slot {
    const EMPTY: Self = Self { row: 0, start: 0, end: 0 };

    const fn is_empty(self) -> bool {
        self.start == self.end
    }

    const fn name(self) -> &'static [u8] {
        let (up_to_end, _) = program(self.row as usize).names.as_bytes().split_at(self.end as usize);
        let (_, name) = up_to_end.split_at(self.start as usize);
        name
    }

    /// The next name in the table, or an empty slot after the last one.
    const fn next(self) -> Self {
        let mut row = self.row as usize;
        let mut start = self.end as usize;
        while row < ROWS {
            let names = program(row).names.as_bytes();
            while start < names.len() && names[start].is_ascii_whitespace() {
                start += 1;
            }
            let mut end = start;
            while end < names.len() && !names[end].is_ascii_whitespace() {
                end += 1;
            }
            if end > start {
                return Self { row: row as u16, start: start as u16, end: end as u16 };
            }
            row += 1;
            start = 0;
        }
        Self::EMPTY
    }
}

/// The number of the row that lists `name`.
pub(super) fn row_named(name: &str) -> Option<usize> {
    let home = home_slot(name.as_bytes());
    let mut slots = (home..home + SLOTS).map(|at| INDEX[at % SLOTS]).take_while(|slot| !slot.is_empty());
    slots.find(|slot| slot.name() == name.as_bytes()).map(|slot| slot.row.into())
}

pub(super) const fn program(mut row: usize) -> &'static Program {
    let mut family = 0;
    while row >= ALL[family].len() {
        row -= ALL[family].len();
        family += 1;
    }
    &ALL[family][row]
}

const fn home_slot(mut name: &[u8]) -> usize {
    let mut hash: usize = 0;
    while let [byte, rest @ ..] = name {
        hash = hash.wrapping_mul(131).wrapping_add(*byte as usize);
        name = rest;
    }
    hash % SLOTS
}

const fn count_names() -> usize {
    let mut count = 0;
    let mut slot = Slot::EMPTY.next();
    while !slot.is_empty() {
        count += 1;
        slot = slot.next();
    }
    count
}

const fn index() -> [Slot; SLOTS] {
    let mut slots = [Slot::EMPTY; SLOTS];
    let mut slot = Slot::EMPTY.next();
    while !slot.is_empty() {
        let mut at = home_slot(slot.name());
        while !slots[at].is_empty() {
            at = (at + 1) % SLOTS;
        }
        slots[at] = slot;
        slot = slot.next();
    }
    slots
}
