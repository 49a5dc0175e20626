//! Which changes to one protected file or folder stand, and how the others are put back.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_domain::changes::Verb;
use sayso_domain::plan::Guarding;

use super::history::History;
use super::paths::{parent_and_name, relative};
use super::settings::{Settings, ValuesByKey};
use crate::files::create_private_folder;
use crate::preserved::Preserved;
use crate::sandbox::run::Run;
use crate::sandbox::terms::Watched;

const MOST_NAMED: usize = 5;

pub(super) struct Check<'a> {
    pub watched: &'a Watched,
    pub before: &'a Preserved,
    pub now: &'a Preserved,
    pub history: &'a History<'a>,
    /// The runs that could have made the change.
    pub writers: &'a [Arc<Run>],
}

/// A change that may not stand.
pub(super) struct Refused {
    pub path: PathBuf,
    /// If only some settings in it are refused: their earlier values.
    settings: Option<ValuesByKey>,
    /// Whether nothing is lost by taking it back, so that nobody need be told.
    is_harmless: bool,
}

impl Check<'_> {
    pub(super) fn refused(&self, changed: &[(PathBuf, Verb)]) -> Vec<Refused> {
        changed.iter().filter_map(|(file, verb)| self.refusal(Path::new("/").join(file), *verb)).collect()
    }

    fn refusal(&self, path: PathBuf, verb: Verb) -> Option<Refused> {
        let content = self.now.content(relative(&path));
        let earlier = self.before.content(relative(&path));
        let mut refused = Refused { path, settings: None, is_harmless: false };
        let stands = match self.watched.guarding {
            Guarding::GitSettings | Guarding::GitHooks | Guarding::GitPointer if verb == Verb::Deleted => {
                true
            }
            Guarding::GitPointer => false,
            Guarding::GitSteps => {
                (content.is_some() || verb == Verb::Deleted) && self.has_only_known_commands(content, earlier)
            }
            Guarding::GitHooks => {
                // Git LFS writes its hooks again when it next runs outside.
                refused.is_harmless =
                    content.is_some_and(|it| String::from_utf8_lossy(it).contains("git lfs "));
                refused.path.extension().is_some_and(|ending| ending == "sample")
            }
            Guarding::GitSettings => {
                let settings = Settings::new(&refused.path, self.history, self.writers);
                refused.settings = content.and_then(|now| settings.refused_among(earlier, now));
                refused.settings.as_ref().is_some_and(Vec::is_empty)
            }
            _ => self.history.explains(&refused.path, self.now.version(relative(&refused.path)), earlier),
        };
        (!stands).then_some(refused)
    }

    /// The person may go on with a rebase outside, where its remaining steps would run.
    fn has_only_known_commands(&self, steps: Option<&[u8]>, earlier: Option<&[u8]>) -> bool {
        let [steps, earlier] = [steps, earlier].map(|it| String::from_utf8_lossy(it.unwrap_or_default()));
        steps.lines().all(|step| match step.trim_start().split_once(char::is_whitespace) {
            Some(("x" | "exec", command)) => {
                earlier.lines().any(|it| it == step) || self.writers.iter().any(|run| run.mentions(command))
            }
            _ => true,
        })
    }
}

/// Puts the changes back, and returns what the model is to be told.
pub(super) fn put_back(check: &Check<'_>, refused: &[Refused], state: &Path) -> Vec<String> {
    let mut told = Vec::new();
    let mut whole: Vec<&Path> = Vec::new();
    for refusal in refused {
        let settings = Settings::new(&refusal.path, check.history, check.writers);
        match refusal.settings.as_ref().filter(|earlier| settings.write(earlier).is_ok()) {
            Some(earlier) => told.push(settings.refusal(earlier)),
            None => whole.push(&refusal.path),
        }
    }
    if whole.is_empty() {
        return told;
    }
    for path in &whole {
        make_folder_writable(path);
    }
    let kept =
        set_aside(state, |aside| check.before.put_back(whole.iter().map(|path| relative(path)), aside));
    whole.iter().for_each(|path| remove_new_folders(path, check));
    if !refused.iter().all(|refusal| refusal.is_harmless) {
        told.push(match kept {
            Ok(aside) => refusal_of(&whole, &check.watched.why, aside.as_deref()),
            Err(error) => format!("a protected file was changed, so tell the user to look at it: {error}"),
        });
    }
    told
}

/// Gives `displace` a new folder for what it takes out of the way, and returns that if anything is in it.
///
/// A confined program can fill the disk, but not the machine's shared memory.
pub(super) fn set_aside(
    state: &Path,
    displace: impl Fn(&Path) -> io::Result<()>,
) -> io::Result<Option<PathBuf>> {
    let try_in = |parent: &Path| {
        create_private_folder(parent)?;
        let aside = tempfile::Builder::new().prefix("sayso-").tempdir_in(parent)?.keep();
        displace(&aside)?;
        Ok(std::fs::remove_dir(&aside).is_err().then_some(aside))
    };
    try_in(&state.join("put-back")).or_else(|_: io::Error| try_in(Path::new("/dev/shm")))
}

pub(super) fn refusal_of(paths: &[&Path], why: &str, aside: Option<&Path>) -> String {
    let mut named: Vec<String> = paths.iter().take(MOST_NAMED).map(|it| it.display().to_string()).collect();
    if paths.len() > MOST_NAMED {
        named.push(format!("and {} more", paths.len() - MOST_NAMED));
    }
    let kept = aside.map(|folder| format!(" The user can find the refused version in {}.", folder.display()));
    format!(
        "the sandbox put back {}, which is protected: {why}.{} \
         To change it, use your edit tool, and the user is asked",
        named.join(", "),
        kept.unwrap_or_default()
    )
}

/// A program may have taken that right from the folder, in order to keep its change.
fn make_folder_writable(file: &Path) -> Option<()> {
    const OWNERS_RIGHTS: u32 = 0o700;
    let (above, name) = parent_and_name(file.parent()?).ok()?;
    let mode = above.stamp(name).ok()??.permissions();
    (mode & OWNERS_RIGHTS != OWNERS_RIGHTS).then(|| above.set_mode(name, mode | OWNERS_RIGHTS).ok())?
}

/// An empty `.claude` or `.github/workflows` would be all that is left of the change.
fn remove_new_folders(file: &Path, check: &Check<'_>) {
    let is_hidden =
        |folder: &Path| folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_new = |folder: &&Path| match folder.starts_with(&check.watched.path) {
        true => !check.before.is_folder(relative(folder)),
        false => is_hidden(folder) || folder.parent().is_some_and(is_hidden),
    };
    let is_in_reach =
        |folder: &&Path| check.writers.iter().any(|run| folder.parent().is_some_and(|it| run.can_write(it)));
    for folder in file.ancestors().skip(1).take_while(is_new).take_while(is_in_reach) {
        if parent_and_name(folder).and_then(|(parent, name)| parent.remove(name, true)).is_err() {
            return;
        }
    }
}

/// Tells each run that could have changed `files`. A check cannot tell writers apart, so a call fails only if it
/// names such a file, or if no other call could have changed it, in this session or in one that `is_shared` with it.
pub(super) fn blame(writers: &[Arc<Run>], is_shared: bool, files: &[PathBuf], told: &[String]) {
    let is_named = writers.iter().any(|run| names_any(run, files));
    let suspects: Vec<&Arc<Run>> = writers.iter().filter(|run| !is_named || names_any(run, files)).collect();
    let calls: Vec<&&Arc<Run>> = suspects.iter().filter(|run| run.is_in_call()).collect();
    let is_alone = calls.len() == 1 && !is_shared && !writers.iter().any(|run| run.is_gone());
    for note in told {
        match (&calls[..], suspects.first()) {
            ([], Some(run)) if run.is_gone() => run.note(format!("after an earlier command, {note}")),
            ([], Some(run)) => run.note(format!("while {} ran, {note}", run.describe())),
            _ if is_named || is_alone => calls.iter().for_each(|run| run.fail(note.clone())),
            _ => calls.iter().for_each(|run| run.note(note.clone())),
        }
    }
}

/// Whether the run's command has the name of one of `files` in it.
pub(super) fn names_any(run: &Run, files: &[PathBuf]) -> bool {
    let mut names = files.iter().filter_map(|file| file.file_name()?.to_str());
    names.any(|name| run.mentions(name))
}
