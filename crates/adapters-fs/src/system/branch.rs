//! Which git branch a folder has checked out, found without running git.

use std::path::Path;

use sayso_authority::ports::Branches;

use crate::FsProbe;
use crate::files::read_if_present;

impl Branches for FsProbe {
    fn branch(&self, folder: &str) -> Option<String> {
        let top = Path::new(folder).ancestors().find(|folder| folder.join(".git").exists())?;
        // In a worktree or a submodule, `.git` is a file that names the real folder.
        let git = value_in(&top.join(".git"), "gitdir:").unwrap_or_else(|| ".git".to_owned());
        value_in(&top.join(git).join("HEAD"), "ref: refs/heads/")
    }
}

fn value_in(file: &Path, prefix: &str) -> Option<String> {
    let text = String::from_utf8(read_if_present(file, 4096).ok()??).ok()?;
    Some(text.strip_prefix(prefix)?.trim().to_owned())
}
