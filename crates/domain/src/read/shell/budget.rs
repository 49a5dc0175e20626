//! How much reading one command may still cost.

use crate::model::limits::{Limit, MAX_NESTING, MAX_WORK};

/// The work and the depth spent so far. Once a limit is passed, nothing more is read.
#[derive(Default)]
pub(crate) struct Budget {
    work: usize,
    depth: usize,
    passed: Option<Limit>,
}

impl Budget {
    pub(super) fn stop(&mut self, limit: Limit) {
        self.passed.get_or_insert(limit);
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.passed.is_some()
    }

    /// The first limit that was passed.
    pub(super) fn passed_limit(&self) -> Option<Limit> {
        self.passed
    }

    /// Counts work against the limit, and says whether to go on.
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            self.stop(Limit::Work);
        }
        !self.has_stopped()
    }

    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// Goes one level deeper at the cost of `work`, and says whether it could.
    pub(super) fn descend(&mut self, work: usize) -> bool {
        if self.depth >= MAX_NESTING {
            self.stop(Limit::Nesting);
        }
        let goes_on = self.spend(work);
        self.depth += usize::from(goes_on);
        goes_on
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }
}
