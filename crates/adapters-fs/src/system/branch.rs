//! Which git branch a folder has checked out, found without running git.

use std::path::Path;

use sayso_authority::ports::Branches;
use sayso_domain::GitFolders;

use crate::files::path_text;
use crate::probe::FsProbe;

impl Branches for FsProbe {
    fn branch(&self, folder: &str) -> Option<String> {
        let top = Path::new(folder).ancestors().find(|folder| folder.join(".git").exists())?;
        GitFolders::of(&path_text(top), self)?.branch(self)
    }
}
