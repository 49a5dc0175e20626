//! Keeps a store within its size and its age.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::{Duration, Instant};

use sayso_domain::changes::{Cause, Change, Digest, History, Verb};

use super::recording::Recorder;
use super::store::ChangeStore;
use crate::files::modified_within;
use crate::system::now;

const DAY: Duration = Duration::from_secs(24 * 3600);
const LONGEST_REPACKING: Duration = Duration::from_secs(2);

fn days(count: u64) -> Duration {
    DAY.saturating_mul(u32::try_from(count).unwrap_or(u32::MAX))
}

impl Recorder<'_> {
    /// Prunes once a day, and whenever the store has outgrown its limit.
    pub(super) fn prune_if_due(&mut self) -> io::Result<()> {
        let limit = self.policy.settings().undo.most_bytes();
        let (size_then, time_then) = self.calls.pruned;
        // What had to stay may be over the limit, and pruning again at once would free nothing.
        let is_too_large = self.size()? > limit.max(size_then.saturating_add(limit / 10));
        let is_stale = now().as_secs().abs_diff(time_then) >= DAY.min(self.most_age()).as_secs();
        if is_too_large || is_stale {
            if self.prune(limit / 10 * 8, is_too_large)? {
                self.calls.pruned = (self.size()?, now().as_secs());
            }
            self.save()?;
        }
        Ok(())
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.objects.pack_bytes()? + self.objects.shared_bytes() + self.calls.journal_bytes)
    }

    fn most_age(&self) -> Duration {
        days(self.policy.settings().undo.days())
    }

    /// Keeps the project's present files, the latest call's change and the latest undo. The changes that fit
    /// beside the files stay too: first those that a session was told of, and then the newest.
    ///
    /// It says whether it has finished. Calls wait for it, so it leaves the rest of a long job to the next time.
    fn prune(&mut self, budget: u64, is_thorough: bool) -> io::Result<bool> {
        let mut live: HashSet<Digest> = HashSet::new();
        let mut used = 0;
        for content in self.tree.states().filter_map(|state| state.content()) {
            used += if live.insert(content.digest) && !content.is_shared { content.size } else { 0 };
        }
        let (records, _) = self.journal.records()?;
        let history = History::new(&records);
        let latest_call = history.changes().find(|change| change.call().is_some());
        let latest_undo = history.changes().find(|change| matches!(change.cause, Cause::Undo { .. }));
        let is_latest =
            |change: &Change| [latest_call, latest_undo].iter().flatten().any(|it| it.id == change.id);
        let is_advertised =
            |change: &Change| change.records.iter().any(|it| self.calls.advertised.contains(it));
        let mut changes: Vec<&Change> =
            history.changes().filter(|it| now().saturating_sub(it.at) < self.most_age()).collect();
        changes.sort_by_key(|change| !is_advertised(change));
        let mut kept: HashSet<u64> = HashSet::new();
        for change in changes {
            let needed = self.needed_by(change, &live);
            let records = change.records.iter().map(|number| self.journal.size_of(*number));
            let cost: u64 = needed.values().copied().chain(records).sum();
            let fits = used + cost <= budget;
            if fits || is_latest(change) {
                used += if fits { cost } else { 0 };
                live.extend(needed.into_keys());
                kept.extend(&change.records);
            }
        }
        // A record with no paths only says when a call ended.
        let oldest = kept.iter().min().copied().unwrap_or(u64::MAX);
        kept.extend(records.iter().filter(|it| it.paths == 0 && it.number > oldest).map(|it| it.number));
        for number in self.journal.numbers()?.into_iter().filter(|number| !kept.contains(number)) {
            self.journal.remove(number)?;
        }
        self.remove_temporary_files();
        self.calls.journal_bytes = kept.iter().map(|number| self.journal.size_of(*number)).sum();
        let has_finished = self.objects.keep_only(&live, is_thorough, Instant::now() + LONGEST_REPACKING)?;
        self.is_tree_dirty |= self.objects.pack_bytes()? != self.tree.pack_bytes;
        Ok(has_finished)
    }

    /// The content that `change` needs beyond what is `live`, and what each costs.
    fn needed_by(&self, change: &Change, live: &HashSet<Digest>) -> HashMap<Digest, u64> {
        let is_recent = now().saturating_sub(change.at) < DAY;
        let mut needed = HashMap::new();
        for path in change.records.iter().flat_map(|number| self.journal.changes(*number).unwrap_or_default())
        {
            for content in [&path.before, &path.after].into_iter().filter_map(|state| state.content()) {
                // A large file that was deleted takes no more room than it did, and may be all that matters.
                let is_free = content.is_shared && is_recent && path.verb() == Verb::Deleted;
                if !live.contains(&content.digest) {
                    needed.insert(content.digest, if is_free { 0 } else { content.size });
                }
            }
        }
        needed
    }

    /// Those that killed processes left.
    fn remove_temporary_files(&self) {
        for folder in [self.store.folder.clone(), self.store.folder.join("journal")] {
            let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "tmp")) {
                std::fs::remove_file(path).ok();
            }
        }
    }
}

impl ChangeStore {
    /// Nothing else would prune the store of a project in which no agent works any more.
    pub(super) fn remove_abandoned_stores(&self) {
        for store in Self::all(&self.state).iter().filter(|store| store.folder != self.folder) {
            let Ok(_lock) = store.lock(Some(Instant::now())) else { continue };
            let Ok(about) = store.about() else { continue };
            if modified_within(&store.folder, days(about.days).max(DAY)).is_none() {
                // It is tried again when the next session starts.
                store.remove_files().ok();
            }
        }
    }
}
