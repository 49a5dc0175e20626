//! Composes the scopes that apply, and keeps the result until one of their files changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::stream::BoxStream;
use parking_lot::Mutex;
use sayso_authority::protection::{self, PROJECT_AGENTS, PROJECT_POLICIES};
use sayso_authority::trust::Trust;
use sayso_authority::{LoadedPolicy, Preferences};
use sayso_domain::{Diagnostic, Origin, Policy, Ruleset, Scope, Severity, Source, Workspace};

use super::discovery::{Discovery, FileStatus, Substitute};
use super::global::GlobalPolicy;
use super::layer::{InvalidPolicy, mistakes};
use super::options::PolicyOptions;
use crate::files::path_text;
use crate::inputs::Inputs;
use crate::project::workspace;

struct Cached {
    inputs: Inputs,
    layers: Vec<Arc<GlobalPolicy>>,
    loaded: Arc<LoadedPolicy>,
}

/// Looks at the files for every call, so that an edit applies at once, and opens them only when they change.
pub struct PolicyLoader {
    options: PolicyOptions,
    by_agent: Arc<Mutex<HashMap<Option<String>, Cached>>>,
}

impl PolicyLoader {
    /// A loader that has read nothing yet.
    pub fn new(options: PolicyOptions) -> Self {
        Self { options, by_agent: Arc::default() }
    }

    /// What it was told to read.
    pub fn options(&self) -> &PolicyOptions {
        &self.options
    }

    /// The policy as the files stand now. It is the same `Arc` until one of them changes.
    pub fn load(&self, agent: Option<&str>) -> Arc<LoadedPolicy> {
        let key = agent.map(str::to_owned);
        let mut by_agent = self.by_agent.lock();
        let layers = self.options.layer_contents();
        let mut unchanged = None;
        if let Some(cached) = by_agent.get_mut(&key)
            && cached.layers.iter().zip(&layers).all(|(known, current)| Arc::ptr_eq(known, current))
            && cached.inputs.are_unchanged()
        {
            if !cached.inputs.has_failed_read() {
                return Arc::clone(&cached.loaded);
            }
            unchanged = Some(Arc::clone(&cached.loaded));
        }
        let mut discovery = Discovery::new(&self.options);
        let fresh = self.compose(&mut discovery, agent);
        let fails_alike = |known: &Arc<LoadedPolicy>| known.diagnostics == fresh.diagnostics;
        let loaded = unchanged.filter(fails_alike).unwrap_or_else(|| Arc::new(fresh));
        by_agent.insert(key, Cached { inputs: discovery.inputs, layers, loaded: Arc::clone(&loaded) });
        loaded
    }

    /// The policy as it would be if some files had other content, as before an edit.
    ///
    /// `substitute` gives a file's other content, `NotFound` to take it away, or `None` to leave it as it is.
    pub fn load_with(&self, agent: Option<&str>, substitute: Substitute<'_>) -> LoadedPolicy {
        let mut discovery = Discovery::new(&self.options);
        discovery.substitute = Some(substitute);
        self.compose(&mut discovery, agent)
    }

    /// Every path whose appearance or change could alter what [`load`](Self::load) gives.
    ///
    /// Of a file that is missing, it names the first missing folder on the way.
    pub fn consulted(&self, agent: Option<&str>) -> Vec<PathBuf> {
        self.load(agent);
        let by_agent = self.by_agent.lock();
        by_agent.get(&agent.map(str::to_owned)).map(|cached| cached.inputs.paths()).unwrap_or_default()
    }

    /// Checks the scopes that the options give by text or by name, as opposed to those that are discovered.
    pub fn check_given(&self) -> Result<(), InvalidPolicy> {
        let mut options = self.options.clone();
        options.home = options.home().map(Path::to_owned);
        options.folders = None;
        options.reads_project = false;
        let invalid = Discovery::new(&options).given().into_iter().filter(|status| !status.file.scope.valid);
        let diagnostics: Vec<Diagnostic> = invalid.flat_map(|status| status.file.diagnostics).collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(InvalidPolicy { diagnostics }) }
    }

    /// Each file that is present, weakest first.
    pub fn files(&self, agent: Option<&str>) -> Vec<FileStatus> {
        Discovery::new(&self.options).files(agent)
    }

    /// The folders that hold the project's policy or agent files, outermost first. Each is trusted by itself.
    pub fn project_folders(&self) -> Vec<PathBuf> {
        let Discovery { stack, mut inputs, .. } = Discovery::new(&self.options);
        let mut folders = Vec::new();
        for level in &stack.levels {
            for name in PROJECT_POLICIES.iter().chain(&PROJECT_AGENTS) {
                let holder = level.holder_of(name, &mut inputs).map(Path::to_owned);
                folders.extend(holder.filter(|holder| !folders.contains(holder)));
            }
        }
        folders
    }

    fn compose(&self, discovery: &mut Discovery<'_>, agent: Option<&str>) -> LoadedPolicy {
        let files = discovery.files(agent);
        let workspace = self.workspace(discovery, &files);
        let preferences = preferences(&files);

        let mut in_code = Scope::new(match &self.options.global {
            GlobalPolicy::Rules(rules) => rules.clone(),
            _ => Ruleset::default(),
        });
        in_code.settings = self.options.settings.clone();
        in_code.settings.mcp_servers.extend(discovery.mcp_servers());
        let administering = files.iter().take_while(|file| file.origin == Origin::Admin).count();

        let mut scopes = Vec::with_capacity(files.len() + 1);
        let mut diagnostics = Vec::new();
        for FileStatus { label, trust, file, .. } in files {
            if trust == Trust::Lapsed {
                let message = "this file has changed since it was trusted, so it can only tighten";
                let lapsed = Diagnostic::new(Severity::Warning, message, Some(Source::new(label, 1)));
                diagnostics.push(lapsed.with_fix("review it, then run `sayso trust`"));
            }
            diagnostics.extend(file.diagnostics);
            scopes.push(file.scope);
        }
        scopes
            .insert(administering + self.options.restrictions.len(), discovery.anchored_throughout(in_code));
        let policy = Policy::compose(scopes, workspace).with_variables(self.options.environment.variables());
        let mut loaded = LoadedPolicy::new(policy);
        loaded.preferences = preferences;
        loaded.diagnostics = diagnostics;
        loaded.advice = self.advice();
        loaded
    }

    fn advice(&self) -> Vec<Diagnostic> {
        let mut advice = self.options.advice.clone();
        for given in self.options.layer_contents().iter().map(Arc::as_ref).chain([&self.options.global]) {
            if let GlobalPolicy::Rules(rules) = given {
                advice.extend(mistakes(rules));
            }
        }
        advice
    }

    fn workspace(&self, discovery: &Discovery<'_>, files: &[FileStatus]) -> Workspace {
        let options = &self.options;
        let mut workspace = workspace(&options.root, &options.cwd, options.folders.as_ref());
        workspace.infrastructure.extend(options.infrastructure.iter().map(|folder| path_text(folder)));
        workspace.home = options.home().map(path_text).unwrap_or_default();
        workspace.likely_home = options.likely_home.as_deref().map(path_text);

        let named = match &options.global {
            GlobalPolicy::File(file) => Some(file),
            _ => None,
        };
        let read = files.iter().flat_map(|file| &file.paths);
        workspace.guarded.extend(options.guarded.iter().chain(named).chain(read).map(|path| path_text(path)));
        workspace.guarded.sort_unstable();
        workspace.guarded.dedup();

        if let Some(checkout) = discovery.stack.checkouts.first() {
            let top = path_text(&checkout.top);
            workspace.copies = protection::worktree_folders(&top).collect();
            if let Some(main) = checkout.main.as_deref().map(path_text) {
                workspace.copies.extend(protection::worktree_folders(&main).chain([main.clone()]));
            }
            workspace.checkout = Some(top);
        }
        workspace
    }
}

/// The trusted scopes' preferences, with the administrator's last.
fn preferences(files: &[FileStatus]) -> Preferences {
    let mut trusted: Vec<&FileStatus> = files.iter().filter(|status| status.file.scope.trusted).collect();
    trusted.sort_by_key(|status| status.origin == Origin::Admin);
    let mut preferences = Preferences::default();
    for status in trusted {
        status.file.apply_preferences(&mut preferences);
    }
    preferences
}

impl sayso_authority::ports::PolicySource for PolicyLoader {
    fn current(&self, agent: Option<String>) -> Arc<LoadedPolicy> {
        self.load(agent.as_deref())
    }

    fn changes(&self, agent: Option<String>) -> Option<BoxStream<'static, ()>> {
        let loader = Arc::new(Self { options: self.options.clone(), by_agent: Arc::clone(&self.by_agent) });
        let mut known = loader.load(agent.as_deref());
        let paths = {
            let loader = Arc::clone(&loader);
            let agent = agent.clone();
            move || loader.consulted(agent.as_deref())
        };
        Some(crate::system::watch::when(paths, move || {
            let before = std::mem::replace(&mut known, loader.load(agent.as_deref()));
            !Arc::ptr_eq(&before, &known)
        }))
    }
}
