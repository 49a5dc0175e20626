//! The record of which project policy files the user has trusted, by their content.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use sayso_authority::protection::{PROJECT_AGENTS, PROJECT_POLICIES};
use sayso_authority::trust::{Trust, TrustedVersions};
use serde::{Deserialize, Serialize};

use super::extends::scope_digest;
use crate::files::{VersionedFile, path_text};
use crate::inputs::Inputs;
use crate::repository::same_folders;

/// The file `trust.json` in the state folder.
#[derive(Debug, Clone)]
pub struct TrustStore {
    file: VersionedFile,
    home: Option<PathBuf>,
}

/// By project folder, and then by relative path.
type ByFile<T> = BTreeMap<String, BTreeMap<String, T>>;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// The SHA-256 of the version that was trusted last.
    projects: ByFile<String>,
    /// Those of the versions before it, oldest first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    earlier: ByFile<Vec<String>>,
}

impl Stored {
    fn versions(&self, projects: &[String], file: &str) -> TrustedVersions {
        let of_project = |project: &String| {
            let earlier = self.earlier.get(project).and_then(|files| files.get(file));
            let last = self.projects.get(project).and_then(|files| files.get(file));
            earlier.into_iter().flatten().chain(last).cloned()
        };
        projects.iter().flat_map(of_project).collect()
    }

    fn accept(&mut self, projects: &[String], file: &str, digest: String) {
        let mut versions = self.versions(projects, file);
        versions.accept(digest);
        let (Some(project), [earlier @ .., last]) = (projects.first(), versions.digests()) else { return };
        self.projects.entry(project.clone()).or_default().insert(file.to_owned(), last.clone());
        if !earlier.is_empty() {
            self.earlier.entry(project.clone()).or_default().insert(file.to_owned(), earlier.to_vec());
        }
    }
}

impl TrustStore {
    /// The store in the folder `state`.
    pub fn new(state: &Path) -> Self {
        Self { file: VersionedFile { path: state.join("trust.json") }, home: None }
    }

    /// Says what `~` means where a policy extends a file in the home folder.
    #[must_use]
    pub fn with_home(self, home: &Path) -> Self {
        Self { home: Some(home.to_owned()), ..self }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.path
    }

    /// Whether `file`, a policy file of the project at `root`, is trusted with this content and what it extends.
    pub fn status(&self, root: &Path, file: &Path, content: &[u8]) -> io::Result<Trust> {
        Ok(self.versions(root, file)?.trust_in(&self.digest(file, content)))
    }

    pub(crate) fn versions(&self, root: &Path, file: &Path) -> io::Result<TrustedVersions> {
        let stored: Stored = self.file.read()?;
        Ok(stored.versions(&keys(root), &relative(root, file)))
    }

    /// Trusts the project's policy and agent files as they are now, with all that they extend, and returns them.
    pub fn trust(&self, root: &Path) -> io::Result<Vec<PathBuf>> {
        let mut inputs = Inputs::default();
        let mut candidates = Vec::from(PROJECT_POLICIES.map(|file| root.join(file)));
        for folder in PROJECT_AGENTS {
            candidates.extend(inputs.list(&root.join(folder), "md")?);
        }
        let mut digests = BTreeMap::new();
        for file in candidates {
            if let Some(content) = inputs.read(&file)? {
                digests.insert(relative(root, &file), self.digest(&file, &content));
            }
        }
        let files = digests.keys().map(|file| root.join(file)).collect();
        if !digests.is_empty() {
            self.accept(root, digests)?;
        }
        Ok(files)
    }

    /// After an edit of our own from `before` to `after`: a file that was trusted stays trusted.
    pub fn renew(&self, root: &Path, file: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
        if self.status(root, file, before)? != Trust::Trusted {
            return Ok(());
        }
        self.accept(root, BTreeMap::from([(relative(root, file), self.digest(file, after))]))
    }

    /// Withdraws trust from every version of a project's files, and says whether it had any.
    pub fn revoke(&self, root: &Path) -> io::Result<bool> {
        let projects = keys(root);
        self.file.update(|stored: &mut Stored| {
            let before = stored.projects.len();
            stored.projects.retain(|project, _| !projects.contains(project));
            stored.earlier.retain(|project, _| !projects.contains(project));
            stored.projects.len() < before
        })
    }

    fn accept(&self, root: &Path, digests: BTreeMap<String, String>) -> io::Result<()> {
        let projects = keys(root);
        self.file.update(|stored: &mut Stored| {
            for (file, digest) in digests {
                stored.accept(&projects, &file, digest);
            }
        })
    }

    fn digest(&self, file: &Path, content: &[u8]) -> String {
        scope_digest(file, content, self.home.as_deref())
    }
}

fn keys(root: &Path) -> Vec<String> {
    same_folders(&std::fs::canonicalize(root).unwrap_or_else(|_| root.to_owned()))
}

fn relative(root: &Path, file: &Path) -> String {
    path_text(file.strip_prefix(root).unwrap_or(file))
}
