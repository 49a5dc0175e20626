//! Which call made which change, and which changes have been undone.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// A call, as a history remembers it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Call {
    /// Tells it from every other call in its project.
    pub serial: u64,
    /// The session that made it.
    pub session: String,
    /// The tool.
    pub tool: String,
    /// The command or the file, on one line and without secrets.
    pub text: String,
    /// The number that the next record was to get when the call began.
    pub since: u64,
    /// Whether it may write files that it does not name.
    pub writes_anywhere: bool,
}

/// Who changed something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// An agent's call.
    Call(Call),
    /// An undo.
    Undo {
        /// The ids of the changes that it reversed.
        of: Vec<u64>,
        /// Whether it was asked for all of their paths, and came to its end.
        is_whole: bool,
    },
    /// No call was running: a person, an editor or a server.
    Nobody,
}

/// What one scan found, less the paths.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// Records are numbered in the order in which they were made.
    pub number: u64,
    /// When, since the Unix epoch.
    pub at: Duration,
    /// Who did it.
    pub cause: Cause,
    /// How many paths differ.
    pub paths: usize,
    /// Whether the host reported here that the call had ended.
    pub is_end: bool,
}

/// All that one call did, or one undo, or what happened between two calls.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The number of its first record.
    pub id: u64,
    /// When its last record was made.
    pub at: Duration,
    /// Who did it.
    pub cause: Cause,
    /// Its records, oldest first. A call has several if other scans were made while it ran.
    pub records: Vec<u64>,
    /// Whether the host reported the call's end. If not, it may hold what somebody did afterwards.
    pub has_ended: bool,
    /// Whether another call ran at the same time, so that each may hold some of the other's work.
    pub overlaps: bool,
    /// Whether it has been undone.
    pub is_undone: bool,
}

impl Change {
    /// The call that made it, if one did.
    pub fn call(&self) -> Option<&Call> {
        if let Cause::Call(call) = &self.cause { Some(call) } else { None }
    }
}

/// A project's changes.
#[derive(Debug, Clone, Default)]
pub struct History {
    changes: BTreeMap<u64, Change>,
}

impl History {
    /// Sorts `records`, which come oldest first, into changes.
    pub fn new(records: &[Record]) -> Self {
        let ends: Vec<(&Call, &Record)> = records
            .iter()
            .filter_map(|record| match &record.cause {
                Cause::Call(call) if record.is_end => Some((call, record)),
                _ => None,
            })
            .collect();
        // The calls that are known to have been running when each record was made.
        let mut running: BTreeMap<u64, Vec<&Call>> = BTreeMap::new();
        for (call, end) in &ends {
            let first = records.partition_point(|record| record.number < call.since);
            for record in records[first..].iter().take_while(|record| record.number < end.number) {
                running.entry(record.number).or_default().push(call);
            }
        }

        let mut changes: BTreeMap<u64, Change> = BTreeMap::new();
        let mut ids = BTreeMap::new();
        let mut overlapping = BTreeSet::new();
        for record in records {
            let running = running.get(&record.number).map_or(&[][..], Vec::as_slice);
            let cause = match (&record.cause, running.iter().rfind(|call| call.writes_anywhere)) {
                (Cause::Nobody, Some(call)) => Cause::Call((*call).clone()),
                (cause, _) => cause.clone(),
            };
            let mut id = record.number;
            if let Cause::Call(call) = &cause {
                for other in running.iter().filter(|other| other.serial != call.serial) {
                    overlapping.extend([call.serial, other.serial]);
                }
                if record.paths == 0 {
                    continue;
                }
                id = *ids.entry(call.serial).or_insert(id);
            }
            let change = changes.entry(id).or_insert_with(|| Change {
                id,
                at: record.at,
                cause,
                records: Vec::new(),
                has_ended: true,
                overlaps: false,
                is_undone: false,
            });
            change.at = record.at;
            change.records.push(record.number);
        }

        let ended: BTreeSet<u64> = ends.iter().map(|(call, _)| call.serial).collect();
        let mut undone = BTreeSet::new();
        for change in changes.values_mut().rev() {
            change.is_undone = undone.contains(&change.id);
            match &change.cause {
                Cause::Call(call) => {
                    change.has_ended = ended.contains(&call.serial);
                    change.overlaps = overlapping.contains(&call.serial);
                }
                Cause::Undo { of, is_whole: true } if !change.is_undone => undone.extend(of.iter().copied()),
                _ => {}
            }
        }
        Self { changes }
    }

    /// Every change, newest first.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.values().rev()
    }

    /// The change with this id, or with a record of this number.
    pub fn get(&self, id: u64) -> Option<&Change> {
        self.changes.get(&id).or_else(|| self.changes().find(|change| change.records.contains(&id)))
    }

    /// The calls' changes that are not yet undone, newest first.
    pub fn not_undone(&self) -> impl Iterator<Item = &Change> {
        self.changes().filter(|change| change.call().is_some() && !change.is_undone)
    }

    /// The change `id`, and all that calls and undos did after it. What happened between calls is left out.
    pub fn since(&self, id: u64) -> Vec<&Change> {
        let is_chosen = |change: &&Change| change.id == id || change.cause != Cause::Nobody;
        self.changes.range(id..).map(|(_, change)| change).filter(is_chosen).collect()
    }
}
