//! Watches a session's protected files for as long as any of its confined processes lives.
//!
//! A mount holds only what exists, and a checkout must be able to change even that. So the keeper compares the
//! protected files with how they were, when a call ends and at short intervals, and puts back what may not stand.

mod baseline;
mod commits;
mod doubts;
mod drafts;
mod events;
mod fallen;
mod history;
mod journal;
mod moves;
mod neighbours;
mod paths;
mod readings;
mod saved_run;
mod settings;
mod stand_in;
mod verdict;

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use journal::{recover, succeed};
use parking_lot::Mutex;
use sayso_domain::plan::{GitUse, Needs};

use self::baseline::{Baseline, Occasion};
use self::drafts::Drafts;
use self::events::Events;
use self::journal::Journal;
use self::stand_in::StandIn;
use super::error::During;
use super::job::needs_from;
use super::kernel::{Cell, Kernel, Notice};
use super::layout::{Mount, Shows};
use super::linux::mask_listening;
use super::run::{Run, Stage, is_harmless};
use super::{Job, JobSource, RunRequest, SandboxError};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(250);
/// A search of the project takes at most this share of the time.
const INTERVAL_IN_SEARCHES: u32 = 50;
/// Putting one thing back, such as a link, can bring another to light.
const MOST_PASSES: usize = 4;
const MOST_OUTSIDE_CALLS: usize = 16;

pub(super) struct Watch {
    state: PathBuf,
    kernel: Arc<dyn Kernel>,
    events: Events,
    /// Apart from the rest, since git's gateway asks about them while a check is under way.
    runs: Mutex<Vec<Arc<Run>>>,
    checked: Mutex<Checked>,
}

struct Checked {
    baseline: Baseline,
    drafts: Vec<Drafts>,
    stand_ins: Vec<StandIn>,
    journal: Journal,
    /// What happened to runs whose calls were over. The next call tells the model.
    news: Vec<String>,
    /// The latest calls outside the sandbox, each with the paths that a person was asked about.
    outside_calls: VecDeque<(String, Vec<String>)>,
}

impl Watch {
    pub(super) fn start(
        state: &Path,
        keeper: &str,
        source: &'static dyn JobSource,
        kernel: Arc<dyn Kernel>,
    ) -> io::Result<Arc<Self>> {
        let journal = Journal::new(state, keeper);
        let checked = Checked {
            baseline: Baseline::new(state, journal.neighbours(state, source)),
            drafts: Vec::new(),
            stand_ins: Vec::new(),
            journal,
            news: Vec::new(),
            outside_calls: VecDeque::new(),
        };
        let (state, events, runs) = (state.to_owned(), Events::new(), Mutex::default());
        let watch = Arc::new(Self { state, kernel, events, runs, checked: Mutex::new(checked) });
        let patrolling = Arc::clone(&watch);
        std::thread::Builder::new().spawn(move || patrolling.patrol())?;
        Ok(watch)
    }

    pub(super) fn state(&self) -> &Path {
        &self.state
    }

    fn runs(&self) -> Vec<Arc<Run>> {
        self.runs.lock().clone()
    }

    /// Whether any confined process of the session can change the file at `path`.
    pub(super) fn is_writable(&self, path: &Path) -> bool {
        self.runs().iter().any(|run| run.can_write(path))
    }

    /// Plans a run, on files that hold nothing which an earlier run has planted, and takes it under watch.
    pub(super) fn admit(&self, request: RunRequest, job: &Job) -> Result<Arc<Run>, SandboxError> {
        let mut passes = 1;
        let (mut terms, mut checked) = loop {
            let terms = (job.plan)()?;
            let mut checked = self.checked.lock();
            checked.baseline.expected.clear();
            let has_nothing_to_watch = is_harmless(&needs_from(&terms.needs, Needs::default())?)
                && self.watched(&checked).is_empty();
            if has_nothing_to_watch
                || passes == MOST_PASSES
                || !self.settle(&mut checked, &terms, Occasion::Patrol)
            {
                break (terms, checked);
            }
            passes += 1;
        };
        mask_listening(&mut terms.layout);
        let run = Arc::new(Run::new(request, job.clone(), terms)?);
        if !run.is_harmless() {
            checked.baseline.expect_changes_by(&run);
            self.events.follow(&run);
            self.hold_host_folder(&mut checked, &run);
        }
        self.runs.lock().push(Arc::clone(&run));
        if !run.is_harmless() {
            self.write_journal(&mut checked);
        }
        Ok(run)
    }

    fn hold_host_folder(&self, checked: &mut Checked, run: &Run) {
        let Some(folder) = &run.terms.host_folder else { return };
        checked.stand_ins.retain(|stand_in| stand_in.path() != folder || stand_in.is_in_place());
        if checked.stand_ins.iter().all(|stand_in| stand_in.path() != folder) {
            // On a full disk the name is only watched, as the other free names are.
            checked.stand_ins.extend(StandIn::hold(folder));
        }
    }

    /// The run's mounts are made, and its program is about to start.
    pub(super) fn start_run(&self, run: &Arc<Run>, cell: Cell) -> Result<(), SandboxError> {
        let cell = run.cell.get_or_init(|| cell);
        if !run.is_harmless() {
            let mut checked = self.checked.lock();
            checked.drafts.push(Drafts::fill(run, cell).during("copy the host's settings")?);
            self.mend(&mut checked);
        }
        Ok(())
    }

    /// The run's program has ended. Says whether it has left anything running, which is then watched on.
    pub(super) fn finish_call(&self, run: &Arc<Run>) -> bool {
        let Some(cell) = run.cell.get().filter(|cell| self.kernel.is_occupied(cell)) else {
            self.check_and_forget(run);
            return false;
        };
        self.check(run, Occasion::EndOf(run));
        run.end_call();
        if run.needs.git == GitUse::Writes {
            self.close_protected_files(run, cell);
        }
        true
    }

    /// Git has had its turn. With the mounts back, a person's edits cannot be taken for those of a server.
    fn close_protected_files(&self, run: &Run, cell: &Cell) {
        let checked = self.checked.lock();
        let is_open = |path: &&String| run.can_write(Path::new(path)) && Path::new(path).exists();
        let mount = |path: &String| Mount { path: path.clone(), shows: Shows::ReadOnly };
        let mounts: Vec<Mount> = checked.baseline.project_files().filter(is_open).map(mount).collect();
        // Without the mounts, those files stay under watch.
        if !mounts.is_empty() && self.kernel.mount(cell, &mounts).is_ok() {
            let mut layout = run.layout.lock();
            layout.mounts.extend(mounts);
            layout.mounts.sort_by(|left, right| left.path.cmp(&right.path));
            drop(layout);
            self.events.follow(run);
        }
    }

    /// Ends what is left of the run, checks for the last time, and forgets it.
    pub(super) fn end(&self, run: &Arc<Run>) {
        if let Some(cell) = run.cell.get().filter(|_| self.is_watched(run)) {
            self.kernel.end(cell, Notice::Short);
        }
        self.check_and_forget(run);
    }

    fn is_watched(&self, run: &Arc<Run>) -> bool {
        self.runs.lock().iter().any(|known| Arc::ptr_eq(known, run))
    }

    fn check_and_forget(&self, run: &Arc<Run>) {
        if !self.is_watched(run) {
            return;
        }
        // Even one that never started may have been waited for.
        self.check(run, Occasion::EndOf(run));
        let mut checked = self.checked.lock();
        self.runs.lock().retain(|known| !Arc::ptr_eq(known, run));
        checked.drafts.retain(|drafts| !drafts.are_of(run));
        if !run.is_in_call() {
            checked.news.extend(run.take_notes());
        }
        run.end_call();
        *run.stage.lock() = Stage::Gone;
        let runs = self.runs();
        checked.baseline.keep_for(&runs);
        let is_needed = |path: &str| runs.iter().any(|run| run.terms.host_folder.as_deref() == Some(path));
        checked.stand_ins.retain(|stand_in| is_needed(stand_in.path()));
        if !run.is_harmless() {
            self.write_journal(&mut checked);
        }
    }

    pub(super) fn end_all(&self) {
        self.runs().iter().for_each(|run| self.end(run));
    }

    /// What the model is to be told at the end of this run's call.
    pub(super) fn take_notes(&self, run: &Run) -> Vec<String> {
        let mut notes = std::mem::take(&mut self.checked.lock().news);
        notes.extend(self.runs().iter().filter(|other| !other.is_in_call()).flat_map(|it| it.take_notes()));
        notes.extend(run.take_notes());
        notes.dedup();
        notes
    }

    /// Until the next call, changes to `paths` are left alone. They stand if this one is then said to have run.
    pub(super) fn before_outside(&self, call: String, paths: Vec<String>) {
        if !self.check_before_next_call() {
            return;
        }
        let mut checked = self.checked.lock();
        checked.baseline.expected.clone_from(&paths);
        checked.outside_calls.truncate(MOST_OUTSIDE_CALLS);
        checked.outside_calls.push_front((call, paths));
    }

    pub(super) fn after_outside(&self, call: &str) {
        let mut checked = self.checked.lock();
        let known = checked.outside_calls.iter().position(|(name, _)| name == call);
        let Some((_, paths)) = known.and_then(|at| checked.outside_calls.remove(at)) else { return };
        drop(checked);
        self.latest_watched().inspect(|run| self.check(run, Occasion::AfterOutside(&paths)));
        self.checked.lock().baseline.expected.clear();
    }

    /// Says whether there was anything to check.
    fn check_before_next_call(&self) -> bool {
        let Some(run) = self.latest_watched() else { return false };
        self.checked.lock().baseline.expected.clear();
        self.check(&run, Occasion::Patrol);
        true
    }

    fn latest_watched(&self) -> Option<Arc<Run>> {
        self.watched(&self.checked.lock()).pop()
    }

    /// The runs that can change files, and those that may have made a change which is not yet judged.
    fn watched(&self, checked: &Checked) -> Vec<Arc<Run>> {
        checked.baseline.with_suspects(&self.runs()).into_iter().filter(|run| !run.is_harmless()).collect()
    }

    pub(super) fn journal_lock(&self) -> Option<std::fs::File> {
        self.checked.lock().journal.lock()?.try_clone().ok()
    }

    /// The keeper is ending, with no run left.
    pub(super) fn retire(&self) {
        self.check_before_next_call();
        self.checked.lock().journal.remove();
    }

    fn write_journal(&self, checked: &mut Checked) {
        let watched = self.watched(checked);
        checked.journal.write(&checked.baseline, &watched);
    }

    /// Searches the project under the policy of `run`, and puts back what may not stand.
    fn check(&self, run: &Arc<Run>, occasion: Occasion<'_>) {
        if run.is_harmless() {
            return;
        }
        for _ in 0..MOST_PASSES {
            let terms = (run.job.plan)().unwrap_or_else(|error| {
                self.stop(run, &format!("its protected files can no longer be checked: {error}"));
                run.terms.clone()
            });
            if !self.settle(&mut self.checked.lock(), &terms, occasion) {
                break;
            }
        }
        // Only now, since the run's commits were compared with the real files as they were before.
        if matches!(occasion, Occasion::EndOf(_)) {
            let checked = &mut *self.checked.lock();
            for drafts in checked.drafts.iter_mut().filter(|drafts| drafts.are_of(run)) {
                drafts.carry_over(&checked.baseline, &self.runs());
            }
        }
    }

    /// Says whether the project has to be searched again.
    fn settle(&self, checked: &mut Checked, terms: &super::Terms, occasion: Occasion<'_>) -> bool {
        self.mend(checked);
        let runs = self.runs();
        // In one step with the check, so that two runs which end together do not each leave it to the other.
        if let Occasion::EndOf(run) = occasion
            && !run.is_gone()
        {
            *run.stage.lock() = Stage::Checked;
        }
        let has_suspects = !checked.baseline.with_suspects(&[]).is_empty();
        let settled = checked.baseline.settle(terms, &runs, occasion);
        checked.news.extend(settled.blamed.iter().filter(|run| run.is_gone()).flat_map(|it| it.take_notes()));
        for (run, why) in &settled.persistent {
            self.stop(run, why);
        }
        // Putting a file back replaces it, and so takes its mount off.
        if settled.has_put_back {
            self.mend(checked);
        }
        self.forget_lapses();
        if settled.has_adopted || has_suspects {
            self.write_journal(checked);
        }
        settled.has_put_back || settled.is_search_stale
    }

    /// Kills a run's processes, since the walls no longer hold them, and says why.
    fn stop(&self, run: &Run, why: &str) {
        if let Some(cell) = run.cell.get().filter(|cell| self.kernel.is_occupied(cell)) {
            run.fail(format!("the sandbox ended {}, since {why}", run.describe()));
            self.kernel.end(cell, Notice::None);
        }
    }

    /// Looks at once when a protected name or a mount is touched, and else at intervals.
    fn patrol(&self) {
        let mut last_search = Instant::now();
        let mut search_time = Duration::ZERO;
        let mut is_stirred = false;
        loop {
            let interval = match is_stirred {
                true => search_time * 4,
                false => SHORTEST_INTERVAL.max(search_time * INTERVAL_IN_SEARCHES),
            };
            let is_idle = self.runs().iter().all(|run| run.is_harmless());
            let rest = interval.saturating_sub(last_search.elapsed()).min(SHORTEST_INTERVAL);
            is_stirred |= self.events.wait(if is_idle { SHORTEST_INTERVAL } else { rest });
            let mut checked = self.checked.lock();
            self.mend(&mut checked);
            // Each policy has its turn, and most sessions have one.
            let watched = self.watched(&checked);
            if watched.is_empty() {
                (last_search, is_stirred) = (Instant::now(), false);
                continue;
            }
            checked.journal.mark_alive();
            let run = &watched[checked.baseline.next_turn() % watched.len()];
            drop(checked);
            if last_search.elapsed() >= interval {
                let started = Instant::now();
                self.check(run, Occasion::Patrol);
                (last_search, search_time, is_stirred) = (Instant::now(), started.elapsed(), false);
            }
        }
    }
}
