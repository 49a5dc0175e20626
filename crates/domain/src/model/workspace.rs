//! The facts about the machine that a decision needs, passed in as values.

use crate::text::Platform;

/// Stands for a home folder that is not known, so that `~` lies outside the project and meets its rules.
pub(crate) const UNKNOWN_HOME: &str = "/~";

/// Where calls are made. Paths are absolute, with `/` as the separator.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Workspace {
    /// The project root, from which "outside" is measured.
    pub root: String,
    /// The folder that relative paths start from, unless a call names another.
    pub cwd: String,
    /// The home folder, or an empty string if it is not known.
    pub home: String,
    /// Where the home folder probably is, if `home` is not known. Only asks and denies about `~` hold there.
    pub likely_home: Option<String>,
    /// How the file system compares names.
    pub platform: Platform,
    /// Files and folders that are free to read although they lie outside the project.
    pub infrastructure: Vec<String>,
    /// Files and folders that only a person may let an agent change.
    ///
    /// A relative entry is guarded below every folder, since any folder can become a project.
    pub guarded: Vec<String>,
    /// The folder of sayso's own credentials, which only a person may let an agent read.
    pub credentials: Option<String>,
    /// The top of the repository's checkout that holds the root, if it is known.
    pub checkout: Option<String>,
    /// Other checkouts of the same repository. A final `/*` stands for each folder in a folder.
    ///
    /// An ask or a deny that names a file here names the same file in each of them.
    pub copies: Vec<String>,
}

impl Workspace {
    /// A project at `root`, with no home folder and nothing guarded.
    pub fn new(root: impl Into<String>) -> Self {
        let root = root.into();
        Self {
            cwd: root.clone(),
            root,
            home: String::new(),
            likely_home: None,
            platform: Platform::CURRENT,
            infrastructure: Vec::new(),
            guarded: Vec::new(),
            credentials: None,
            checkout: None,
            copies: Vec::new(),
        }
    }

    /// Sets the home folder.
    #[must_use]
    pub fn with_home(self, home: impl Into<String>) -> Self {
        Self { home: home.into(), ..self }
    }
}
