//! What one call needs of its sandbox.

/// What one call needs beyond the default plan.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// What the call does with git.
    pub git: GitUse,
    /// Which pushes it was allowed.
    pub push: Push,
    /// Whether its text shows that it changes nothing. Nothing has to be watched then.
    pub only_looks: bool,
    /// Absolute paths outside the project that it is allowed to read.
    pub read: Vec<String>,
    /// Absolute paths outside the project that it is allowed to write.
    pub write: Vec<String>,
    /// Absolute paths that a rule asks about, and that a person lets it read.
    pub approved_read: Vec<String>,
    /// Absolute paths that a rule asks about, and that a person lets it change.
    pub approved_write: Vec<String>,
    /// The hosts that a person lets it reach, each as `host` or `host:port`.
    pub approved_hosts: Vec<String>,
    /// Patterns of the variables whose real values a person lets it have.
    pub variables: Vec<String>,
    /// The absolute paths of the sockets that a person lets it connect to.
    pub sockets: Vec<String>,
    /// Whether a person lets it use the graphics cards.
    pub gpu: bool,
    /// The folder of the project, such as `.claude`, from which the running host reads its settings.
    pub host_folder: Option<String>,
}

impl Needs {
    /// Each need as a name and a value, which is how they pass from one process to another.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let lists: [(&str, &[String]); 8] = [
            ("read", &self.read),
            ("write", &self.write),
            ("approved-read", &self.approved_read),
            ("approved-write", &self.approved_write),
            ("approved-host", &self.approved_hosts),
            ("variable", &self.variables),
            ("socket", &self.sockets),
            ("host-folder", self.host_folder.as_slice()),
        ];
        let mut pairs = vec![("git", self.git.as_str())];
        pairs.extend((self.push != Push::Never).then(|| ("push", self.push.as_str())));
        pairs.extend(self.only_looks.then_some(("only", "looks")));
        pairs.extend(self.gpu.then_some(("device", "gpu")));
        for (name, values) in lists {
            pairs.extend(values.iter().map(|value| (name, value.as_str())));
        }
        pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    /// Adds one of the [`pairs`](Self::pairs). It is `None` if there is no such need.
    pub fn add(&mut self, name: &str, value: &str) -> Option<()> {
        match name {
            "git" => self.git = GitUse::from_word(value)?,
            "push" => self.push = [Push::Forward, Push::Any].into_iter().find(|it| it.as_str() == value)?,
            "only" if value == "looks" => self.only_looks = true,
            "read" => self.read.push(value.to_owned()),
            "write" => self.write.push(value.to_owned()),
            "approved-read" => self.approved_read.push(value.to_owned()),
            "approved-write" => self.approved_write.push(value.to_owned()),
            "approved-host" => self.approved_hosts.push(value.to_owned()),
            "variable" => self.variables.push(value.to_owned()),
            "socket" => self.sockets.push(value.to_owned()),
            "device" if value == "gpu" => self.gpu = true,
            "host-folder" => self.host_folder = Some(value.to_owned()),
            _ => return None,
        }
        Some(())
    }
}

/// What a call does with git. The order is that of how much it needs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GitUse {
    /// It does not run git.
    #[default]
    None,
    /// It runs git only to look.
    Reads,
    /// It may change a repository, and fetch.
    Writes,
}

impl GitUse {
    /// The word used on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Reads => "reads",
            Self::Writes => "writes",
        }
    }

    /// The use that `word` names.
    pub fn from_word(word: &str) -> Option<Self> {
        [Self::None, Self::Reads, Self::Writes].into_iter().find(|it| it.as_str() == word)
    }
}

/// Which pushes a call was allowed. The order is that of how much they can destroy.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Push {
    /// None.
    #[default]
    Never,
    /// Those that add a ref, or move one forward.
    Forward,
    /// Also those that delete a ref, or rewrite its history.
    Any,
}

impl Push {
    fn as_str(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::Forward => "forward",
            Self::Any => "any",
        }
    }
}
