//! The files that are covered although their folder is skipped: those that git tracks, or that a call has named.

use sayso_domain::changes::{Gap, GitPath, TreePath};

use super::git::index;
use super::objects::Objects;
use super::project::Project;
use super::tree::Tree;

fn skipped_folders(tree: &Tree) -> Vec<TreePath> {
    let skipped = tree.listings.iter().flat_map(|(folder, listing)| {
        let entries = listing.entries.iter().filter(|entry| entry.state.gap() == Some(Gap::Generated));
        entries.map(|entry| folder.child(&entry.name))
    });
    skipped.collect()
}

/// Those that the tree has.
pub(super) fn known(tree: &Tree) -> Vec<TreePath> {
    let mut paths = Vec::new();
    let mut pending = skipped_folders(tree);
    while let Some(folder) = pending.pop() {
        for entry in tree.listings.get(&folder).into_iter().flat_map(|listing| &listing.entries) {
            let list = if entry.state.is_folder() { &mut pending } else { &mut paths };
            list.push(folder.child(&entry.name));
        }
    }
    paths
}

/// Those that an index holds, and the tree lacks.
pub(super) fn newly_tracked(tree: &Tree, project: &Project, objects: &mut Objects) -> Vec<TreePath> {
    let skipped = skipped_folders(tree);
    let mut paths = Vec::new();
    for (folder, listing) in tree.listings.iter().filter(|_| !skipped.is_empty()) {
        let Some(content) = listing.get(b"index").and_then(|entry| entry.state.content()) else { continue };
        let is_index = GitPath::of(&folder.child(b"index")).is_some_and(|git| git.inner == b"index");
        let Some(bytes) = is_index.then(|| objects.read(&content.digest).ok()).flatten() else { continue };
        let hash = project.git_folder(folder).map(|git| git.hash()).unwrap_or_default();
        let top = folder.parent();
        index::each_name(&bytes, hash, |name| {
            let path = top.child(name);
            if skipped.iter().any(|it| it.holds(&path)) && tree.entry(&path).is_none() {
                paths.extend(TreePath::new(path.as_bytes()));
            }
        });
    }
    paths
}
