//! Keeps a small file from expanding into a huge policy, as variables and lists of alternatives could make it.

use std::cell::Cell;

use sayso_domain::limits::MAX_POLICY_BYTES;

/// What one rule or list item takes, beside its text.
pub(super) const PER_ITEM: usize = 32;

#[derive(Debug, thiserror::Error)]
#[error("its rules expand to more than the limit of {} MiB", MAX_POLICY_BYTES >> 20)]
pub(super) struct TooLarge;

/// How many bytes of text one import has made.
#[derive(Default)]
pub(super) struct Budget(Cell<usize>);

impl Budget {
    /// Call it before the text is made. After one failure, every call fails.
    pub(super) fn spend(&self, bytes: usize) -> Result<(), TooLarge> {
        self.0.set(self.0.get().saturating_add(bytes));
        if self.0.get() <= MAX_POLICY_BYTES { Ok(()) } else { Err(TooLarge) }
    }
}
