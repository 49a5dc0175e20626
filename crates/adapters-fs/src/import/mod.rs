//! Other agents' rules, as a policy that allows no more than they do.
//!
//! An allow that cannot be expressed is left out. An ask or a deny that cannot be is made wider.

mod agent_file;
mod budget;
mod claude;
mod claude_paths;
mod claude_sandbox;
mod codex;
mod commands;
mod draft;
mod gemini;
mod layering;
mod opencode;
mod output;
mod settings;
mod starlark;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

pub use self::claude_sandbox::ClaudeSandbox;
use self::draft::Drafts;
use crate::environment::Folders;
use crate::policy::Preset;

/// An agent whose rules can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleFormat {
    /// `permissions` and `sandbox` in Claude Code's `settings.json`, and the tool lists of its agent files.
    Claude,
    /// `permission` or `permissions` in `opencode.json`, and OpenCode's agent files.
    OpenCode,
    /// Codex's `.rules` files.
    Codex,
    /// Gemini CLI's policy files, and the tool lists in its `settings.json`.
    Gemini,
}

/// What an import is laid over, and whose rules it holds.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The preset that the policy extends.
    pub preset: Option<Preset>,
    /// The agent whose own rules follow the common ones in the policy.
    pub agent: Option<String>,
}

/// The result of an import.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// The content of a policy file.
    pub policy: serde_json::Value,
    /// The text of a policy file.
    pub text: String,
    /// The text of an agent file, for each agent that has rules of its own.
    pub agent_files: BTreeMap<String, String>,
    /// What could not be expressed as it was.
    pub omissions: Vec<Omission>,
}

/// A rule or a setting that could not be expressed as it was.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Omission {
    /// It, as written.
    pub rule: String,
    /// Why, and what stands in its place.
    pub why: String,
}

impl RuleFormat {
    /// The agent's rule files for the project at `root` that exist, weakest first.
    ///
    /// A folder that cannot be listed stands for its files, so that importing them fails.
    pub fn usual_files(self, root: &Path, folders: &Folders) -> Vec<PathBuf> {
        let places = match self {
            Self::Claude => vec![
                folders.claude.join("settings.json"),
                root.join(".claude/settings.json"),
                root.join(".claude/settings.local.json"),
            ],
            Self::OpenCode => {
                let own = [folders.config.with_file_name("opencode"), root.join(".opencode")];
                let configs = [&own[0], root, &own[1]]
                    .into_iter()
                    .flat_map(|folder| [folder.join("opencode.json"), folder.join("opencode.jsonc")]);
                let agents = own.iter().flat_map(|folder| [folder.join("agent"), folder.join("agents")]);
                configs.chain(agents).collect()
            }
            Self::Codex => vec![folders.codex.join("rules"), root.join(".codex/rules")],
            Self::Gemini => vec![
                folders.gemini.join("settings.json"),
                root.join(".gemini/settings.json"),
                folders.gemini.join("policies"),
                PathBuf::from(gemini::ADMIN_FOLDER),
            ],
        };
        let present = places.into_iter().filter(|place| is_present(place));
        let mut files: Vec<PathBuf> =
            present.flat_map(|place| self.files_at(&place).unwrap_or_else(|_| vec![place])).collect();
        files.dedup();
        files
    }

    /// Reads `files`, weakest first, as the agent would in the project at `root`.
    pub fn import(self, files: &[PathBuf], root: &Path, folders: Option<&Folders>) -> io::Result<Imported> {
        self.import_with(files, root, folders, &ImportOptions::default())
    }

    /// As [`import`](Self::import), over a preset or for one agent. A folder stands for its rule files.
    pub fn import_with(
        self,
        files: &[PathBuf],
        root: &Path,
        folders: Option<&Folders>,
        options: &ImportOptions,
    ) -> io::Result<Imported> {
        let listed: Vec<Vec<PathBuf>> =
            files.iter().map(|it| self.files_at(it)).collect::<io::Result<_>>()?;
        let listed = listed.concat();
        let drafts: Drafts = match self {
            Self::Claude => claude::import(&listed, root, folders)?,
            Self::OpenCode => opencode::import(&listed)?,
            Self::Codex => codex::import(&listed)?.into(),
            Self::Gemini => gemini::import(&listed)?,
        };
        // An agent file by itself has no common rules, so its own are the policy.
        let lone_agent = if let [file] = files { agent_file::agent_name(file) } else { None };
        Ok(layering::finish(drafts, options.preset, lone_agent.or(options.agent.as_deref())))
    }

    /// The rule files in a folder, or else the file itself.
    fn files_at(self, place: &Path) -> io::Result<Vec<PathBuf>> {
        if !place.is_dir() {
            return Ok(vec![place.to_owned()]);
        }
        let extension = match self {
            Self::Claude | Self::OpenCode => "md",
            Self::Codex => "rules",
            Self::Gemini => "toml",
        };
        let entries = fs_err::read_dir(place)?.map(|entry| entry.map(|entry| entry.path()));
        let mut files: Vec<PathBuf> = entries.collect::<io::Result<_>>()?;
        files.retain(|file| file.extension().is_some_and(|it| it == extension));
        files.sort();
        Ok(files)
    }
}

/// What cannot be looked at counts as present, so that reading it reports why.
fn is_present(place: &Path) -> bool {
    let is_missing =
        |error: io::Error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
    !std::fs::symlink_metadata(place).is_err_and(is_missing)
}
