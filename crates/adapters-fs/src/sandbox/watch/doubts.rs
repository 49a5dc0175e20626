//! The changes to protected files whose verdict has to wait.
//!
//! A run that could have made such a change stays its suspect after it has ended. Otherwise the change would pass
//! for a person's.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sayso_domain::plan::Guarding;

use crate::sandbox::run::Run;
use crate::sandbox::terms::Watched;

/// Git passes through states that no commit has, so while it runs a change gets this long to go away.
const GRACE_FOR_GIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Doubts(BTreeMap<String, Doubt>);

struct Doubt {
    watched: Watched,
    since: Instant,
    suspects: Vec<Arc<Run>>,
}

impl Doubts {
    pub(super) fn open(&mut self, watched: Watched, suspects: Vec<Arc<Run>>) {
        self.0.entry(watched.path.clone()).or_insert(Doubt { watched, since: Instant::now(), suspects });
    }

    pub(super) fn close(&mut self, path: &str) {
        self.0.remove(path);
    }

    /// Whether the change at `path` may wait for git any longer.
    pub(super) fn has_time(&self, path: &str) -> bool {
        self.0.get(path).is_none_or(|doubt| doubt.since.elapsed() < GRACE_FOR_GIT)
    }

    pub(super) fn watched(&self) -> impl Iterator<Item = &Watched> {
        self.0.values().map(|doubt| &doubt.watched)
    }

    /// The suspects of `path`, and those of `runs` that can change it.
    pub(super) fn writers_of(&self, path: &str, runs: &[Arc<Run>]) -> Vec<Arc<Run>> {
        let suspects = self.0.get(path).into_iter().flat_map(|doubt| &doubt.suspects);
        each_once(suspects.chain(runs.iter().filter(|run| run.can_write(Path::new(path)))))
    }

    pub(super) fn with_suspects(&self, runs: &[Arc<Run>]) -> Vec<Arc<Run>> {
        let gone = self.0.values().flat_map(|doubt| &doubt.suspects).filter(|run| run.is_gone());
        each_once(gone.chain(runs))
    }
}

fn each_once<'a>(runs: impl Iterator<Item = &'a Arc<Run>>) -> Vec<Arc<Run>> {
    let mut seen = HashSet::new();
    runs.filter(|run| seen.insert(Arc::as_ptr(run))).cloned().collect()
}

/// Whether a git that is still at work may have made the change.
pub(super) fn is_in_gits_hands(watched: &Watched, writers: &[Arc<Run>]) -> bool {
    let is_read_live = matches!(watched.guarding, Guarding::GitSettings | Guarding::GitPointer);
    !is_read_live && writers.iter().any(|run| run.is_git_at_work())
}
