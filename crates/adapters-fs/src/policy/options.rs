//! What a loader is told.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_domain::{Diagnostic, Settings};

use super::global::GlobalPolicy;
use super::layer::Layer;
use crate::environment::{Environment, Folders};

/// Which files to read, and which to believe.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PolicyOptions {
    /// The project root.
    pub root: PathBuf,
    /// The folder that relative paths start from.
    pub cwd: PathBuf,
    /// The folder down to which project policies stack, if it is not `cwd`.
    pub working_folder: Option<PathBuf>,
    /// The user's folders. Without them, none of the user's own files are read.
    pub folders: Option<Folders>,
    /// What `~` means, if not the home of `folders`.
    pub home: Option<PathBuf>,
    /// Where the home folder probably is, if neither of those says. Only refusals count there.
    pub likely_home: Option<PathBuf>,
    /// The variables that commands start with, which say where their programs are found.
    pub environment: Environment,
    /// The global scope.
    pub global: GlobalPolicy,
    /// Whether the user's global files follow a global scope that is given, in place of being replaced by it.
    pub adds_discovered: bool,
    /// Scopes that follow the global one, in order.
    pub layers: Vec<Layer>,
    /// Scopes that can only tighten, and that no other scope weakens.
    pub restrictions: Vec<Layer>,
    /// Settings that are made in code.
    pub settings: Settings,
    /// What to add to the policy's notices.
    pub advice: Vec<Diagnostic>,
    /// Whether the project's own policy files are read.
    pub reads_project: bool,
    /// Whether the project is trusted whatever the trust store says.
    pub trusts_project: bool,
    /// Whether Pi calls the project trusted, which covers only its own files.
    pub pi_trusts_project: bool,
    /// More folders that are free to read, such as the host's own package.
    pub infrastructure: Vec<PathBuf>,
    /// More files that only a person may let an agent change, such as the gate's own program.
    pub guarded: Vec<PathBuf>,
}

impl PolicyOptions {
    /// Every scope of the project at `root`, which is also the working folder.
    pub fn new(root: PathBuf, folders: Option<Folders>) -> Self {
        Self {
            cwd: root.clone(),
            root,
            working_folder: None,
            folders,
            home: None,
            likely_home: None,
            environment: Environment::default(),
            global: GlobalPolicy::Discovered,
            adds_discovered: false,
            layers: Vec::new(),
            restrictions: Vec::new(),
            settings: Settings::default(),
            advice: Vec::new(),
            reads_project: true,
            trusts_project: false,
            pi_trusts_project: false,
            infrastructure: Vec::new(),
            guarded: Vec::new(),
        }
    }

    /// What each layer and restriction says now.
    pub(super) fn layer_contents(&self) -> Vec<Arc<GlobalPolicy>> {
        self.layers.iter().chain(&self.restrictions).map(Layer::current).collect()
    }

    pub(super) fn home(&self) -> Option<&Path> {
        self.home.as_deref().or(self.folders.as_ref().map(|folders| folders.home.as_path()))
    }
}
