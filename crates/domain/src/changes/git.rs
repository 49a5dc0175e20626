//! The part that each file in git's folder plays in an undo.

use std::collections::BTreeSet;

use super::path::TreePath;
use super::state::{PathChange, State};

/// Stands for the git folder of a linked worktree, which lies outside the project. No real name holds a NUL.
pub const LINKED_GIT_FOLDER: &[u8] = b".git\0";

/// The names at the top of git's folder. A name that is not listed belongs to the archive.
const ROLES: [(GitRole, &[&str]); 4] = [
    (GitRole::Setting, &["config", "config.worktree", "hooks", "info"]),
    (
        GitRole::Checkout,
        &[
            "CHERRY_PICK_HEAD",
            "HEAD",
            "MERGE_AUTOSTASH",
            "MERGE_HEAD",
            "MERGE_MODE",
            "MERGE_MSG",
            "REBASE_HEAD",
            "REVERT_HEAD",
            "SQUASH_MSG",
            "index",
            "rebase-apply",
            "rebase-merge",
            "reftable",
            "sequencer",
        ],
    ),
    (
        GitRole::Passing,
        &["AUTO_MERGE", "COMMIT_EDITMSG", "FETCH_HEAD", "ORIG_HEAD", "gc.log", "gc.pid", "packed-refs"],
    ),
    (GitRole::Archive, &["lfs", "logs", "objects", "refs", "worktrees"]),
];

/// What a path in git's folder is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GitRole {
    /// The config or a hook, which is treated like any file of the project.
    Setting,
    /// `HEAD`, the index, or the state of a merge or a rebase. These go back together or not at all.
    Checkout,
    /// A branch or a tag, whether git keeps it loose or packed.
    Reference,
    /// One stash, as `refs/stash/COMMIT`.
    Stash,
    /// An object, a log, or a copy of a remote's branch. It comes back if deleted, and undo never changes it.
    Archive,
    /// A lock or a cache, which no scan records.
    Passing,
}

/// A path that lies in a git folder, or is one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitPath<'a> {
    /// The git folder. A submodule has its own, below `modules`.
    pub folder: TreePath,
    /// The rest of the path.
    pub inner: &'a [u8],
    /// What it is for.
    pub role: GitRole,
}

impl<'a> GitPath<'a> {
    /// `path` as git sees it, if it lies in a git folder. A file named `.git` is an ordinary file.
    pub fn of(path: &'a TreePath) -> Option<Self> {
        let bytes = path.as_bytes();
        let mut names = path.names();
        let mut start = 0;
        loop {
            let name = names.next()?;
            start += name.len() + 1;
            if name == b".git" || name == LINKED_GIT_FOLDER {
                break;
            }
        }
        if bytes.get(start..)?.starts_with(b"modules/") {
            // A submodule's name may hold slashes, so its folder ends where a name of git's own begins.
            let lengths = names.enumerate().take_while(|(at, name)| *at < 2 || listed_role(name).is_none());
            start += lengths.map(|(_, name)| name.len() + 1).sum::<usize>();
        }
        let inner = bytes.get(start..).unwrap_or_default();
        let role = if bytes.ends_with(b".lock") { GitRole::Passing } else { role_of(inner) };
        Some(Self { folder: TreePath::new(&bytes[..start - 1])?, inner, role })
    }

    /// Whether it lies below `refs`.
    pub fn is_ref(&self) -> bool {
        self.inner.starts_with(b"refs/")
    }

    /// What it is, for a person: `branch main`, `the index`.
    pub fn description(&self) -> String {
        let inner = TreePath::new(self.inner).unwrap_or_default().to_string();
        let kinds = [("worktrees/", "worktree"), ("refs/heads/", "branch"), ("refs/tags/", "tag")];
        let named =
            kinds.iter().find_map(|(start, kind)| Some(format!("{kind} {}", inner.strip_prefix(start)?)));
        let what = match inner.strip_prefix("refs/stash/") {
            Some(commit) => format!("stash {commit:.7}"),
            None => named.unwrap_or_else(|| format!("git's {inner}")),
        };
        match self.folder.parent() {
            repository if repository.is_top() => what,
            _ if self.folder.name() != b".git" => format!("{what} in {}", self.folder),
            repository => format!("{what} in {repository}"),
        }
    }
}

fn listed_role(name: &[u8]) -> Option<GitRole> {
    ROLES.iter().find(|(_, names)| names.iter().any(|it| it.as_bytes() == name)).map(|(role, _)| *role)
}

fn role_of(inner: &[u8]) -> GitRole {
    const PASSING_OBJECTS: [&[u8]; 5] =
        [b"tmp_", b".tmp-", b"incoming-", b"commit-graph", b"multi-pack-index"];
    let is_passing = |name: &[u8]| PASSING_OBJECTS.iter().any(|start| name.starts_with(start));
    let mut names = inner.split(|byte| *byte == b'/');
    match names.next().unwrap_or_default() {
        _ if matches!(inner, b"info/refs" | b"logs/refs/stash" | b"refs/stash") => GitRole::Passing,
        b"objects" if names.any(is_passing) => GitRole::Passing,
        _ if inner.starts_with(b"refs/stash/") => GitRole::Stash,
        _ if inner.starts_with(b"refs/remotes/") => GitRole::Archive,
        _ if inner.starts_with(b"refs/") => GitRole::Reference,
        first => listed_role(first).unwrap_or(GitRole::Archive),
    }
}

/// The branch that a `HEAD` in this state names.
pub(super) fn branch_of(folder: &TreePath, head: &State) -> Option<TreePath> {
    let State::Reference(text) = head else { return None };
    Some(folder.child(TreePath::new(text.strip_prefix(b"ref: ")?)?.as_bytes()))
}

/// If `changes` touch a checkout, adds the parts of it that they left alone, in the state that `now` gives.
///
/// An index from before a later commit would stage the reverse of that commit. With these, an undo notices.
pub fn add_git_context(changes: &mut Vec<PathChange>, now: impl Fn(&TreePath) -> Option<State>) {
    let mut context = BTreeSet::new();
    for change in changes.iter() {
        let Some(git) = GitPath::of(&change.path) else { continue };
        let head = git.folder.child(b"HEAD");
        let branch = || branch_of(&git.folder, &now(&head)?);
        if git.role == GitRole::Checkout
            || (git.role == GitRole::Reference && branch().as_ref() == Some(&change.path))
        {
            context.extend(branch());
            context.extend(branch_of(&git.folder, &change.before).filter(|_| change.path == head));
            context.extend([git.folder.child(b"index"), head]);
        }
    }
    for change in changes.iter() {
        context.remove(&change.path);
    }
    changes.extend(context.into_iter().filter_map(|path| {
        let state = now(&path)?;
        Some(PathChange { path, before: state.clone(), after: state })
    }));
}

/// The linked worktrees that `changes` removed, and whose files lay outside the project.
pub(super) fn removed_outside_worktrees(changes: &[PathChange]) -> Vec<TreePath> {
    let deleted =
        || changes.iter().filter(|it| it.after == State::Absent && !it.is_context()).map(|it| &it.path);
    // A worktree inside the project has a `.git` of its own there, and one whose repository went was not removed.
    if deleted().any(|path| path.name() == b".git") {
        return Vec::new();
    }
    let is_link = |path: &&TreePath| {
        path.name() == b"gitdir" && GitPath::of(path).is_some_and(|git| git.inner.starts_with(b"worktrees/"))
    };
    deleted().filter(is_link).map(TreePath::parent).collect()
}
