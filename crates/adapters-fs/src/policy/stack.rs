//! The folders whose policies make up the project's scopes.

use std::path::{Path, PathBuf};

use sayso_authority::protection::PROJECT_POLICIES;

use crate::inputs::Inputs;
use crate::project::upward;
use crate::repository::Checkout;

/// A folder that may hold a project's policy and agent files.
pub(super) struct Level {
    pub folder: PathBuf,
    /// For a folder of a worktree: the same folder of the main checkout, whose files stand in for missing ones.
    pub in_main: Option<PathBuf>,
    /// Whether it lies above both the root and its repository, where trusting "this project" does not reach.
    pub is_outer: bool,
}

pub(super) struct Stack {
    /// Outermost first.
    pub levels: Vec<Level>,
    /// The checkout that holds the root, and then another of the same repository if the working folder is there.
    pub checkouts: Vec<Checkout>,
}

impl Stack {
    /// From the top of the repository down to `root`, and on to `working_folder`.
    pub(super) fn find(root: &Path, working_folder: &Path, home: Option<&Path>, inputs: &mut Inputs) -> Self {
        let mut above = upward(root, home);
        if above.is_empty() {
            above.push(root);
        }
        let checkout = Checkout::around(above.iter().copied(), inputs);
        let top = checkout.as_ref().map_or(root, |checkout| &checkout.top).to_owned();
        let mut stack = Self { levels: Vec::new(), checkouts: checkout.into_iter().collect() };
        stack.descend(&top, root);

        let outer = above.into_iter().filter(|folder| !folder.starts_with(&top));
        let outer = outer.map(|folder| Level { folder: folder.to_owned(), in_main: None, is_outer: true });
        if stack.checkouts.is_empty() {
            stack.levels.splice(0..0, outer.rev());
        } else if !stack.levels.iter().any(|level| level.holds_policy(inputs)) {
            // A folder of repositories may hold one policy for those that have none.
            stack.levels.splice(0..0, outer.into_iter().find(|level| level.holds_policy(inputs)));
        }

        if working_folder != root {
            stack.follow(&top, working_folder, home, inputs);
        }
        stack
    }

    fn follow(&mut self, top: &Path, working_folder: &Path, home: Option<&Path>, inputs: &mut Inputs) {
        let there = Checkout::around(upward(working_folder, home).into_iter(), inputs);
        let is_other_worktree = |there: &Checkout| {
            self.checkouts.first().is_some_and(|here| here != there && here.identity() == there.identity())
        };
        match there.filter(is_other_worktree) {
            Some(worktree) => {
                let top = worktree.top.clone();
                self.checkouts.push(worktree);
                self.descend(&top, working_folder);
            }
            None => self.descend(top, working_folder),
        }
    }

    /// Adds the folders from `top` down to `bottom`, which lie in the checkout that was found last.
    fn descend(&mut self, top: &Path, bottom: &Path) {
        let folders: Vec<&Path> = bottom.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        for folder in folders.into_iter().rev() {
            if self.levels.iter().all(|level| level.folder != folder) {
                let in_main = self.checkouts.last().and_then(|checkout| checkout.in_main(folder));
                self.levels.push(Level { folder: folder.to_owned(), in_main, is_outer: false });
            }
        }
    }
}

impl Level {
    /// The folder whose `name` counts here, if there is one. What cannot be reached counts, and is reported.
    pub(super) fn holder_of(&self, name: impl AsRef<Path>, inputs: &mut Inputs) -> Option<&Path> {
        let mut folders = [Some(&self.folder), self.in_main.as_ref()].into_iter().flatten();
        folders.find(|folder| inputs.reaches(&folder.join(&name)).unwrap_or(true)).map(PathBuf::as_path)
    }

    pub(super) fn holds_policy(&self, inputs: &mut Inputs) -> bool {
        PROJECT_POLICIES.iter().any(|name| self.holder_of(name, inputs).is_some())
    }
}
