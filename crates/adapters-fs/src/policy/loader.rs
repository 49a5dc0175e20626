//! Finds the policy files that apply, and composes them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_authority::LoadedPolicy;
use sayso_domain::limits::MAX_POLICY_BYTES;
use sayso_domain::{Diagnostic, Origin, Policy, Ruleset, Scope, Severity, Source};

use super::file::{Format, PolicyFile};
use super::presets::Preset;
use crate::environment::Folders;
use crate::files::{decode, path_text, read_if_present};
use crate::project::{PROJECT_AGENTS, PROJECT_POLICIES, workspace};
use crate::trust::{Trust, TrustStore};

/// Pi asks about trust only if a project holds one of these, and otherwise calls it trusted unasked.
const PI_ASKS_ABOUT: [&str; 9] = [
    ".pi/settings.json",
    ".pi/mcp.json",
    ".pi/extensions",
    ".pi/skills",
    ".pi/prompts",
    ".pi/themes",
    ".pi/SYSTEM.md",
    ".pi/APPEND_SYSTEM.md",
    ".agents/skills",
];

/// Where the global scope comes from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum GlobalPolicy {
    /// Pi's global file and then ours, in the user's folders.
    #[default]
    Discovered,
    /// This file alone. It is invalid if it is missing.
    File(PathBuf),
    /// This text alone.
    Text {
        /// How rules and diagnostics name it.
        label: String,
        /// The policy, as JSON with comments.
        content: Vec<u8>,
    },
    /// These rules alone.
    Rules(Ruleset),
}

impl From<Preset> for GlobalPolicy {
    fn from(preset: Preset) -> Self {
        Self::Text { label: format!("preset:{}", preset.name()), content: preset.text().into() }
    }
}

/// Which files to read, and which to believe.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PolicyOptions {
    /// The project root.
    pub root: PathBuf,
    /// The folder that relative paths start from.
    pub cwd: PathBuf,
    /// The user's folders. Without them, nothing outside the project is read.
    pub folders: Option<Folders>,
    /// What `~` means, if not the home of `folders`.
    pub home: Option<PathBuf>,
    /// The global scope.
    pub global: GlobalPolicy,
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
        let (cwd, global) = (root.clone(), GlobalPolicy::Discovered);
        Self {
            root,
            cwd,
            folders,
            home: None,
            global,
            reads_project: true,
            trusts_project: false,
            pi_trusts_project: false,
            infrastructure: Vec::new(),
            guarded: Vec::new(),
        }
    }
}

/// A policy file that is present.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FileStatus {
    /// Its path, or the label of a policy that is no file.
    pub label: String,
    /// Its scope.
    pub origin: Origin,
    /// How far it is believed.
    pub trust: Trust,
    /// What it says.
    pub file: PolicyFile,
}

/// A file's content at one moment.
#[derive(PartialEq, Eq)]
struct Snapshot {
    label: String,
    origin: Origin,
    trust: Trust,
    content: Result<Vec<u8>, String>,
}

type Cached = (Vec<Snapshot>, Vec<String>, Arc<LoadedPolicy>);

/// Reads the files again for every call, so that an edit applies at once, and parses them when they change.
pub struct PolicyLoader {
    options: PolicyOptions,
    by_agent: Mutex<HashMap<Option<String>, Cached>>,
}

impl PolicyLoader {
    /// A loader that has read nothing yet.
    pub fn new(options: PolicyOptions) -> Self {
        Self { options, by_agent: Mutex::default() }
    }

    /// What it was told to read.
    pub fn options(&self) -> &PolicyOptions {
        &self.options
    }

    /// The policy as the files stand now.
    pub fn load(&self, agent: Option<&str>) -> Arc<LoadedPolicy> {
        let (snapshots, servers) = (self.snapshots(agent), self.mcp_servers());
        let mut by_agent = self.by_agent.lock();
        let key = agent.map(str::to_owned);
        if let Some((.., loaded)) = by_agent
            .get(&key)
            .filter(|(known, known_servers, _)| *known == snapshots && *known_servers == servers)
        {
            return Arc::clone(loaded);
        }
        let loaded = Arc::new(self.compose(snapshots.iter().map(parse), servers.clone()));
        by_agent.insert(key, (snapshots, servers, Arc::clone(&loaded)));
        loaded
    }

    /// Each file that is present, weakest first.
    pub fn files(&self, agent: Option<&str>) -> Vec<FileStatus> {
        self.snapshots(agent).iter().map(parse).collect()
    }

    fn compose(&self, files: impl Iterator<Item = FileStatus>, mcp_servers: Vec<String>) -> LoadedPolicy {
        let options = &self.options;
        let mut workspace = workspace(&options.root, &options.cwd, options.folders.as_ref());
        workspace.infrastructure.extend(options.infrastructure.iter().map(|folder| path_text(folder)));
        workspace.home = options.home.as_deref().map_or(workspace.home, path_text);
        workspace.guarded.extend(options.guarded.iter().map(|file| path_text(file)));
        let mut first = Scope::new(Ruleset::default());
        first.settings.mcp_servers = mcp_servers;
        match &options.global {
            GlobalPolicy::File(file) => workspace.guarded.push(path_text(file)),
            GlobalPolicy::Rules(rules) => first.rules = rules.clone(),
            _ => {}
        }
        let (mut scopes, mut diagnostics, mut preferences) =
            (vec![first], Vec::new(), sayso_authority::Preferences::default());
        for FileStatus { label, trust, mut file, .. } in files {
            if trust == Trust::Lapsed {
                let message = "this file has changed since it was trusted, so it can only tighten";
                diagnostics.push(
                    Diagnostic::new(Severity::Warning, message, Some(Source::new(label, 1)))
                        .with_fix("review it, then run `sayso trust`"),
                );
            }
            if file.scope.trusted {
                file.apply_preferences(&mut preferences);
            }
            diagnostics.append(&mut file.diagnostics);
            scopes.push(file.scope);
        }
        let mut loaded = LoadedPolicy::new(Policy::compose(scopes, workspace));
        (loaded.preferences, loaded.diagnostics) = (preferences, diagnostics);
        loaded
    }

    fn snapshots(&self, agent: Option<&str>) -> Vec<Snapshot> {
        let PolicyOptions { root, folders, global, .. } = &self.options;
        let agent_file = agent
            .filter(|name| !name.is_empty() && !name.contains(['/', '\\', '\0']))
            .map(|name| format!("{name}.md"));
        let mut snapshots = Vec::new();
        let mut paths: Vec<(PathBuf, Origin)> = Vec::new();
        match (global, folders) {
            (GlobalPolicy::Discovered, Some(folders)) => paths.extend(
                [folders.pi_global_policy(), folders.global_policy()].map(|path| (path, Origin::Global)),
            ),
            (GlobalPolicy::File(path), _) => {
                let missing = || Snapshot {
                    label: path_text(path),
                    origin: Origin::Global,
                    trust: Trust::Trusted,
                    content: Err("the file does not exist".to_owned()),
                };
                snapshots.push(self.snapshot(path, Origin::Global).unwrap_or_else(missing));
            }
            (GlobalPolicy::Text { label, content }, _) => {
                snapshots.push(Snapshot {
                    label: label.clone(),
                    origin: Origin::Global,
                    trust: Trust::Trusted,
                    content: Ok(content.clone()),
                });
            }
            _ => {}
        }
        let project = |names: [&'static str; 2]| {
            names.into_iter().filter(|_| self.options.reads_project).map(|name| root.join(name))
        };
        paths.extend(project(PROJECT_POLICIES).map(|path| (path, Origin::Project)));
        if let Some(name) = &agent_file {
            let own = folders.iter().flat_map(|folders| [&folders.pi, &folders.config]);
            paths.extend(own.map(|folder| (folder.join("agents").join(name), Origin::Agent)));
            paths.extend(project(PROJECT_AGENTS).map(|folder| (folder.join(name), Origin::ProjectAgent)));
        }
        snapshots.extend(paths.iter().filter_map(|(path, origin)| self.snapshot(path, *origin)));
        snapshots
    }

    fn snapshot(&self, path: &Path, origin: Origin) -> Option<Snapshot> {
        let content =
            read_if_present(path, MAX_POLICY_BYTES).map_err(|error| error.to_string()).transpose()?;
        let is_own = matches!(origin, Origin::Global | Origin::Agent);
        let trust = if is_own {
            Trust::Trusted
        } else {
            self.project_trust(path, content.as_deref().unwrap_or_default())
        };
        Some(Snapshot { label: path_text(path), origin, trust, content })
    }

    fn project_trust(&self, path: &Path, content: &[u8]) -> Trust {
        let PolicyOptions { root, folders, trusts_project, pi_trusts_project, .. } = &self.options;
        let by_pi = || {
            *pi_trusts_project
                && path.starts_with(root.join(".pi"))
                && PI_ASKS_ABOUT.iter().any(|name| root.join(name).exists())
        };
        if *trusts_project || by_pi() {
            return Trust::Trusted;
        }
        folders
            .as_ref()
            .and_then(|folders| TrustStore::new(&folders.state).status(root, path, content).ok())
            .unwrap_or(Trust::Untrusted)
    }

    fn mcp_servers(&self) -> Vec<String> {
        let options = &self.options;
        let project =
            (options.trusts_project || options.pi_trusts_project).then(|| options.root.join(".pi/mcp.json"));
        let names = |path: PathBuf| {
            let text = decode(&read_if_present(&path, MAX_POLICY_BYTES).ok()??).ok()?;
            let config =
                jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default()).ok()?.value?;
            let servers = ["mcpServers", "mcp-servers"]
                .into_iter()
                .filter_map(|key| config.as_object()?.get_object(key));
            Some(
                servers
                    .flat_map(|servers| &servers.properties)
                    .map(|server| server.name.as_str().to_owned())
                    .collect::<Vec<_>>(),
            )
        };
        options
            .folders
            .iter()
            .map(|folders| folders.pi.join("mcp.json"))
            .chain(project)
            .filter_map(names)
            .flatten()
            .collect()
    }
}

impl sayso_authority::ports::PolicySource for PolicyLoader {
    fn current(&self, agent: Option<String>) -> Arc<LoadedPolicy> {
        self.load(agent.as_deref())
    }
}

fn parse(snapshot: &Snapshot) -> FileStatus {
    let Snapshot { label, origin, trust, content } = snapshot;
    let format = if matches!(origin, Origin::Agent | Origin::ProjectAgent) {
        Format::Frontmatter
    } else {
        Format::Json
    };
    let mut file = match content {
        Ok(bytes) => PolicyFile::parse(label, bytes, format, *origin),
        Err(why) => {
            PolicyFile::unreadable(label, why.clone(), "make it a file that you can read, or remove it")
        }
    };
    file.scope.trusted = *trust == Trust::Trusted;
    FileStatus { label: label.clone(), origin: *origin, trust: *trust, file }
}
