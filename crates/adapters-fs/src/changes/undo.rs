//! Plans an undo, carries it out, and records it as a change of its own.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use sayso_domain::Policy;
use sayso_domain::changes::{
    Cause, Change, Content, Digest, GitPath, Left, Obstacle, PathChange, Present, State, Step, TreePath,
    UndoPlan,
};

use super::error::StoreError;
use super::git::index;
use super::listing::Scope;
use super::objects::Objects;
use super::recording::Recorder;
use super::restore::Restorer;
use super::staging::Staging;
use super::store::ChangeStore;

/// What is to be undone.
#[derive(Debug, Clone, Copy)]
pub struct UndoRequest<'a> {
    /// The changes.
    pub changes: &'a [&'a Change],
    /// If there are any, only these paths and what lies below them.
    pub only: &'a [TreePath],
}

/// What an undo did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Undone {
    /// The id of the undo's own change, unless it put nothing back.
    pub id: Option<u64>,
    /// What it put back.
    pub steps: Vec<Step>,
    /// What it left.
    pub left: Vec<Left>,
}

/// The project as a recorder has just seen it.
struct Seen<'a, 'r> {
    recorder: &'a Recorder<'r>,
    objects: RefCell<Objects>,
    /// What each index that was asked about holds.
    staged: RefCell<HashMap<Digest, HashSet<Vec<u8>>>>,
}

impl Present for Seen<'_, '_> {
    fn is_staged(&self, folder: &TreePath, index: &Content, content: &Content) -> bool {
        let hash = self.recorder.project.git_folder(folder).map(|git| git.hash()).unwrap_or_default();
        let read = |content: &Content| self.objects.borrow_mut().read(&content.digest);
        let mut staged = self.staged.borrow_mut();
        let names = staged.entry(index.digest).or_insert_with(|| {
            index::staged(&read(index).unwrap_or_default(), hash).map(<[u8]>::to_vec).collect()
        });
        read(content).is_ok_and(|bytes| names.contains(&hash.of_blob(&bytes)))
    }

    fn state(&self, path: &TreePath) -> Option<State> {
        self.recorder.tree.state(path)
    }

    fn children(&self, folder: &TreePath) -> Vec<TreePath> {
        // One that cannot be listed is removed only if the system finds it empty.
        let names =
            self.recorder.project.folder(folder).and_then(|folder| folder.names()).unwrap_or_default();
        names.iter().map(|name| folder.child(name)).collect()
    }
}

impl Recorder<'_> {
    /// Looks at the paths of `request` as they are now, and plans from there.
    fn plan(&mut self, request: UndoRequest<'_>) -> Result<UndoPlan, StoreError> {
        let changes = self.store.steps_of(request.changes)?;
        let scope = scope_of(changes.iter().map(|change| &change.path));
        // A file that could not be kept is marked so, and the plan leaves it.
        self.catch_up(scope, false).map_err(StoreError::NotKept)?;
        self.calls.retire_latest();
        self.save().map_err(StoreError::NotKept)?;
        let objects = RefCell::new(Objects::new(&self.store.folder));
        Ok(UndoPlan::new(
            &changes,
            request.only,
            &Seen { recorder: self, objects, staged: RefCell::default() },
        ))
    }
}

fn scope_of<'p>(paths: impl Iterator<Item = &'p TreePath>) -> Scope {
    let mut scope = Scope::default();
    for path in paths {
        scope.add(path);
        if let Some(git) = GitPath::of(path) {
            [&b"HEAD"[..], b"index", b"refs"].iter().for_each(|name| scope.add(&git.folder.child(name)));
        }
    }
    scope
}

impl ChangeStore {
    /// What undoing `request` would do now. The project is not touched.
    pub fn plan_undo(&self, policy: &Policy, request: UndoRequest<'_>) -> Result<UndoPlan, StoreError> {
        Recorder::open(self, policy, None)?.plan(request)
    }

    /// Takes those steps of the `approved` plan that still hold. `progress` hears how much is done, out of how much.
    pub fn undo(
        &self,
        policy: &Policy,
        request: UndoRequest<'_>,
        approved: &UndoPlan,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Undone, StoreError> {
        let mut recorder = Recorder::open(self, policy, None)?;
        let UndoPlan { mut steps, mut left } = recorder.plan(request)?;
        // A person may take a long time to say yes, and the project goes on changing.
        let approved: BTreeMap<&TreePath, &Step> = approved.steps.iter().map(|it| (&it.path, it)).collect();
        let is_new = |step: &Step| approved.get(&step.path) != Some(&step);
        let moved: BTreeSet<TreePath> =
            steps.iter().filter(|it| is_new(it)).flat_map(|it| it.checkout.clone()).collect();
        let is_unapproved =
            |step: &mut Step| is_new(step) || step.checkout.as_ref().is_some_and(|it| moved.contains(it));
        let unapproved = steps.extract_if(.., is_unapproved);
        left.extend(unapproved.map(|step| Left { path: step.path, obstacle: Obstacle::ChangedSince }));

        if steps.is_empty() {
            return Ok(Undone { id: None, steps, left });
        }

        let done = Cell::new(0);
        let advance = || progress(done.replace(done.get() + 1) + 1, 2 * steps.len());
        let staging = Staging::new(&self.folder, &self.top)?;
        let id = recorder.calls.next;
        let cause = |is_whole| Cause::Undo { of: request.changes.iter().map(|it| it.id).collect(), is_whole };
        let as_change = |step: &Step| PathChange {
            path: step.path.clone(),
            before: step.from.clone(),
            after: step.to.clone(),
        };
        let (record, intended) = recorder.compose(id, cause(false), steps.iter().map(as_change).collect());

        let mut restorer = Restorer::new(&recorder.project, &mut recorder.objects, &recorder.tree, &staging);
        restorer.prepare(&steps, &advance)?;
        // If this process is killed from here on, the record holds on to all that it has displaced.
        recorder.journal.write(&record, &intended, true)?;
        recorder.calls.next += 1;
        let failed = restorer.apply(&steps, &advance);
        drop(staging);

        let planned: BTreeSet<&TreePath> = steps.iter().map(|step| &step.path).collect();
        let mut others = recorder.scan(&scope_of(planned.iter().copied()), false)?.changes;
        let own: Vec<PathChange> = others.extract_if(.., |change| planned.contains(&change.path)).collect();
        let is_whole = request.only.is_empty()
            && failed.len() < steps.len()
            && !failed.iter().any(|it| matches!(it.obstacle, Obstacle::Failed(_)));
        let (record, own) = recorder.compose(id, cause(is_whole), own);
        recorder.journal.write(&record, &own, true)?;
        recorder.calls.journal_bytes += recorder.journal.size_of(id);
        recorder.attribute(others)?;
        recorder.save()?;

        let not_taken: BTreeSet<&TreePath> = failed.iter().map(|left| &left.path).collect();
        steps.retain(|step| !not_taken.contains(&step.path));
        left.extend(failed);
        left.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Undone { id: (!steps.is_empty()).then_some(id), steps, left })
    }
}
