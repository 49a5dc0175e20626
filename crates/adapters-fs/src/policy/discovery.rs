//! Finds and reads the file of each scope.

use std::io;
use std::path::{Path, PathBuf};

use sayso_authority::protection::{PROJECT_AGENTS, PROJECT_POLICIES};
use sayso_authority::trust::{Trust, pi_vouches_for};
use sayso_domain::{Origin, Scope};

use super::extends::ScopeReader;
use super::file::{Format, PolicyFile};
use super::global::GlobalPolicy;
use super::layer::Layer;
use super::options::PolicyOptions;
use super::stack::{Level, Stack};
use super::trust::TrustStore;
use crate::files::{decode, path_text};
use crate::inputs::{Found, Inputs};
use crate::project::ADMINISTRATOR_FOLDER;

const UNREADABLE_FIX: &str = "make it a file that you can read, or remove it";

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
    /// Every file that the scope is read from: its own, and those that it extends.
    pub paths: Vec<PathBuf>,
    /// For a project's file: the folder whose trust covers it.
    pub folder: Option<PathBuf>,
}

impl FileStatus {
    fn new(label: String, origin: Origin, file: PolicyFile, paths: Vec<PathBuf>) -> Self {
        Self { label, origin, trust: Trust::Trusted, file, paths, folder: None }
    }

    fn unreadable(path: &Path, origin: Origin, why: String) -> Self {
        let label = path_text(path);
        let file = PolicyFile::unreadable(&label, why, UNREADABLE_FIX);
        Self::new(label, origin, file, Vec::new())
    }
}

pub(super) type Substitute<'s> = &'s dyn Fn(&Path) -> Option<io::Result<Vec<u8>>>;

/// One pass over the files.
pub(super) struct Discovery<'o> {
    options: &'o PolicyOptions,
    pub inputs: Inputs,
    pub stack: Stack,
    pub substitute: Option<Substitute<'o>>,
}

/// A scope as it was read, and the digest by which a project's is trusted.
struct Read {
    status: FileStatus,
    digest: String,
}

impl<'o> Discovery<'o> {
    pub(super) fn new(options: &'o PolicyOptions) -> Self {
        let mut inputs = Inputs::default();
        let stack = if options.reads_project {
            let working_folder = options.working_folder.as_ref().unwrap_or(&options.cwd);
            Stack::find(&options.root, working_folder, options.home(), &mut inputs)
        } else {
            Stack { levels: Vec::new(), checkouts: Vec::new() }
        };
        Self { options, inputs, stack, substitute: None }
    }

    /// Each scope that is present, weakest first.
    pub(super) fn files(&mut self, agent: Option<&str>) -> Vec<FileStatus> {
        let mut files = Vec::from_iter(self.administrator());
        files.extend(self.given());
        files.extend(self.project(&PROJECT_POLICIES.map(PathBuf::from), Origin::Project));
        if let Some(agent) = agent.filter(|name| !name.is_empty() && !name.contains(['/', '\\', '\0'])) {
            let name = format!("{agent}.md");
            for folder in self.options.folders.iter().flat_map(|folders| [&folders.pi, &folders.config]) {
                files.extend(self.own_file(&folder.join("agents").join(&name), Origin::Agent));
            }
            let names = PROJECT_AGENTS.map(|folder| Path::new(folder).join(&name));
            files.extend(self.project(&names, Origin::ProjectAgent));
        }
        for status in files.iter_mut().filter(|status| status.folder.is_none()) {
            status.file.scope = self.anchored_throughout(status.file.scope.clone());
        }
        files
    }

    /// A scope that belongs to no project, with its relative patterns starting wherever a root could be put.
    pub(super) fn anchored_throughout(&mut self, mut scope: Scope) -> Scope {
        let Self { stack, inputs, options, .. } = self;
        for level in stack.levels.iter().filter(|level| level.folder != options.root) {
            let is_top = stack.checkouts.iter().any(|checkout| checkout.top == level.folder);
            if is_top || level.holds_policy(inputs) {
                scope = scope.also_anchored_at(path_text(&level.folder));
            }
        }
        scope
    }

    fn administrator(&mut self) -> Option<FileStatus> {
        let folder = Path::new(ADMINISTRATOR_FOLDER);
        if self.inputs.look(folder) == Found::Nothing {
            return None;
        }
        let mut parts = Vec::from_iter(self.own_file(&folder.join("config.json"), Origin::Admin));
        let additions = folder.join("config.d");
        match self.inputs.list(&additions, "json") {
            Ok(paths) => parts.extend(paths.iter().filter_map(|path| self.own_file(path, Origin::Admin))),
            Err(error) => parts.push(FileStatus::unreadable(&additions, Origin::Admin, error.to_string())),
        }
        let mut whole = parts.into_iter().reduce(|earlier, later| {
            let paths = [earlier.paths, later.paths].concat();
            FileStatus::new(path_text(folder), Origin::Admin, earlier.file.then(later.file), paths)
        })?;
        whole.file.scope.administers = true;
        Some(whole)
    }

    /// The restrictions, the global scope and the layers. A restriction comes first, so its allows lift nothing.
    pub(super) fn given(&mut self) -> Vec<FileStatus> {
        let options = self.options;
        let mut files: Vec<FileStatus> = options.restrictions.iter().flat_map(|it| self.layer(it)).collect();
        for status in &mut files {
            status.file.scope = status.file.scope.clone().into_restriction();
        }
        files.extend(self.global(&options.global));
        if options.adds_discovered && !matches!(options.global, GlobalPolicy::Discovered) {
            files.extend(self.global(&GlobalPolicy::Discovered));
        }
        files.extend(options.layers.iter().flat_map(|layer| self.layer(layer)));
        files
    }

    fn layer(&mut self, layer: &Layer) -> Vec<FileStatus> {
        let content = layer.current();
        let GlobalPolicy::Rules(rules) = &*content else { return self.global(&content) };
        let mut file = PolicyFile::empty();
        file.scope.rules = rules.clone();
        vec![FileStatus::new("rules set in code".to_owned(), Origin::Global, file, Vec::new())]
    }

    fn global(&mut self, global: &GlobalPolicy) -> Vec<FileStatus> {
        let options = self.options;
        match (global, &options.folders) {
            (GlobalPolicy::Discovered, Some(folders)) => {
                let paths = [folders.pi_global_policy(), folders.global_policy()];
                paths.iter().filter_map(|path| self.own_file(path, Origin::Global)).collect()
            }
            (GlobalPolicy::File(path), _) => {
                let missing =
                    || FileStatus::unreadable(path, Origin::Global, "the file does not exist".to_owned());
                vec![self.own_file(path, Origin::Global).unwrap_or_else(missing)]
            }
            (GlobalPolicy::Text { label, content }, _) => vec![self.text(label.clone(), content)],
            (GlobalPolicy::Preset(preset), _) => vec![self.text(preset.label(), preset.text().as_bytes())],
            _ => Vec::new(),
        }
    }

    fn text(&mut self, label: String, content: &[u8]) -> FileStatus {
        let options = self.options;
        let mut read = |path: &Path| self.content(path);
        let mut reader = ScopeReader::new(Origin::Global, options.home(), &mut read);
        let file = reader.text(&label, &options.root, content, Format::Json);
        FileStatus::new(label, Origin::Global, file, reader.extended_files())
    }

    /// The files with these names, in each folder of the stack.
    fn project(&mut self, names: &[PathBuf], origin: Origin) -> Vec<FileStatus> {
        let levels = std::mem::take(&mut self.stack.levels);
        let mut files = Vec::new();
        for level in &levels {
            files.extend(names.iter().filter_map(|name| self.project_file(level, name, origin)));
        }
        self.stack.levels = levels;
        files
    }

    fn project_file(&mut self, level: &Level, name: &Path, origin: Origin) -> Option<FileStatus> {
        let mut holders = [Some(&level.folder), level.in_main.as_ref()].into_iter().flatten();
        let (holder, Read { mut status, digest }) =
            holders.find_map(|holder| Some((holder, self.read(&holder.join(name), origin)?)))?;
        let is_vouched_for = (self.options.trusts_project && !level.is_outer) || self.pi_trusts(level, name);
        if !is_vouched_for {
            status.trust = self.recorded_trust(holder, name, &digest);
        }
        status.folder = Some(holder.clone());
        status.file.scope.trusted = status.trust == Trust::Trusted;
        if level.folder != self.options.root {
            status.file.scope = status.file.scope.anchored_at(path_text(&level.folder));
        }
        Some(status)
    }

    fn pi_trusts(&mut self, level: &Level, name: &Path) -> bool {
        let root = &self.options.root;
        let holds =
            |entry: &str| matches!(self.inputs.look(&root.join(entry)), Found::Folder | Found::File(_));
        self.options.pi_trusts_project && level.folder == *root && pi_vouches_for(&path_text(name), holds)
    }

    fn recorded_trust(&mut self, folder: &Path, name: &Path, digest: &str) -> Trust {
        let Some(folders) = &self.options.folders else { return Trust::Untrusted };
        let store = TrustStore::new(&folders.state);
        self.inputs.watch(store.path());
        store.versions(folder, &folder.join(name)).unwrap_or_default().trust_in(digest)
    }

    fn own_file(&mut self, path: &Path, origin: Origin) -> Option<FileStatus> {
        self.read(path, origin).map(|read| read.status)
    }

    fn read(&mut self, path: &Path, origin: Origin) -> Option<Read> {
        let content = match self.content(path) {
            Ok(content) => content?,
            Err(error) => {
                let status = FileStatus::unreadable(path, origin, error.to_string());
                return Some(Read { status, digest: String::new() });
            }
        };
        let home = self.options.home();
        let mut read = |path: &Path| self.content(path);
        let mut reader = ScopeReader::new(origin, home, &mut read);
        let file = reader.file(path, &content, Format::of(path));
        let needs_trust = matches!(origin, Origin::Project | Origin::ProjectAgent);
        let digest = if needs_trust { reader.digest(&content) } else { String::new() };
        let paths = [vec![path.to_owned()], reader.extended_files()].concat();
        Some(Read { status: FileStatus::new(path_text(path), origin, file, paths), digest })
    }

    fn content(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match self.substitute.and_then(|substitute| substitute(path)) {
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Some(content) => content.map(Some),
            None => self.inputs.read(path),
        }
    }

    /// The servers in Pi's MCP files, by which a tool's name is split.
    pub(super) fn mcp_servers(&mut self) -> Vec<String> {
        let options = self.options;
        let mut files = Vec::from_iter(options.folders.as_ref().map(|folders| folders.pi.join("mcp.json")));
        if options.trusts_project || options.pi_trusts_project {
            files.push(options.root.join(".pi/mcp.json"));
        }
        files.iter().filter_map(|path| server_names(&self.inputs.read(path).ok()??)).flatten().collect()
    }
}

fn server_names(content: &[u8]) -> Option<Vec<String>> {
    let text = decode(content).ok()?;
    let config = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default()).ok()?.value?;
    let tables =
        ["mcpServers", "mcp-servers"].into_iter().filter_map(|key| config.as_object()?.get_object(key));
    let servers = tables.flat_map(|table| &table.properties);
    Some(servers.map(|server| server.name.as_str().to_owned()).collect())
}
