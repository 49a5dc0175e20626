//! Which project policy files the user has trusted, by their content.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use sayso_domain::limits::MAX_POLICY_BYTES;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::files::{VersionedFile, path_text, read_if_present};
use crate::project::{PROJECT_AGENTS, PROJECT_POLICIES};

/// How far a policy file is believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// It is the user's own, or they have trusted it as it is.
    Trusted,
    /// It can only tighten.
    Untrusted,
    /// It was trusted, and has changed since.
    Lapsed,
}

/// The file `trust.json` in the state folder.
#[derive(Debug, Clone)]
pub struct TrustStore {
    file: VersionedFile,
}

/// The SHA-256 of each trusted file, by project root and then by relative path.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    projects: BTreeMap<String, BTreeMap<String, String>>,
}

impl TrustStore {
    /// The store in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { file: VersionedFile { path: state.join("trust.json") } }
    }

    /// Whether `file`, a policy file of the project at `root`, is trusted with this content.
    pub fn status(&self, root: &Path, file: &Path, content: &[u8]) -> io::Result<Trust> {
        let stored: Stored = self.file.read()?;
        Ok(match stored.projects.get(&key(root)).and_then(|files| files.get(&relative(root, file))) {
            Some(trusted) if *trusted == digest(content) => Trust::Trusted,
            Some(_) => Trust::Lapsed,
            None => Trust::Untrusted,
        })
    }

    /// Trusts the project's policy and agent files as they are now, and returns them.
    pub fn trust(&self, root: &Path) -> io::Result<Vec<PathBuf>> {
        let agents = PROJECT_AGENTS
            .iter()
            .flat_map(|folder| std::fs::read_dir(root.join(folder)).into_iter().flatten().flatten());
        let agents = agents
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
        let mut digests = BTreeMap::new();
        for file in PROJECT_POLICIES.iter().map(|file| root.join(file)).chain(agents) {
            digests.extend(
                read_if_present(&file, MAX_POLICY_BYTES)?
                    .map(|content| (relative(root, &file), digest(&content))),
            );
        }
        let files = digests.keys().map(|file| root.join(file)).collect();
        if !digests.is_empty() {
            self.file.update(|stored: &mut Stored| stored.projects.insert(key(root), digests))?;
        }
        Ok(files)
    }

    /// After an edit of our own from `before` to `after`: a file that was trusted stays trusted.
    pub fn renew(&self, root: &Path, file: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
        if self.status(root, file, before)? != Trust::Trusted {
            return Ok(());
        }
        self.file.update(|stored: &mut Stored| {
            drop(stored.projects.entry(key(root)).or_default().insert(relative(root, file), digest(after)))
        })
    }

    /// Withdraws trust from a project, and says whether it had any.
    pub fn revoke(&self, root: &Path) -> io::Result<bool> {
        self.file.update(|stored: &mut Stored| stored.projects.remove(&key(root)).is_some())
    }
}

fn key(root: &Path) -> String {
    path_text(&std::fs::canonicalize(root).unwrap_or_else(|_| root.to_owned()))
}

fn relative(root: &Path, file: &Path) -> String {
    path_text(file.strip_prefix(root).unwrap_or(file))
}

pub(crate) fn digest(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}
