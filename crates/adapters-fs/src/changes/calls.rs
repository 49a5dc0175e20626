//! The calls that have begun and not ended, which say whom each difference belongs to.
//!
//! A host may never report a call's end, so the next call takes over from it. The earlier one stays listed:
//! if its end does come, it was running all along.

use std::time::Duration;

use sayso_domain::changes::{Call, TreePath};
use serde::{Deserialize, Serialize};

use super::journal::{StoredCall, decode};
use super::listing::Scope;

/// After this long, a difference is more likely a person's than that of a call whose end was never reported.
const LONGEST_UNREPORTED: Duration = Duration::from_secs(3600);
const MOST_KEPT: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OpenCall {
    #[serde(with = "StoredCall")]
    pub call: Call,
    /// What the host will report its end by.
    pub key: String,
    /// The paths that it says it writes, as the journal spells them.
    pub named: Vec<String>,
    /// Whether it loses no work, whatever it changes.
    pub is_quiet: bool,
    /// Whether a person may have refused it. Then nothing is its work unless its end is reported.
    #[serde(default)]
    pub awaits_answer: bool,
    /// The number of its first record.
    pub id: Option<u64>,
}

impl OpenCall {
    pub(super) fn named_paths(&self) -> Vec<TreePath> {
        self.named.iter().filter_map(|path| TreePath::new(decode(path))).collect()
    }

    pub(super) fn widen(&self, scope: &mut Scope) {
        scope.is_whole |= self.call.writes_anywhere;
        self.named_paths().iter().for_each(|path| scope.add(path));
    }

    /// A call's serial is the time when it began.
    pub(super) fn is_recent(&self, now: Duration) -> bool {
        now.saturating_sub(Duration::from_micros(self.call.serial)) < LONGEST_UNREPORTED
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Calls {
    /// The number of the next record. It only grows, so an id never comes to mean another change.
    pub next: u64,
    /// The call that began last, until it ends or something takes over.
    pub latest: Option<OpenCall>,
    /// The others whose end has not been reported, oldest first.
    pub earlier: Vec<OpenCall>,
    /// Each session, and a line that it has yet to hear.
    pub untold: Vec<(String, String)>,
    /// The latest changes that a session was told it could undo.
    #[serde(default)]
    pub advertised: Vec<u64>,
    /// About how large the journal is. Adding up its files after every call would take too long.
    #[serde(default)]
    pub journal_bytes: u64,
    /// The size that the store had after it was last pruned, and the time then, in seconds.
    pub pruned: (u64, u64),
}

impl Calls {
    pub(super) fn retire_latest(&mut self) {
        self.earlier.extend(self.latest.take());
        self.earlier.drain(..self.earlier.len().saturating_sub(MOST_KEPT));
        self.advertised.drain(..self.advertised.len().saturating_sub(MOST_KEPT));
        self.untold.drain(..self.untold.len().saturating_sub(MOST_KEPT));
    }

    /// Removes the newest call of `session` that has `key`.
    pub(super) fn take(&mut self, session: &str, key: &str) -> Option<OpenCall> {
        let fits = |open: &OpenCall| open.call.session == session && open.key == key;
        let latest = self.latest.take_if(|open| fits(open));
        latest.or_else(|| Some(self.earlier.remove(self.earlier.iter().rposition(fits)?)))
    }

    pub(super) fn concern(&self, session: &str) -> bool {
        self.latest.iter().chain(&self.earlier).any(|open| open.call.session == session)
            || self.untold.iter().any(|(own, _)| own == session)
    }

    pub(super) fn take_untold(&mut self, session: &str) -> Vec<String> {
        self.untold.extract_if(.., |(own, _)| own == session).map(|(_, line)| line).collect()
    }
}
