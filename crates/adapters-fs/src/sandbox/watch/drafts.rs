//! The private copies that a run gets of files which something outside may read at any moment.

use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_domain::plan::GitUse;

use super::baseline::Baseline;
use super::history::History;
use super::paths::relative;
use super::settings::Settings;
use super::stand_in;
use super::verdict::{refusal_of, set_aside};
use crate::changes::stand_in::MARK;
use crate::folder::Folder;
use crate::preserved::Preserved;
use crate::sandbox::kernel::Cell;
use crate::sandbox::layout::Shows;
use crate::sandbox::run::Run;

const READ_LIVE: &str = "the running agent or sayso reads its settings from there";
/// Git would try to remove a folder that it has emptied, fail on the mount, and stop halfway.
const ANCHOR: &str = ".sayso-anchor";

pub(super) struct Drafts {
    run: Arc<Run>,
    folder: PathBuf,
    drafts: Vec<Draft>,
}

struct Draft {
    real: PathBuf,
    /// Its name in the folder of drafts.
    name: PathBuf,
    is_folder: bool,
    /// How it was when it was last carried over.
    before: Preserved,
}

impl Drafts {
    /// Copies the real files into the run's draft folders.
    pub(super) fn fill(run: &Arc<Run>, cell: &Cell) -> io::Result<Self> {
        let folder = PathBuf::from(format!("/proc/self/fd/{}", cell.drafts.as_raw_fd()));
        let mut drafts = Vec::new();
        for mount in &run.terms.layout.mounts {
            let (Shows::DraftFile(number, _) | Shows::DraftFolder(number)) = mount.shows else { continue };
            let (real, name) = (PathBuf::from(&mount.path), PathBuf::from(number.to_string()));
            let is_folder = matches!(mount.shows, Shows::DraftFolder(_));
            if is_folder && real.exists() {
                copy_files(&real, &folder.join(&name), run)?;
                if run.needs.git == GitUse::Writes {
                    make_anchor(&folder.join(&name).join(ANCHOR))?;
                }
            }
            drafts.push(Draft { real, before: Preserved::record(&folder, [&name])?, name, is_folder });
        }
        Ok(Self { run: Arc::clone(run), folder, drafts })
    }

    pub(super) fn are_of(&self, run: &Arc<Run>) -> bool {
        Arc::ptr_eq(&self.run, run)
    }

    /// Writes the changes that may stand to the real files. Any other makes the call fail.
    pub(super) fn carry_over(&mut self, baseline: &Baseline, runs: &[Arc<Run>]) {
        let history = baseline.history(&self.run.terms, runs, &self.run);
        for draft in &mut self.drafts {
            let Ok(now) = Preserved::glance(&self.folder, [&draft.name]) else { continue };
            if now == draft.before {
                continue;
            }
            let carried = if draft.is_folder {
                draft.carry_files(&now, &history, &self.run)
            } else {
                let [before, after] =
                    [&draft.before, &now].map(|it| it.content(&draft.name).unwrap_or_default());
                Settings::new(&draft.real, &history, std::slice::from_ref(&self.run))
                    .carry_over(before, after)
            };
            carried.unwrap_or_else(|why| self.run.fail(why));
            draft.before = now;
        }
    }
}

impl Draft {
    fn carry_files(&self, now: &Preserved, history: &History<'_>, run: &Run) -> Result<(), String> {
        let (mut standing, mut refused, mut edited) = (Vec::new(), Vec::new(), Vec::new());
        for (changed, _) in self.before.differences(now) {
            let Ok(below) = changed.strip_prefix(&self.name) else { continue };
            if below.starts_with(ANCHOR) || self.before.is_folder(&changed) || now.is_folder(&changed) {
                continue;
            }
            let real = self.real.join(below);
            let is_explained =
                || history.explains(&real, now.version(&changed), self.before.content(&changed));
            if !run.is_approved(&real) && !is_explained() {
                refused.push(real);
                continue;
            }
            let present = Preserved::glance(Path::new("/"), [relative(&real)]);
            if !present.is_ok_and(|it| it.content(relative(&real)) == self.before.content(&changed)) {
                edited.push(real.display().to_string());
            }
            standing.push(real);
        }
        let copied = now.moved(&self.name, Path::new("/"), relative(&self.real));
        let paths = || standing.iter().map(|path| relative(path));
        let replaced = set_aside(history.state(), |aside| copied.put_back(paths(), aside));
        let replaced =
            replaced.map_err(|error| format!("{} was not updated: {error}", self.real.display()))?;
        match replaced {
            // What it replaces is in a commit, or was shown to a person.
            Some(aside) if edited.is_empty() => drop(std::fs::remove_dir_all(aside)),
            Some(aside) => run.note(format!(
                "this call replaced {}, which was also changed from outside meanwhile. \
                 Tell the user, who can find that version in {}",
                edited.join(", "),
                aside.display()
            )),
            None => {}
        }
        if refused.is_empty() {
            return Ok(());
        }
        let refused: Vec<&Path> = refused.iter().map(PathBuf::as_path).collect();
        let keep = |aside: &Path| {
            let copied = now.moved(&self.name, aside, relative(&self.real));
            copied.put_back(refused.iter().map(|path| relative(path)), aside)
        };
        Err(refusal_of(&refused, READ_LIVE, set_aside(history.state(), keep).ok().flatten().as_deref()))
    }
}

/// An ignored repository, which is the one thing that no `git stash` or `git clean -fdx` takes away.
fn make_anchor(anchor: &Path) -> io::Result<()> {
    let repository = anchor.join("repository/.git");
    std::fs::create_dir_all(repository.join("objects"))?;
    std::fs::create_dir_all(repository.join("refs"))?;
    std::fs::write(repository.join("HEAD"), "ref: refs/heads/main\n")?;
    std::fs::write(anchor.join(".gitignore"), "*\n")
}

/// Copies what has no mount of its own.
fn copy_files(real: &Path, draft: &Path, run: &Run) -> io::Result<()> {
    let has_mount =
        |name: &str| run.terms.layout.mounts.iter().any(|it| Path::new(&it.path) == real.join(name));
    let is_mark = |name: &str| name == MARK && stand_in::is_marked(real);
    let listed = Folder::open(real)?.names()?;
    let names = listed.iter().filter_map(|name| str::from_utf8(name).ok());
    let names: Vec<&str> = names.filter(|name| !has_mount(name) && !is_mark(name)).collect();
    let files = Preserved::record(real, &names)?;
    files.moved(Path::new(""), draft, Path::new("")).put_back(&names, draft)
}
