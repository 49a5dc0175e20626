//! Putting sayso in front of each host, and checking that it still stands there.

mod change;
mod command;
mod extension;
pub(crate) mod health;
mod hooks;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::ValueEnum;
use sayso_adapters_fs::Folders;

pub(crate) use change::Change;

/// An agent that sayso can gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Host {
    Pi,
    Claude,
    Codex,
    Gemini,
}

impl Host {
    /// Its name on the command line.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }
}

/// One host's folder of settings: the user's, or a project's.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    host: Host,
    folder: PathBuf,
    is_project: bool,
}

impl Site {
    pub(crate) fn user(host: Host, folders: &Folders) -> Self {
        let folder = match host {
            Host::Pi => &folders.pi,
            Host::Claude => &folders.claude,
            Host::Codex => &folders.codex,
            Host::Gemini => &folders.gemini,
        };
        Self { host, folder: folder.clone(), is_project: false }
    }

    pub(crate) fn project(host: Host, root: &Path) -> Self {
        Self { host, folder: root.join(format!(".{}", host.name())), is_project: true }
    }

    /// The extension's folder, or the file that holds the hooks.
    pub(crate) fn target(&self) -> PathBuf {
        self.folder.join(match self.host {
            Host::Pi => "extensions/sayso",
            Host::Codex => "hooks.json",
            Host::Claude | Host::Gemini => "settings.json",
        })
    }

    /// What must change for the host to run this program. Nothing is written yet.
    pub(crate) fn install(&self) -> Result<Vec<Change>> {
        let binary = this_program()?;
        match self.host {
            Host::Pi => extension::install(&self.target(), &binary),
            host => {
                // Codex and Gemini CLI would run every call if their shell could not read the command.
                ensure!(!cfg!(windows), "the hook needs a POSIX shell; run {} under WSL", host.title());
                hooks::install(host, &self.target(), &binary)
            }
        }
    }

    /// What must change for the host to stop running sayso. Nothing is written yet.
    pub(crate) fn uninstall(&self) -> Result<Vec<Change>> {
        match self.host {
            Host::Pi => Ok(extension::uninstall(&self.target())),
            host => hooks::uninstall(host, &self.target()),
        }
    }

    fn init_command(&self) -> String {
        format!("sayso init {}{}", self.host.name(), if self.is_project { " --project" } else { "" })
    }
}

/// This program's absolute path. A link to it on `PATH` is preferred, since that survives an upgrade.
fn this_program() -> Result<String> {
    let real = std::env::current_exe().context("cannot tell where this program is")?;
    let is_this = |path: &PathBuf| path.is_absolute() && same_file(path, &real);
    let path = on_path("sayso").find(is_this).unwrap_or_else(|| real.clone());
    path.to_str().map(str::to_owned).with_context(|| {
        format!("a settings file cannot name {}, which is not Unicode; move this program", path.display())
    })
}

fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> = std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect();
    folders.into_iter().map(move |folder| folder.join(program))
}

fn same_file(one: &Path, other: &Path) -> bool {
    real_path(one) == real_path(other)
}

fn real_path(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
