//! Scans when a call begins and ends, and writes each difference to the journal under whoever made it.

use std::io;
use std::time::{Duration, Instant};

use sayso_domain::Policy;
use sayso_domain::changes::{
    Call, Cause, Coverage, Intent, Loss, PathChange, Record, TreePath, add_git_context,
};

use super::calls::{Calls, OpenCall};
use super::error::StoreError;
use super::evidence::StoreEvidence;
use super::exceptions;
use super::journal::{Journal, encode};
use super::listing::Scope;
use super::objects::Objects;
use super::project::Project;
use super::scan::{Scanned, Terms, scan};
use super::store::{About, ChangeStore};
use super::tree::Tree;
use crate::FsProbe;
use crate::files::{path_text, temporary_beside};
use crate::folder::if_present;
use crate::system::now;

/// How long a call waits for the first snapshot. Saving what was done takes a little longer.
const FIRST_WAIT: Duration = Duration::from_millis(1500);

/// How long it waits for a later one. Hosts give the hook after a call 30 seconds.
const LATER_WAIT: Duration = Duration::from_secs(20);

/// A store whose lock is held.
pub(super) struct Recorder<'a> {
    pub store: &'a ChangeStore,
    pub policy: &'a Policy,
    pub project: Project,
    pub objects: Objects,
    pub journal: Journal,
    pub tree: Tree,
    pub calls: Calls,
    about: About,
    deadline: Option<Instant>,
    pub is_tree_dirty: bool,
    has_scanned_all: bool,
    _lock: fs_err::File,
}

impl ChangeStore {
    /// Makes the first snapshot or brings it up to date, however long that takes, and then prunes.
    pub fn prepare(&self, policy: &Policy) -> Result<(), StoreError> {
        self.prepare_by(policy, None)
    }

    /// As [`prepare`](Self::prepare) if the project is small. It says whether nothing is left to do.
    pub(super) fn prepare_if_quick(&self, policy: &Policy) -> bool {
        const SMALL_STORE: u64 = 8 << 20;
        let deadline = Some(Instant::now() + Duration::from_millis(200));
        self.size() < SMALL_STORE && !matches!(self.prepare_by(policy, deadline), Err(StoreError::OutOfTime))
    }

    fn prepare_by(&self, policy: &Policy, deadline: Option<Instant>) -> Result<(), StoreError> {
        let mut recorder = Recorder::open(self, policy, deadline)?;
        let shortfall = recorder.catch_up(Scope::whole(), true)?;
        recorder.save()?;
        recorder.prune_if_due()?;
        drop(recorder);
        self.remove_abandoned_stores();
        shortfall.map_or(Ok(()), Err)
    }

    /// Takes the snapshot before a call of `session`. If this succeeds, the call can be undone.
    ///
    /// [`end`](Self::end) finds the call by its `key`.
    pub fn begin(
        &self,
        policy: &Policy,
        session: &str,
        key: &str,
        intent: &Intent,
    ) -> Result<(), StoreError> {
        let top = path_text(&self.top);
        let named = intent.named.iter().filter_map(|path| TreePath::below(&top, path));
        let named: Vec<String> = named.map(|path| encode(path.as_bytes())).collect();
        if named.is_empty() && !intent.writes_anywhere {
            return self.close(policy, session);
        }
        let is_ready = self.about()?.is_ready;
        let name_the_cause = |error| match error {
            StoreError::OutOfTime if !is_ready => StoreError::NotReady,
            error => error,
        };
        let mut recorder = self.open_in_time(policy).map_err(name_the_cause)?;
        let call = Call {
            serial: 0,
            session: session.to_owned(),
            tool: intent.tool.clone(),
            text: intent.text.clone(),
            since: 0,
            writes_anywhere: intent.writes_anywhere,
        };
        let mut open = OpenCall {
            call,
            key: key.to_owned(),
            named,
            is_quiet: intent.only_records,
            awaits_answer: intent.awaits_answer,
            id: None,
        };
        let mut scope = Scope::default();
        open.widen(&mut scope);
        let shortfall = recorder.catch_up(scope, false)?;
        // A call that is begun twice, as when it is retried, ends once.
        recorder.calls.take(session, key);
        recorder.calls.retire_latest();
        // What is pending is marked so, but a folder that was not reached would seem to be this call's work.
        if !matches!(shortfall, Some(StoreError::OutOfTime)) {
            open.call.serial = u64::try_from(now().as_micros()).unwrap_or(u64::MAX);
            open.call.since = recorder.calls.next;
            recorder.calls.latest = Some(open);
        }
        recorder.save()?;
        shortfall.map(name_the_cause).map_or(Ok(()), Err)
    }

    /// Closes the latest call if it is of `session` and has not ended. Otherwise it makes no scan.
    pub fn close(&self, policy: &Policy, session: &str) -> Result<(), StoreError> {
        let is_open = |calls: &Calls| calls.latest.as_ref().is_some_and(|open| open.call.session == session);
        if is_open(&self.calls()?) {
            let mut recorder = self.open_in_time(policy)?;
            if is_open(&recorder.calls) {
                recorder.catch_up(Scope::default(), false)?;
                recorder.calls.retire_latest();
                recorder.save()?;
            }
        }
        Ok(())
    }

    /// Takes the snapshot after a call, and returns what the session should hear about lost work.
    pub fn end(&self, policy: &Policy, session: &str, key: &str) -> Result<Vec<String>, StoreError> {
        let mut seen = self.calls()?;
        if seen.take(session, key).is_none() && seen.take_untold(session).is_empty() {
            return Ok(Vec::new());
        }
        let mut recorder = Recorder::open(self, policy, Some(Instant::now() + LATER_WAIT))?;
        let was_latest = recorder.calls.latest.as_ref().is_some_and(|open| open.key == key);
        if let Some(open) = recorder.calls.take(session, key) {
            recorder.finish(open, was_latest)?;
        }
        let untold = recorder.calls.take_untold(session);
        recorder.save()?;
        // The change is recorded. A store that cannot be pruned says so when it is full.
        recorder.prune_if_due().ok();
        Ok(untold)
    }

    /// Notes that a call never ran, so that nothing is put down to it.
    pub fn cancel(&self, session: &str, key: &str) -> Result<(), StoreError> {
        if self.calls()?.take(session, key).is_some() {
            let _lock = self.lock(Some(Instant::now() + LATER_WAIT))?;
            let mut calls = self.calls()?;
            calls.take(session, key);
            self.calls_file().write(&calls)?;
        }
        Ok(())
    }

    /// Records what a call that has not ended has done so far.
    pub fn refresh(&self, policy: &Policy) -> Result<(), StoreError> {
        if self.calls()?.latest.is_some() {
            let mut recorder = Recorder::open(self, policy, None)?;
            recorder.catch_up(Scope::default(), false)?;
            recorder.calls.retire_latest();
            recorder.save()?;
        }
        Ok(())
    }

    fn open_in_time<'a>(&'a self, policy: &'a Policy) -> Result<Recorder<'a>, StoreError> {
        let wait = if self.about()?.is_ready { LATER_WAIT } else { FIRST_WAIT };
        Recorder::open(self, policy, Some(Instant::now() + wait))
    }
}

impl<'a> Recorder<'a> {
    pub(super) fn open(
        store: &'a ChangeStore,
        policy: &'a Policy,
        deadline: Option<Instant>,
    ) -> Result<Self, StoreError> {
        let lock = store.lock(deadline)?;
        let mut about = store.about()?;
        let days = policy.settings().undo.days();
        let was_checkout = about.was_checkout || store.top.join(".git").exists();
        if (about.days, about.was_checkout) != (days, was_checkout) || about.project.is_empty() {
            about = About { project: path_text(&store.top), days, was_checkout, ..about };
            store.about_file().write(&about)?;
        }
        let objects = Objects::new(&store.folder);
        let journal = Journal::new(&store.folder);
        let mut calls = store.calls()?;
        if calls.next == 0 {
            calls.pruned = (0, now().as_secs());
            calls.next = journal.numbers()?.last().map_or(1, |last| last + 1);
        }
        // A killed process may have written records and not counted them.
        while journal.has(calls.next) {
            calls.next += 1;
        }
        let tree = if_present(fs_err::read(store.folder.join("tree")))?.and_then(|it| Tree::decode(&it));
        if tree.is_none() {
            let lost = calls.latest.take().map(|open| open.call);
            let line = |call: &Call| {
                format!(
                    "CANNOT BE UNDONE: the snapshot before `{:.80}` was damaged.",
                    sayso_domain::printable(&call.text)
                )
            };
            calls.untold.extend(lost.map(|call| (call.session.clone(), line(&call))));
        }
        let mut tree = tree.unwrap_or_default();
        if objects.pack_bytes()? < tree.pack_bytes {
            tree.unsettle();
        }
        let project = Project::open(&store.top)?;
        Ok(Self {
            store,
            policy,
            project,
            objects,
            journal,
            tree,
            calls,
            about,
            deadline,
            is_tree_dirty: false,
            has_scanned_all: false,
            _lock: lock,
        })
    }

    fn coverage(&self) -> Coverage<'a> {
        Coverage::new(self.policy, &FsProbe, path_text(&self.store.top))
    }

    pub(super) fn scan(&mut self, scope: &Scope, judges_again: bool) -> io::Result<Scanned> {
        if !scope.is_whole {
            return self.scan_only(scope, judges_again);
        }
        let mut wider = scope.clone();
        exceptions::known(&self.tree).iter().for_each(|path| wider.add(path));
        let mut scanned = self.scan_only(&wider, judges_again)?;
        if scanned.may_track_more {
            let mut tracked = Scope::default();
            exceptions::newly_tracked(&self.tree, &self.project, &mut self.objects)
                .iter()
                .for_each(|it| tracked.add(it));
            let more = self.scan_only(&tracked, false)?;
            scanned.changes.extend(more.changes);
            scanned.shortfall = scanned.shortfall.or(more.shortfall);
        }
        Ok(scanned)
    }

    fn scan_only(&mut self, scope: &Scope, judges_again: bool) -> io::Result<Scanned> {
        let state = fs_err::canonicalize(&self.store.state)?;
        let terms = Terms {
            scope,
            coverage: &self.coverage(),
            hidden: TreePath::below(&path_text(&self.store.top), &path_text(&state)),
            deadline: self.deadline,
            most_bytes: self.policy.settings().undo.most_bytes(),
            judges_again,
        };
        let scanned = scan(&self.project, &mut self.objects, &mut self.tree, &terms);
        self.objects.flush()?;
        self.is_tree_dirty |= scanned.is_dirty;
        self.has_scanned_all |= scope.is_whole && scanned.shortfall.is_none();
        Ok(scanned)
    }

    /// Scans `scope`, and whatever the latest call may have written, and records what differs.
    pub(super) fn catch_up(
        &mut self,
        mut scope: Scope,
        judges_again: bool,
    ) -> io::Result<Option<StoreError>> {
        self.calls.latest.iter().for_each(|open| open.widen(&mut scope));
        let Scanned { changes, shortfall, .. } = self.scan(&scope, judges_again)?;
        self.attribute(changes)?;
        Ok(shortfall)
    }

    /// Records `changes` as the latest call's, as far as it could have made them.
    pub(super) fn attribute(&mut self, mut changes: Vec<PathChange>) -> io::Result<()> {
        if let Some(mut open) = self.calls.latest.take_if(|open| open.is_recent(now()) && !open.awaits_answer)
        {
            let own = take_own(&open, &mut changes);
            if !own.is_empty() {
                self.record_call(&mut open, own, false)?;
            }
            self.calls.latest = Some(open);
        }
        if !changes.is_empty() {
            self.record(Cause::Nobody, changes, false)?;
        }
        Ok(())
    }

    fn finish(&mut self, mut open: OpenCall, was_latest: bool) -> io::Result<()> {
        let mut scope = Scope::default();
        open.widen(&mut scope);
        let Scanned { mut changes, shortfall, .. } = self.scan(&scope, false)?;
        let own = take_own(&open, &mut changes);
        if (!was_latest || open.awaits_answer) && open.call.writes_anywhere {
            self.claim_unowned(&mut open);
        }
        // The end of a call during which anything was recorded says that it was running then.
        if !own.is_empty() || self.calls.next > open.call.since {
            self.record_call(&mut open, own, true)?;
        }
        if let Some(shortfall) = shortfall {
            let line = format!("Some of what this call changed cannot be undone: {shortfall}.");
            self.calls.untold.push((open.call.session, line));
        }
        self.attribute(changes)
    }

    /// What was put down to nobody while `open` ran is its work, so its session hears of any loss.
    fn claim_unowned(&mut self, open: &mut OpenCall) {
        for number in open.call.since..self.calls.next {
            if self.journal.record(number).is_some_and(|record| record.cause == Cause::Nobody) {
                let changes = self.journal.changes(number).unwrap_or_default();
                self.tell_of_loss(open, number, &changes, true);
            }
        }
    }

    fn record_call(&mut self, open: &mut OpenCall, changes: Vec<PathChange>, is_end: bool) -> io::Result<()> {
        let (record, changes) = self.record(Cause::Call(open.call.clone()), changes, is_end)?;
        self.tell_of_loss(open, record.number, &changes, is_end);
        Ok(())
    }

    fn tell_of_loss(&mut self, open: &mut OpenCall, number: u64, changes: &[PathChange], has_ended: bool) {
        let id = *open.id.get_or_insert(number);
        if !open.is_quiet {
            let coverage = self.coverage();
            let evidence =
                StoreEvidence::new(&self.project, &mut self.objects, &self.tree, &coverage, changes);
            let loss = Loss::of(id, &open.call, &open.named_paths(), changes, &evidence);
            let loss = if has_ended { loss } else { loss.and_then(Loss::without_overwriting) };
            self.calls.advertised.extend(loss.as_ref().map(|_| id));
            self.calls.untold.extend(loss.map(|loss| (open.call.session.clone(), loss.to_string())));
        }
    }

    fn record(
        &mut self,
        cause: Cause,
        changes: Vec<PathChange>,
        is_end: bool,
    ) -> io::Result<(Record, Vec<PathChange>)> {
        let (record, changes) = self.compose(self.calls.next, cause, changes);
        let record = Record { is_end, ..record };
        self.journal.write(&record, &changes, false)?;
        self.calls.journal_bytes += self.journal.size_of(record.number);
        self.calls.next += 1;
        Ok((record, changes))
    }

    /// The record of `changes`, and its lines.
    pub(super) fn compose(
        &self,
        number: u64,
        cause: Cause,
        mut changes: Vec<PathChange>,
    ) -> (Record, Vec<PathChange>) {
        add_git_context(&mut changes, |path| self.tree.state(path));
        changes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        (Record { number, at: now(), cause, paths: changes.len(), is_end: false }, changes)
    }

    pub(super) fn save(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_tree_dirty) {
            self.tree.pack_bytes = self.objects.pack_bytes()?;
            let path = self.store.folder.join("tree");
            let mut temporary = temporary_beside(&path, b"")?;
            self.tree.write(&mut temporary)?;
            temporary.persist(path)?;
        }
        self.store.calls_file().write(&self.calls)?;
        // Calls wait longer for a store that is ready, so this comes last.
        if self.has_scanned_all && !std::mem::replace(&mut self.about.is_ready, true) {
            self.store.about_file().write(&self.about)?;
        }
        Ok(())
    }
}

/// Removes from `changes` those that `open` could have made. A file tool makes the folders above its file too.
fn take_own(open: &OpenCall, changes: &mut Vec<PathChange>) -> Vec<PathChange> {
    if open.call.writes_anywhere {
        return std::mem::take(changes);
    }
    let lower = |path: &TreePath| TreePath::new(path.as_bytes().to_ascii_lowercase()).unwrap_or_default();
    let named: Vec<TreePath> = open.named_paths().iter().map(lower).collect();
    changes.extract_if(.., |change| named.iter().any(|named| lower(&change.path).holds(named))).collect()
}
