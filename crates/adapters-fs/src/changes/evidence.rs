//! What the store and git's indexes say about the files that a call destroyed.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use sayso_domain::changes::{Content, Coverage, Evidence, GitPath, PathChange, State, TreePath, Verb};

use super::git::{Hash, index};
use super::objects::Objects;
use super::project::Project;
use super::tree::Tree;

#[derive(Default)]
struct Staged {
    hashes: BTreeSet<Hash>,
    /// The first 16 bytes of each name, which is enough to tell them apart.
    objects: FxHashSet<[u8; 16]>,
}

pub(super) struct StoreEvidence<'a, 'p> {
    project: &'a Project,
    objects: RefCell<&'a mut Objects>,
    tree: &'a Tree,
    coverage: &'a Coverage<'p>,
    changes: &'a [PathChange],
    staged: OnceCell<Staged>,
}

impl<'a, 'p> StoreEvidence<'a, 'p> {
    pub(super) fn new(
        project: &'a Project,
        objects: &'a mut Objects,
        tree: &'a Tree,
        coverage: &'a Coverage<'p>,
        changes: &'a [PathChange],
    ) -> Self {
        Self { project, objects: RefCell::new(objects), tree, coverage, changes, staged: OnceCell::new() }
    }

    /// What every index holds now. After a switch or a merge, the commit before it holds what the old index did.
    fn read_staged(&self) -> Staged {
        let is_index = |path: &TreePath| GitPath::of(path).is_some_and(|git| git.inner == b"index");
        let has_moved = self.changes.iter().any(|change| {
            matches!(change.after, State::Reference(_))
                && !change.is_context()
                && change.verb() == Verb::Changed
        });
        let earlier = self.changes.iter().filter(|_| has_moved).map(|it| (it.path.clone(), &it.before));
        let present =
            self.tree.listings.iter().filter_map(|(folder, listing)| {
                Some((folder.child(b"index"), &listing.get(b"index")?.state))
            });
        let mut staged = Staged::default();
        for (path, state) in present.chain(earlier).filter(|(path, _)| is_index(path)) {
            let Some(bytes) = state.content().and_then(|content| self.bytes(content)) else { continue };
            let hash = self.project.git_folder(&path.parent()).map(|git| git.hash()).unwrap_or_default();
            staged.hashes.insert(hash);
            // A usual entry has about this many bytes.
            staged.objects.reserve(bytes.len() / 96);
            staged.objects.extend(index::staged(&bytes, hash).filter_map(<[u8]>::first_chunk));
        }
        staged
    }
}

impl Evidence for StoreEvidence<'_, '_> {
    fn is_in_git(&self, content: &Content) -> bool {
        let staged = self.staged.get_or_init(|| self.read_staged());
        let is_staged =
            |name: Vec<u8>| name.first_chunk().is_some_and(|start| staged.objects.contains(start));
        let holds = |bytes: Vec<u8>| staged.hashes.iter().any(|hash| is_staged(hash.of_blob(&bytes)));
        !staged.objects.is_empty() && self.bytes(content).is_some_and(holds)
    }

    fn has_commit(&self, folder: &TreePath, name: &[u8]) -> bool {
        self.project.git_folder(folder).is_ok_and(|git| git.has_object(name))
    }

    fn is_ignored(&self, file: &TreePath) -> bool {
        self.coverage.is_ignored(file)
    }

    fn bytes(&self, content: &Content) -> Option<Vec<u8>> {
        self.objects.borrow_mut().read(&content.digest).ok()
    }
}
