//! Where a repository's own files are, found without running git.

use std::sync::OnceLock;

use super::probe::{Entry, PathProbe};
use super::resolver::Resolver;
use crate::model::workspace::Workspace;
use crate::text::path_text;

/// A repository's folders, with their links resolved. They are the same one except in a linked worktree.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GitFolders {
    /// It holds the checkout's `HEAD` and index.
    pub own: String,
    /// It holds the config, the hooks, the objects and the branches.
    pub common: String,
    /// Whether the repository itself says that the checkout is its worktree or submodule.
    ///
    /// Anyone can write a `.git` file that names another project's repository, so only this shows that it is one.
    pub names_checkout: bool,
}

impl GitFolders {
    /// The folders of the checkout whose `.git` lies in the absolute folder `top`.
    pub fn of(top: &str, probe: &dyn PathProbe) -> Option<Self> {
        Resolver::new(probe, &Workspace::new(top), &OnceLock::new()).git_folders(top)
    }

    /// Whether the checkout is a linked worktree that the repository knows.
    pub fn is_worktree(&self) -> bool {
        self.names_checkout && path_text::parent(&self.own) == path_text::child(&self.common, "worktrees")
    }

    /// The branch that is checked out, if one is.
    pub fn branch(&self, probe: &dyn PathProbe) -> Option<String> {
        let head = probe.small_text(&path_text::child(&self.own, "HEAD"))?;
        Some(head.strip_prefix("ref: refs/heads/")?.trim().to_owned())
    }
}

impl Resolver<'_> {
    /// The nearest folder at or above the resolved `folder` that holds a `.git`, short of the file system's root.
    pub(crate) fn checkout_around<'f>(&self, folder: &'f str) -> Option<&'f str> {
        std::iter::successors(Some(folder), |folder| Some(path_text::parent(folder)))
            .take_while(|folder| folder.len() > 1)
            .find(|folder| self.resolve(&path_text::child(folder, ".git")).exists())
    }

    pub(crate) fn git_folders(&self, top: &str) -> Option<GitFolders> {
        let top = &self.resolve(top).path;
        let dot_git = path_text::child(top, ".git");
        let real = self.resolve(&dot_git);
        let own = match real.entry {
            Entry::Folder => real.path.clone(),
            _ => self.path_named_in(&real.path, "gitdir: ", top)?,
        };
        let named_in =
            |file: &str, label: &str| self.path_named_in(&path_text::child(&own, file), label, &own);
        let holds_own = |folder: &String| path_text::parent(&own) == path_text::child(folder, "worktrees");
        Some(GitFolders {
            common: named_in("commondir", "").filter(holds_own).unwrap_or_else(|| own.clone()),
            names_checkout: named_in("gitdir", "") == Some(dot_git)
                || self.worktree_setting(&own).as_ref() == Some(top),
            own,
        })
    }

    /// The real path in `file`, after `label`. It may be relative to `folder`. As in git, a space is part of it.
    pub(crate) fn path_named_in(&self, file: &str, label: &str, folder: &str) -> Option<String> {
        self.existing(self.small_text(file)?.trim_end_matches(['\r', '\n']).strip_prefix(label)?, folder)
    }

    fn worktree_setting(&self, folder: &str) -> Option<String> {
        let config = self.small_text(&path_text::child(folder, "config"))?;
        self.existing(config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?, folder)
    }

    fn existing(&self, path: &str, folder: &str) -> Option<String> {
        let real = self.resolve(&path_text::join(self.platform(), folder, path));
        real.exists().then(|| real.path.clone())
    }
}
