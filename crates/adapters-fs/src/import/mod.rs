//! Other agents' rules, as a policy that allows no more than they do.
//!
//! An allow that cannot be expressed is left out. An ask or a deny that cannot be is made wider.

mod claude;
mod claude_paths;
mod codex;
mod draft;
mod opencode;
pub(crate) mod settings;
mod starlark;

use std::io;
use std::path::{Path, PathBuf};

use crate::environment::Folders;

/// An agent whose rules can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleFormat {
    /// `permissions` in Claude Code's `settings.json`.
    Claude,
    /// `permission` or `permissions` in `opencode.json`.
    OpenCode,
    /// Codex's `.rules` files.
    Codex,
}

/// The result of an import.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// The content of a policy file.
    pub policy: serde_json::Value,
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
    pub fn usual_files(self, root: &Path, folders: &Folders) -> Vec<PathBuf> {
        let mut files = match self {
            Self::Claude => vec![
                folders.claude.join("settings.json"),
                root.join(".claude/settings.json"),
                root.join(".claude/settings.local.json"),
            ],
            Self::OpenCode => {
                [folders.config.with_file_name("opencode"), root.to_owned(), root.join(".opencode")]
                    .iter()
                    .flat_map(|folder| [folder.join("opencode.json"), folder.join("opencode.jsonc")])
                    .collect()
            }
            Self::Codex => [folders.codex.join("rules"), root.join(".codex/rules")]
                .iter()
                .flat_map(|it| rules_in(it))
                .collect(),
        };
        files.retain(|file| file.exists());
        files.dedup();
        files
    }

    /// Reads `files`, weakest first, as the agent would in the project at `root`.
    pub fn import(self, files: &[PathBuf], root: &Path, folders: Option<&Folders>) -> io::Result<Imported> {
        let draft = match self {
            Self::Claude => claude::import(files, root, folders)?,
            Self::OpenCode => opencode::import(files)?,
            Self::Codex => codex::import(files)?,
        };
        Ok(draft.finish())
    }
}

fn rules_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        entries.filter(|file| file.extension().is_some_and(|it| it == "rules")).collect();
    files.sort();
    files
}
