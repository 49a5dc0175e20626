//! The setting `undo`.

/// How much of a project's past is kept. [`Settings::keeps_changes`](crate::Settings::keeps_changes) says if any is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndoSettings {
    /// `enabled`: what each call changes is recorded.
    pub enabled: Option<bool>,
    /// `maxMegabytes`: the size of one project's store.
    pub max_megabytes: Option<u64>,
    /// `maxDays`: how long a change is kept.
    pub max_days: Option<u64>,
}

impl UndoSettings {
    /// The size of one project's store, in bytes.
    pub fn most_bytes(&self) -> u64 {
        self.max_megabytes.unwrap_or(5000).saturating_mul(1_000_000)
    }

    /// For how many days a change is kept.
    pub fn days(&self) -> u64 {
        self.max_days.unwrap_or(14)
    }

    pub(crate) fn overlay(&mut self, later: &Self) {
        self.enabled = later.enabled.or(self.enabled);
        self.max_megabytes = later.max_megabytes.or(self.max_megabytes);
        self.max_days = later.max_days.or(self.max_days);
    }
}
