//! One confined run, as the keeper knows it. It lasts until its last process has ended.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;
use sayso_domain::plan::{GitUse, Needs};

use super::job::needs_from;
use super::kernel::Cell;
use super::layout::Layout;
use super::programs::Programs;
use super::{Job, RunRequest, SandboxError, Terms};

const MOST_NOTES: usize = 10;

/// How far the keeper has got with a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Running,
    /// Its program has ended, and the files were checked since. Something that it started may run on.
    Checked,
    Gone,
}

pub(super) struct Run {
    pub request: RunRequest,
    pub job: Job,
    /// As they were at its start.
    pub terms: Terms,
    pub needs: Needs,
    pub started: SystemTime,
    /// As it is now.
    pub layout: Mutex<Layout>,
    pub cell: OnceLock<Cell>,
    pub stage: Mutex<Stage>,
    /// The paths whose mounts have fallen off, and have not been restored.
    pub lapsed: Mutex<BTreeSet<String>>,
    /// The commits that its remotes said that they have.
    pub advertised: Mutex<BTreeSet<String>>,
    notes: Mutex<Vec<String>>,
    has_call_ended: AtomicBool,
    has_failed: AtomicBool,
}

/// Whether a run's text shows that it changes nothing. Even a git that only looks may run a filter.
pub(super) fn is_harmless(needs: &Needs) -> bool {
    needs.only_looks && needs.git == GitUse::None
}

impl Run {
    pub(super) fn new(request: RunRequest, job: Job, terms: Terms) -> Result<Self, SandboxError> {
        Ok(Self {
            request,
            job,
            needs: needs_from(&terms.needs, Needs::default())?,
            started: SystemTime::now(),
            layout: Mutex::new(terms.layout.clone()),
            terms,
            cell: OnceLock::new(),
            stage: Mutex::new(Stage::Running),
            lapsed: Mutex::default(),
            advertised: Mutex::default(),
            notes: Mutex::default(),
            has_call_ended: AtomicBool::new(false),
            has_failed: AtomicBool::new(false),
        })
    }

    /// The same, if it started at `time` and ended with its keeper.
    pub(super) fn bygone(self, time: SystemTime) -> Self {
        Self { started: time, stage: Mutex::new(Stage::Gone), ..self }
    }

    /// Whether its git may be changing files right now. If so, the check at its end is still to come.
    pub(super) fn is_git_at_work(&self) -> bool {
        self.needs.git == GitUse::Writes && *self.stage.lock() == Stage::Running
    }

    pub(super) fn is_gone(&self) -> bool {
        *self.stage.lock() == Stage::Gone
    }

    /// How a message names it.
    pub(super) fn describe(&self) -> &'static str {
        if self.is_in_call() { "this command" } else { "what an earlier command left running" }
    }

    /// The user's programs, less any that a confined call could have written.
    pub(super) fn programs(&self) -> Programs {
        let is_in_checkout = |path: &Path| self.terms.checkouts.iter().any(|it| path.starts_with(&it.top));
        Programs::new(&self.request.variables, &|path| {
            self.terms.layout.can_write(path) || is_in_checkout(path)
        })
    }

    pub(super) fn is_harmless(&self) -> bool {
        is_harmless(&self.needs)
    }

    /// Whether it can change the real file at `path`, or could while a mount was off.
    pub(super) fn can_write(&self, path: &Path) -> bool {
        let has_lapsed = || self.lapsed.lock().iter().any(|lapsed| path.starts_with(lapsed));
        !self.is_harmless() && (self.layout.lock().can_write(path) || has_lapsed())
    }

    /// Whether a person has let its call change `path`.
    pub(super) fn is_approved(&self, path: &Path) -> bool {
        self.needs.approved_write.iter().any(|approved| path.starts_with(approved))
    }

    /// Whether its command has `text` in it, however that is quoted.
    pub(super) fn mentions(&self, text: &str) -> bool {
        let unquoted = |text: &str| text.replace(['\'', '"', '\\'], "");
        self.request.program.iter().any(|word| unquoted(word).contains(&unquoted(text)))
    }

    /// Whether its call is still under way, and not only what that left running.
    pub(super) fn is_in_call(&self) -> bool {
        !self.has_call_ended.load(Ordering::SeqCst)
    }

    pub(super) fn end_call(&self) {
        self.has_call_ended.store(true, Ordering::SeqCst);
    }

    /// Tells the model something when the call ends.
    pub(super) fn note(&self, note: String) {
        let mut notes = self.notes.lock();
        if notes.len() < MOST_NOTES && !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// As [`note`](Self::note), and the call fails.
    pub(super) fn fail(&self, note: String) {
        self.has_failed.store(true, Ordering::SeqCst);
        self.note(note);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::SeqCst)
    }

    pub(super) fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }
}
