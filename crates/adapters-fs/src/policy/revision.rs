//! A repository's policy files as they were at a git revision.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sayso_authority::protection::{PROJECT_AGENTS, PROJECT_POLICIES};

/// Why a revision cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RevisionError {
    /// The program `git` could not be run.
    #[error("cannot run git")]
    NoGit(#[from] io::Error),
    /// Git failed, and said this.
    #[error("git: {0}")]
    Git(String),
    /// The repository has no such revision.
    #[error("there is no revision `{0}` here; a shallow clone may need to fetch it first")]
    Unknown(String),
}

/// A folder that holds a policy, or an agent's file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PolicySite {
    /// The agent, if it is an agent's file.
    pub agent: Option<String>,
    /// The folder that the file is for.
    pub folder: PathBuf,
}

/// One commit of a repository.
#[derive(Debug, Clone)]
pub struct Revision {
    top: PathBuf,
    tree: String,
}

impl Revision {
    /// What git calls `name` in the repository around `folder`.
    pub fn find(folder: &Path, name: &str) -> Result<Self, RevisionError> {
        let line = |output: Vec<u8>| String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned();
        let top = PathBuf::from(line(git(folder, &["rev-parse", "--show-toplevel"], "")?));
        let wanted = format!("{name}^{{tree}}");
        let tree = git(&top, &["rev-parse", "--verify", "--end-of-options", &wanted], "")
            .map_err(|_| RevisionError::Unknown(name.to_owned()))?;
        Ok(Self { top, tree: line(tree) })
    }

    /// Where the repository has a policy or an agent's file, then or in the working tree.
    pub fn sites(&self) -> Result<BTreeSet<PolicySite>, RevisionError> {
        let then = git(&self.top, &["ls-tree", "-r", "-z", "--name-only", &self.tree], "")?;
        let now = git(&self.top, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"], "")?;
        let names = String::from_utf8_lossy(&[then, now].concat()).into_owned();
        Ok(names.split('\0').filter_map(|name| site(&self.top.join(name))).collect())
    }

    /// The content that `path` had, as [`load_with`](super::PolicyLoader::load_with) takes it.
    pub fn content(&self, path: &Path) -> Option<io::Result<Vec<u8>>> {
        let name = crate::files::path_text(path.strip_prefix(&self.top).ok()?);
        let request = format!("{}:{name}\n", self.tree);
        let reply =
            match git(&self.top, &["cat-file", "--batch=%(objecttype)", "--follow-symlinks"], &request) {
                Ok(reply) => reply,
                Err(error) => return Some(Err(io::Error::other(error))),
            };
        match reply.strip_prefix(b"blob\n") {
            Some(content) => Some(Ok(content.strip_suffix(b"\n").unwrap_or(content).to_vec())),
            // A link that leads out of the repository, where the revision knows nothing.
            None if reply.starts_with(b"symlink ") => None,
            None => Some(Err(io::ErrorKind::NotFound.into())),
        }
    }
}

fn site(file: &Path) -> Option<PolicySite> {
    let above = |path: &Path, ending: &str| {
        let depth = Path::new(ending).components().count();
        if path.ends_with(ending) { path.ancestors().nth(depth).map(Path::to_owned) } else { None }
    };
    // The folder of a policy can itself be a link, which git lists as a file.
    let names = PROJECT_POLICIES.iter().flat_map(|name| [*name, name.split('/').next().unwrap_or(name)]);
    if let Some(folder) = names.into_iter().find_map(|name| above(file, name)) {
        return Some(PolicySite { agent: None, folder });
    }
    let agent = file.file_name()?.to_str()?.strip_suffix(".md")?;
    let folder = PROJECT_AGENTS.iter().find_map(|name| above(file.parent()?, name))?;
    Some(PolicySite { agent: Some(agent.to_owned()), folder })
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> Result<Vec<u8>, RevisionError> {
    let mut command = Command::new("git");
    // A repository's own settings can name a program to run when files are listed.
    command.arg("-C").arg(folder).args(["-c", "core.fsmonitor=false"]).args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(input.as_bytes())?;
    }
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(RevisionError::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(output.stdout)
}
