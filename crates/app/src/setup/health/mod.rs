//! What `doctor` checks. Nothing here writes a file or starts a program.

mod codex;
mod hooks;
mod pi;
mod policy;
mod switches;

use std::path::{Path, PathBuf};

use sayso_adapters_fs::Folders;
use sayso_adapters_ui::{Check, Health};

pub(crate) use policy::{inbox, policy, stores};

use super::{Host, Site, on_path, same_file};

/// Where a host would be started.
pub(crate) struct Place<'a> {
    pub folders: &'a Folders,
    pub root: &'a Path,
    pub cwd: &'a Path,
}

impl Place<'_> {
    /// The file that a hook's shell would take `path` for.
    fn locate(&self, path: &str) -> PathBuf {
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| path.strip_prefix(home));
        let in_root =
            ["$CLAUDE_PROJECT_DIR/", "$GEMINI_PROJECT_DIR/"].iter().find_map(|root| path.strip_prefix(root));
        in_home.map_or_else(|| self.root.join(in_root.unwrap_or(path)), |rest| self.folders.home.join(rest))
    }

    /// The user's settings, then those of each folder from the project root to the working folder.
    fn sites(&self, host: Host) -> Vec<Site> {
        let user = Site::user(host, self.folders);
        let folders = self.cwd.ancestors().take_while(|folder| folder.starts_with(self.root));
        let mut sites: Vec<Site> = folders
            .map(|folder| Site::project(host, folder))
            .filter(|site| !same_file(&site.folder, &user.folder))
            .collect();
        sites.push(user);
        sites.reverse();
        sites
    }
}

/// The checks of one subject, as they are made.
struct Report {
    subject: &'static str,
    checks: Vec<Check>,
}

impl Report {
    fn on(subject: &'static str) -> Self {
        Self { subject, checks: Vec::new() }
    }

    fn say(&mut self, health: Health, message: impl Into<String>) {
        self.checks.push(Check::new(self.subject, health, message));
    }

    fn advise(&mut self, health: Health, message: impl Into<String>, fix: impl Into<String>) {
        self.checks.push(Check::new(self.subject, health, message).with_fix(fix));
    }

    fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.advise(Health::Problem, message, fix);
    }

    fn unreadable(&mut self, file: &Path, error: &anyhow::Error) {
        self.problem(format!("cannot use {}: {error:#}", file.display()), "correct the file");
    }

    fn has_problem(&self) -> bool {
        self.checks.iter().any(|check| check.health == Health::Problem)
    }
}

/// Whether sayso stands in front of `host`, and what would keep it from running.
pub(crate) fn host(host: Host, place: &Place) -> Vec<Check> {
    let mut report = Report::on(host.name());
    let installed =
        if host == Host::Pi { pi::check(place, &mut report) } else { hooks::check(host, place, &mut report) };
    let user = Site::user(host, place.folders);
    let fix = format!("run `{}`", user.init_command());
    match installed.as_slice() {
        [] if is_in_use(&user) => {
            report.problem(format!("{} is not gated: sayso is missing from its settings", host.title()), fix);
        }
        [] => report.advise(
            Health::Note,
            format!("{} has no settings here, and is not gated", host.title()),
            fix,
        ),
        [only] if !report.has_problem() => {
            report.say(Health::Ok, format!("{} is gated through {}", host.title(), only.display()));
        }
        [_] => {}
        [first, .., last] => report.advise(
            Health::Warning,
            format!("sayso is in both {} and {}, so one call may ask twice", first.display(), last.display()),
            format!("run `{} --project --uninstall`", user.init_command()),
        ),
    }
    report.checks
}

/// An inbox makes Pi's `sessions` folder even for someone who has no Pi.
fn is_in_use(site: &Site) -> bool {
    let mut entries = std::fs::read_dir(&site.folder).into_iter().flatten().flatten();
    site.folder.exists() && (site.host != Host::Pi || entries.any(|entry| entry.file_name() != "sessions"))
}

fn check_binary(binary: &str, site: &Site, place: &Place, report: &mut Report) {
    let candidates: Vec<PathBuf> =
        if binary.contains(['/', '\\']) { vec![place.locate(binary)] } else { on_path(binary).collect() };
    if !candidates.iter().any(|path| is_executable(path)) {
        report.problem(
            format!("{} runs {binary}, which is missing or cannot be run", site.target().display()),
            format!("run `{}`", site.init_command()),
        );
    }
}

fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}
