//! Finds a project's root, and lists the files around it that are free to read or guarded.

use std::path::{Path, PathBuf};

use sayso_domain::Workspace;

use crate::environment::Folders;
use crate::files::path_text;

/// A project's policy files, weakest first.
pub(crate) const PROJECT_POLICIES: [&str; 2] =
    [".pi/extensions/pi-permission-system/config.json", ".sayso/config.json"];
/// The folders of a project's agent files, weakest first.
pub(crate) const PROJECT_AGENTS: [&str; 2] = [".pi/agents", ".sayso/agents"];

/// Project files that can switch off a host's hook or our extension.
const PROJECT_HOST_SETTINGS: [&str; 7] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".pi/settings.json",
    ".pi/extensions/sayso",
];

const PI_INFRASTRUCTURE: [&str; 11] = [
    "agents",
    "extensions",
    "git",
    "npm",
    "prompts",
    "skills",
    "themes",
    "settings.json",
    "SYSTEM.md",
    "APPEND_SYSTEM.md",
    "AGENTS.md",
];

/// The nearest folder upward with a project policy; else with `.git` or agent files; else `cwd`. The search stops short of `home`.
pub fn find_root(cwd: &Path, home: Option<&Path>) -> PathBuf {
    let real_home = home.and_then(|home| std::fs::canonicalize(home).ok());
    let candidates = || {
        cwd.ancestors().take_while(|folder| Some(*folder) != home && Some(*folder) != real_home.as_deref())
    };
    let with = |markers: &[&str]| {
        candidates().find(|folder| markers.iter().any(|marker| folder.join(marker).exists()))
    };
    with(&PROJECT_POLICIES)
        .or_else(|| with(&[&PROJECT_AGENTS[..], &[".git"]].concat()))
        .unwrap_or(cwd)
        .to_owned()
}

/// The workspace of the project at `root`. Without `folders`, only the project's own files are guarded.
pub fn workspace(root: &Path, cwd: &Path, folders: Option<&Folders>) -> Workspace {
    let mut workspace = Workspace::new(path_text(root));
    workspace.cwd = path_text(cwd);
    workspace.guarded = [&PROJECT_POLICIES[..], &PROJECT_AGENTS, &PROJECT_HOST_SETTINGS]
        .concat()
        .into_iter()
        .map(str::to_owned)
        .collect();
    let Some(folders) = folders else { return workspace };
    workspace.home = path_text(&folders.home);
    workspace.infrastructure =
        PI_INFRASTRUCTURE.iter().map(|name| path_text(&folders.pi.join(name))).collect();
    let guarded = [
        folders.config.clone(),
        folders.global_policy(),
        folders.state.clone(),
        folders.pi_mailbox.clone(),
        folders.pi_global_policy(),
        folders.pi.join("extensions/pi-permission-system"),
        folders.pi.join("extensions/sayso"),
        folders.pi.join("agents"),
        folders.pi.join("settings.json"),
        folders.pi.join("trust.json"),
        folders.claude.join("settings.json"),
        folders.codex.join("hooks.json"),
        folders.codex.join("config.toml"),
        folders.gemini.join("settings.json"),
        folders.gemini.join("trustedFolders.json"),
    ];
    workspace.guarded.extend(guarded.iter().map(|path| path_text(path)));
    workspace
}
