//! Finds a program's row by any of its names. The index is built at compile time, since a hook process
//! needs only a few rows and should not pay for the others.

use super::Program;
use super::table::ALL;

/// At most half of them are in use, so a search soon meets an empty one.
const SLOTS: usize = 2048;

/// A name, as a range of bytes in the `names` of its row.
#[derive(Clone, Copy)]
struct Slot {
    row: u16,
    start: u16,
    end: u16,
}

pub(super) const ROWS: usize = {
    let (mut group, mut rows) = (0, 0);
    while group < ALL.len() {
        (group, rows) = (group + 1, rows + ALL[group].len());
    }
    rows
};

static INDEX: [Slot; SLOTS] = index();

/// The number of the row that lists `name`.
pub(super) fn row_named(name: &str) -> Option<usize> {
    let home = home_slot(name.as_bytes());
    let mut slots = (home..home + SLOTS).map(|at| INDEX[at % SLOTS]).take_while(|slot| slot.end > 0);
    let holds_name =
        |slot: &Slot| program(slot.row.into()).names.get(slot.start.into()..slot.end.into()) == Some(name);
    slots.find(holds_name).map(|slot| slot.row.into())
}

pub(super) const fn program(mut row: usize) -> &'static Program {
    let mut group = 0;
    while row >= ALL[group].len() {
        (group, row) = (group + 1, row - ALL[group].len());
    }
    &ALL[group][row]
}

const fn home_slot(mut name: &[u8]) -> usize {
    let mut hash: usize = 0;
    while let [byte, rest @ ..] = name {
        (hash, name) = (hash.wrapping_mul(131).wrapping_add(*byte as usize), rest);
    }
    hash % SLOTS
}

const fn index() -> [Slot; SLOTS] {
    let mut slots = [Slot { row: 0, start: 0, end: 0 }; SLOTS];
    let (mut row, mut used) = (0, 0);
    while row < ROWS {
        let names = program(row).names.as_bytes();
        let (mut start, mut end) = (0, 0);
        while start < names.len() {
            if end < names.len() && !names[end].is_ascii_whitespace() {
                end += 1;
                continue;
            }
            used += 1;
            assert!(used <= SLOTS / 2, "the table has outgrown SLOTS");
            let mut at = home_slot(names.split_at(end).0.split_at(start).1);
            while slots[at].end > 0 {
                at = (at + 1) % SLOTS;
            }
            slots[at] = Slot { row: row as u16, start: start as u16, end: end as u16 };
            (start, end) = (end + 1, end + 1);
        }
        row += 1;
    }
    slots
}
