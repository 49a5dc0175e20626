//! Finds a project's root, and says where its guarded and free files are on this machine.

use std::path::{Path, PathBuf};

use sayso_authority::protection::{self, PROJECT_AGENTS, PROJECT_POLICIES, Place};
use sayso_domain::Workspace;

use crate::environment::Folders;
use crate::files::path_text;

/// Where the administrator's policy is. Nothing that a user sets can move it.
pub const ADMINISTRATOR_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/sayso"
} else if cfg!(windows) {
    "C:/ProgramData/sayso"
} else {
    "/etc/sayso"
};

/// `start` and the folders above it, short of `home`.
pub(crate) fn upward<'s>(start: &'s Path, home: Option<&Path>) -> Vec<&'s Path> {
    let home = match home {
        Some(home) if !start.starts_with(home) => std::fs::canonicalize(home).ok(),
        other => other.map(Path::to_owned),
    };
    start.ancestors().take_while(|folder| Some(*folder) != home.as_deref()).collect()
}

/// The nearest folder upward with a project policy; else with `.git` or agent files; else `cwd`.
/// The search stops short of `home`.
pub fn find_root(cwd: &Path, home: Option<&Path>) -> PathBuf {
    let candidates = upward(cwd, home);
    let with = |markers: &[&str]| {
        candidates.iter().copied().find(|folder| markers.iter().any(|marker| folder.join(marker).exists()))
    };
    with(&PROJECT_POLICIES)
        .or_else(|| with(&[&PROJECT_AGENTS[..], &[".git"]].concat()))
        .unwrap_or(cwd)
        .to_owned()
}

/// The workspace of the project at `root`. Without `folders`, none of the user's own files are guarded.
pub fn workspace(root: &Path, cwd: &Path, folders: Option<&Folders>) -> Workspace {
    let locate = |place| folder_of(place, folders).map(path_text);
    let mut workspace = Workspace::new(path_text(root));
    workspace.cwd = path_text(cwd);
    workspace.home = folders.map(|folders| path_text(&folders.home)).unwrap_or_default();
    workspace.guarded = protection::guarded(&locate);
    workspace.credentials = folders.map(|folders| path_text(&folders.config.join("credentials")));
    workspace.infrastructure = protection::free_to_read(&locate);
    workspace.copies = protection::worktree_folders(&workspace.root).collect();
    workspace
}

fn folder_of(place: Place, folders: Option<&Folders>) -> Option<&Path> {
    Some(match place {
        Place::Administrator => Path::new(ADMINISTRATOR_FOLDER),
        Place::Config => &folders?.config,
        Place::State => &folders?.state,
        Place::Pi => &folders?.pi,
        Place::PiMailbox => &folders?.pi_mailbox,
        _ => return None,
    })
}
