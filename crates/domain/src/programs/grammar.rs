//! What tells one reading of a command from another.

/// By whose rules the words are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grammar {
    Usual,
    /// The usual one, with options that end at the first operand.
    Posix,
    /// An index into the row's dialects.
    Dialect(usize),
}

#[derive(Debug, Clone, Copy)]
struct Fork {
    taken: usize,
    ways: usize,
}

/// The way that one reading takes at each word that could be read in several.
#[derive(Debug, Clone, Default)]
pub(super) struct Forks {
    all: Vec<Fork>,
    passed: usize,
}

impl Forks {
    /// Which of `ways` to take here. A fork that is new takes the first.
    pub(super) fn take(&mut self, ways: usize) -> usize {
        if self.passed == self.all.len() {
            self.all.push(Fork { taken: 0, ways });
        }
        self.passed += 1;
        self.all[self.passed - 1].taken
    }

    pub(super) fn are_all_first(&self) -> bool {
        self.all.iter().all(|fork| fork.taken == 0)
    }

    /// The ways for the next reading, as an odometer counts.
    pub(super) fn next(&self) -> Option<Self> {
        let turning = self.all.iter().rposition(|fork| fork.taken + 1 < fork.ways)?;
        let mut all = self.all[..=turning].to_vec();
        all[turning].taken += 1;
        Some(Self { all, passed: 0 })
    }
}
