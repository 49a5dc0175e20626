//! The folders that a store covers: a project, and git's folder if that lies outside it.

use std::io;
use std::path::Path;

use sayso_domain::GitFolders;
use sayso_domain::changes::{LINKED_GIT_FOLDER, TreePath};

use super::git::GitFolder;
use crate::FsProbe;
use crate::files::path_text;
use crate::folder::Folder;

pub(super) struct Project {
    pub top: Folder,
    linked: Option<GitFolder>,
}

impl Project {
    pub(super) fn open(top: &Path) -> io::Result<Self> {
        let linked =
            GitFolders::of(&path_text(top), &FsProbe).filter(GitFolders::is_worktree).and_then(|folders| {
                let (own, common) = (Path::new(&folders.own), Path::new(&folders.common));
                let worktree = own.file_name()?.as_encoded_bytes().into();
                let (own, common) = (Folder::open(own).ok()?, Folder::open(common).ok()?);
                Some(GitFolder { own, common, worktree: Some(worktree) })
            });
        Ok(Self { top: Folder::open(top)?, linked })
    }

    pub(super) fn is_linked_worktree(&self) -> bool {
        self.linked.is_some()
    }

    /// The open folder that `path` starts from, and the rest of it.
    fn start<'p>(&self, path: &'p TreePath) -> (&Folder, &'p [u8]) {
        match self.linked.as_ref().zip(path.as_bytes().strip_prefix(LINKED_GIT_FOLDER)) {
            Some((linked, rest)) => (&linked.own, rest.strip_prefix(b"/").unwrap_or(rest)),
            None => (&self.top, path.as_bytes()),
        }
    }

    pub(super) fn folder(&self, path: &TreePath) -> io::Result<Folder> {
        let (start, rest) = self.start(path);
        start.descend(rest)
    }

    /// As [`folder`](Self::folder), and quicker if `path` still has this `inode`.
    pub(super) fn reach(&self, path: &TreePath, inode: u64) -> io::Result<Folder> {
        let (start, rest) = self.start(path);
        start.reach(rest, inode)
    }

    pub(super) fn git_folder(&self, path: &TreePath) -> io::Result<GitFolder> {
        let own = self.folder(path)?;
        Ok(match self.linked.as_ref().filter(|_| path.as_bytes() == LINKED_GIT_FOLDER) {
            Some(it) => GitFolder { own, common: it.common.descend(b"")?, worktree: it.worktree.clone() },
            None => GitFolder { common: own.descend(b"")?, own, worktree: None },
        })
    }
}
