//! What another process needs in order to make the last check, if the keeper is killed.
//!
//! Each keeper that watches has a file in `watches` in the state folder, and holds a lock on the one beside it.
//! Both names start with the keeper's own, which it shares with those that served its session before.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use sayso_authority::ports::IdSource;
use serde::{Deserialize, Serialize};

use super::MOST_PASSES;
use super::baseline::{Baseline, Occasion};
use super::neighbours::{Neighbour, Neighbours};
use super::saved_run::SavedRun;
use super::stand_in::StandIn;
use crate::RandomIds;
use crate::files::{VersionedFile, modified_within};
use crate::sandbox::JobSource;
use crate::sandbox::run::Run;

/// How long after its last sign of life a keeper's processes may still have run.
const LAST_BREATH: Duration = Duration::from_secs(3);
const LONGEST_LAST_CHECK: Duration = Duration::from_secs(60);

pub(super) struct Journal {
    file: VersionedFile,
    lock: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Saved<B> {
    baseline: Option<B>,
    runs: Vec<SavedRun>,
}

impl<B> Default for Saved<B> {
    fn default() -> Self {
        Self { baseline: None, runs: Vec::new() }
    }
}

impl Journal {
    pub(super) fn new(state: &Path, keeper: &str) -> Self {
        let path = folder(state).join(format!("{keeper}-{}.json", RandomIds.next_id()));
        Self { file: VersionedFile { path }, lock: None }
    }

    /// The other keepers whose last check is still to come.
    pub(super) fn neighbours(&self, state: &Path, source: &'static dyn JobSource) -> Neighbours {
        let (state, own) = (state.to_owned(), self.file.path.clone());
        let read = move |path: PathBuf| {
            let saved: Saved<Baseline> = VersionedFile { path }.read().ok()?;
            Some(Neighbour { copies: saved.baseline?.into_copies(), runs: saved.runs, source })
        };
        Neighbours::found_by(move || {
            recover(&state, source);
            let journals = locks(&state).map(|lock| lock.with_extension("json"));
            journals.filter(|path| *path != own).filter_map(read).collect()
        })
    }

    pub(super) fn lock(&self) -> Option<&File> {
        self.lock.as_ref()
    }

    /// Without room for it, the keeper still checks. Only a sudden end is then not made up for.
    pub(super) fn write(&mut self, baseline: &Baseline, runs: &[Arc<Run>]) {
        let runs: Vec<SavedRun> = runs.iter().map(|run| SavedRun::of(run)).collect();
        if runs.is_empty() {
            let _ = std::fs::remove_file(&self.file.path);
            return;
        }
        if self.lock.is_none() {
            self.lock = self.file.lock_file().ok().map(File::from).filter(|lock| lock.try_lock().is_ok());
        }
        let _ = self.file.write(&Saved { baseline: Some(baseline), runs });
    }

    pub(super) fn mark_alive(&self) {
        let _ = self.lock.as_ref().map(|lock| lock.set_modified(SystemTime::now()));
    }

    pub(super) fn remove(&mut self) {
        remove(&self.file);
    }
}

fn folder(state: &Path) -> PathBuf {
    state.join("watches")
}

fn remove(file: &VersionedFile) {
    for path in [file.path.clone(), file.path.with_extension("lock")] {
        // One that stays is found again by the next keeper.
        let _ = std::fs::remove_file(path);
    }
}

fn locks(state: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = std::fs::read_dir(folder(state)).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "lock"))
}

/// Returns when the last check of each earlier `keeper` is made. Until then, a planted file would pass for the user's.
pub(in crate::sandbox) fn succeed(state: &Path, keeper: &str, source: &dyn JobSource) -> io::Result<()> {
    let is_earlier = |lock: PathBuf| {
        lock.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(keeper.as_bytes()))
    };
    let started = Instant::now();
    loop {
        recover(state, source);
        if !locks(state).any(|lock| lock.with_extension("json").exists() && is_earlier(lock)) {
            return Ok(());
        } else if started.elapsed() > LONGEST_LAST_CHECK {
            return Err(io::ErrorKind::TimedOut.into());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Makes the last check of each keeper that was killed.
pub(in crate::sandbox) fn recover(state: &Path, source: &dyn JobSource) {
    for path in locks(state) {
        let file = VersionedFile { path: path.with_extension("json") };
        // Its keeper may have just made the lock, and not yet taken it.
        if !file.path.exists() && modified_within(&path, LAST_BREATH).is_some() {
            continue;
        }
        let Some(lock) = File::open(&path).ok().filter(|lock| lock.try_lock().is_ok()) else { continue };
        let times = [lock.metadata(), file.path.metadata()].map(|it| it.and_then(|it| it.modified()).ok());
        let last_alive = times.into_iter().flatten().max();
        if let (Ok(saved), Some(last_alive)) = (file.read(), last_alive) {
            check_last(saved, last_alive + LAST_BREATH, source);
        }
        remove(&file);
    }
}

fn check_last(saved: Saved<Baseline>, until: SystemTime, source: &dyn JobSource) {
    let folders = saved.runs.iter().filter_map(|run| run.host_folder.as_deref());
    folders.filter_map(StandIn::share).for_each(drop);
    let runs: Vec<Arc<Run>> =
        saved.runs.into_iter().filter_map(|run| run.revive(source)).map(Arc::new).collect();
    let Some(mut baseline) = saved.baseline else { return };
    for run in &runs {
        for _ in 0..MOST_PASSES {
            let Ok(terms) = (run.job.plan)() else { break };
            if !baseline.settle(&terms, &runs, Occasion::Recovery(until)).has_put_back {
                // Later, the user's own commits would be among the new ones.
                if SystemTime::now() <= until {
                    baseline.check_commits(&terms, &runs, run);
                }
                break;
            }
        }
    }
}
