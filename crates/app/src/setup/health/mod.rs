//! What `doctor` checks. Nothing here writes a file or starts a program.

mod policy;
#[cfg(unix)]
mod undo;
mod upgrade;

use std::path::{Path, PathBuf};

use sayso_adapters_fs::policy::PolicyLoader;
use sayso_adapters_fs::{Environment, Folders};
use sayso_adapters_ui::{Check, Health};

pub(crate) use policy::{inbox, stores};
#[cfg(unix)]
pub(crate) use undo::undo;

use super::{Level, Site, on_path};

/// Where a host would be started.
pub(crate) struct Place<'a> {
    pub folders: &'a Folders,
    pub environment: &'a Environment,
    pub root: &'a Path,
    pub cwd: &'a Path,
}

impl Place<'_> {
    /// The file that a hook's shell would take `path` for.
    pub(super) fn locate(&self, path: &str) -> PathBuf {
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| path.strip_prefix(home));
        // Hosts name the project in a variable such as `CLAUDE_PROJECT_DIR`.
        let in_root =
            path.strip_prefix('$').and_then(|rest| rest.split_once("_PROJECT_DIR/")).map(|(_, rest)| rest);
        in_home.map_or_else(|| self.root.join(in_root.unwrap_or(path)), |rest| self.folders.home.join(rest))
    }
}

/// The checks of one subject, as they are made.
pub(crate) struct Report {
    pub subject: &'static str,
    pub checks: Vec<Check>,
}

impl Report {
    pub(crate) fn on(subject: &'static str) -> Self {
        Self { subject, checks: Vec::new() }
    }

    pub(crate) fn say(&mut self, health: Health, message: impl Into<String>) {
        self.checks.push(Check::new(self.subject, health, message));
    }

    pub(crate) fn advise(&mut self, health: Health, message: impl Into<String>, fix: impl Into<String>) {
        self.checks.push(Check::new(self.subject, health, message).with_fix(fix));
    }

    pub(crate) fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.advise(Health::Problem, message, fix);
    }

    pub(crate) fn unreadable(&mut self, file: &Path, error: &anyhow::Error) {
        self.problem(format!("cannot use {}: {error:#}", file.display()), "correct the file");
    }

    pub(crate) fn has_problem(&self) -> bool {
        self.checks.iter().any(|check| check.health == Health::Problem)
    }
}

/// The state of the policy files, and what a newer first policy would do better.
pub(crate) fn policy(loader: &PolicyLoader, agent: Option<&str>, place: &Place) -> Vec<Check> {
    let mut report = Report::on("policy");
    let own = place.folders.global_policy();
    for file in loader.files(agent).iter().filter(|file| file.paths.contains(&own)) {
        upgrade::check_copy_of_everyday(file, &mut report);
    }
    [policy::policy(loader, agent, place), report.checks].concat()
}

/// Reports a `binary` that `target` names and that cannot be run.
pub(crate) fn check_binary(binary: &str, target: &Path, site: &Site, place: &Place, report: &mut Report) {
    let candidates: Vec<PathBuf> =
        if binary.contains(['/', '\\']) { vec![place.locate(binary)] } else { on_path(binary).collect() };
    let runs = format!("{} runs {binary}", target.display());
    match candidates.iter().find(|path| is_executable(path)) {
        None if site.level == Level::Project && !binary.contains('/') => report.problem(
            format!("{runs}, which is missing from PATH, so every call is blocked"),
            "put sayso in a folder on PATH",
        ),
        None => report.problem(
            format!("{runs}, which is missing or cannot be run"),
            format!("run `{}`", site.init_command()),
        ),
        Some(found) if site.level == Level::Managed && !is_the_machines(found) => report.advise(
            Health::Warning,
            format!("{runs}, which not every user can run, or not only root can replace"),
            format!("install sayso in /usr/local/bin, and run `{}` from there", site.init_command()),
        ),
        Some(_) => {}
    }
}

#[cfg(unix)]
fn is_the_machines(program: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let is_roots = |file: std::fs::Metadata| file.uid() == 0 && file.mode() & 0o003 == 0o001;
    super::real_path(program).ancestors().all(|path| path.metadata().is_ok_and(is_roots))
}

#[cfg(not(unix))]
fn is_the_machines(_program: &Path) -> bool {
    true
}

fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}
