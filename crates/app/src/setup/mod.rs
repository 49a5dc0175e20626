//! What `init` and `doctor` do for any host. What is particular to one is in its folder under `hosts`.

mod change;
mod command;
pub(crate) mod health;
pub(crate) mod hooks;
mod pins;
pub(crate) mod script;
pub(crate) mod settings;
mod site;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use sayso_domain::Policy;

pub(crate) use change::Change;
pub(crate) use command::{HookCommand, only_observes};
use health::{Place, Report};
pub(crate) use pins::{Pins, ensure_own_folders};
pub(crate) use site::{Level, Site};

/// How sayso gets into a host's settings. Nothing here writes: it only plans changes.
///
/// A host that keeps command hooks in JSON gets this from [`hooks::HookFile`].
pub(crate) trait Setup: Sync {
    /// The file or folder that holds sayso.
    fn target(&self, site: &Site) -> PathBuf;

    /// What must change for the host to run `binary`.
    fn install(&self, site: &Site, binary: &str) -> Result<Vec<Change>>;

    /// What must change for the host to stop running sayso.
    fn uninstall(&self, site: &Site) -> Result<Vec<Change>>;

    /// Reports what would keep sayso from running, and returns the targets that hold it.
    ///
    /// The `sites` come weakest first, starting with the user's.
    fn check(&self, sites: &[Site], place: &Place, report: &mut Report) -> Vec<PathBuf>;

    /// Whether the user has this host at all.
    fn is_in_use(&self, user: &Site) -> bool {
        user.folder.exists()
    }

    /// Whether the host runs what is at `site` only in a folder that its user trusts.
    fn needs_trusted_folder(&self, site: &Site) -> bool {
        site.level == Level::Project
    }
}

/// A host's own sandbox, into whose settings for one project a policy's files and hosts can be written.
pub(crate) trait HostSandbox: Sync {
    /// The file that holds those settings for the project at `root`.
    fn target(&self, root: &Path) -> PathBuf;

    /// What must change for it to hold commands to `policy`. Entries that a person added stay.
    fn write(&self, root: &Path, policy: &Policy) -> Result<SandboxChange>;

    /// What must change to take that out again.
    fn take_back(&self, root: &Path, policy: &Policy) -> Result<Option<Change>>;

    /// If it was written, reports whether it still agrees with `policy`.
    fn check(&self, root: &Path, policy: &Policy, report: &mut Report);
}

pub(crate) struct SandboxChange {
    pub change: Option<Change>,
    /// What the policy says and the host's sandbox cannot, one line for each kind.
    pub omissions: Vec<String>,
}

/// Where `npx`, pnpm and `uvx` keep a package for one run or one version.
const PASSING_FOLDERS: [&str; 3] = ["_npx", ".pnpm", "archive-v0"];

/// This program's absolute path. A link to it on `PATH` is preferred, since that survives an upgrade.
pub(crate) fn this_program() -> Result<String> {
    let real = std::env::current_exe().context("cannot tell where this program is")?;
    let is_this = |path: &PathBuf| path.is_absolute() && same_file(path, &real);
    let path = on_path("sayso").find(is_this).unwrap_or_else(|| real.clone());
    if path.iter().any(|folder| PASSING_FOLDERS.iter().any(|name| folder == *name)) {
        anyhow::bail!(
            "a hook cannot rely on {}, which its package manager will remove or move; install sayso with \
             `npm install --global`, `pipx install` or `uv tool install`",
            path.display()
        );
    }
    path.to_str().map(str::to_owned).with_context(|| {
        format!("a settings file cannot name {}, which is not Unicode; move this program", path.display())
    })
}

fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> = std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect();
    folders.into_iter().map(move |folder| folder.join(program))
}

pub(crate) fn same_file(one: &Path, other: &Path) -> bool {
    real_path(one) == real_path(other)
}

pub(crate) fn real_path(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
