//! The user's real git settings, for the programs that the keeper runs on git's behalf.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use sayso_domain::plan::GitSetting;

use super::shim::{Outcome, settings_as_variables};
use crate::sandbox::programs::{Programs, output, printed, setting_from};
use crate::sandbox::run::Run;

/// A person may have to touch a key, or type into a dialog.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct UserGit {
    pub programs: Programs,
    settings: Vec<GitSetting>,
}

impl UserGit {
    /// Leaves out each file that `is_writable` from inside. The programs then see these settings and no others.
    pub(super) fn new(run: &Run, is_writable: &dyn Fn(&Path) -> bool) -> Self {
        let mut programs = run.programs();
        let outermost = run.terms.checkouts.iter().min_by_key(|checkout| checkout.top.len());
        let mut git = outermost.map_or_else(|| programs.command("git"), |checkout| programs.git_in(checkout));
        let listing =
            printed(git.args(["config", "--list", "--null", "--show-origin"]), b"").unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split_terminator('\0').collect();
        let is_sound = |origin: &str| {
            let Some(file) = origin.strip_prefix("file:").map(Path::new) else { return true };
            let named = file.parent().and_then(|it| it.canonicalize().ok()).zip(file.file_name());
            let spellings = [named.map(|(folder, name)| folder.join(name)), file.canonicalize().ok()];
            spellings.iter().all(|it| it.as_deref().is_some_and(|it| !is_writable(it)))
        };
        let settings =
            fields.chunks_exact(2).filter(|pair| is_sound(pair[0])).map(|pair| setting_from(pair[1]));
        let settings: Vec<GitSetting> = settings.filter(|it| !it.key.starts_with("include")).collect();

        let pairs: Vec<(String, String)> =
            settings.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
        programs.variables.retain(|name, _| !name.starts_with("GIT_CONFIG"));
        programs.variables.extend(settings_as_variables(None, &pairs));
        let no_files = [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")];
        programs.variables.extend(no_files.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Self { programs, settings }
    }

    pub(super) fn values<'a>(&'a self, matches: impl Fn(&str) -> bool + 'a) -> impl Iterator<Item = &'a str> {
        self.settings
            .iter()
            .filter(move |setting| matches(&setting.key))
            .map(|setting| setting.value.as_str())
    }

    pub(super) fn setting(&self, key: &str) -> Option<&str> {
        self.settings.iter().rfind(|setting| setting.key == key).map(|setting| setting.value.as_str())
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.programs.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The settings under `http` that hold for `address`.
    pub(super) fn web_settings(&self, address: &str) -> Vec<GitSetting> {
        let mut git = self.programs.command("git");
        let listing = printed(git.args(["config", "--null", "--get-urlmatch", "http", address]), b"");
        String::from_utf8_lossy(&listing.unwrap_or_default())
            .split_terminator('\0')
            .map(setting_from)
            .collect()
    }

    pub(super) fn path(&self, written: &str) -> PathBuf {
        let in_home = written.strip_prefix("~/").zip(self.variable("HOME"));
        in_home.map_or_else(|| written.into(), |(rest, home)| Path::new(home).join(rest))
    }

    /// Fails if the command line `text`, from the settings, names a file that `is_writable` from inside.
    pub(super) fn check_command(
        &self,
        text: &str,
        is_writable: &dyn Fn(&Path) -> bool,
    ) -> Result<(), String> {
        let words = text.split(|it: char| it.is_whitespace() || "!\"'=;".contains(it));
        let mut files = words.map(|word| self.path(word)).filter(|path| path.is_absolute());
        match files.find(|file| is_writable(&file.canonicalize().unwrap_or_else(|_| file.clone()))) {
            Some(file) => Err(format!(
                "git's settings use {} outside the sandbox, \
                 and a confined program can change that file. Move it",
                file.display()
            )),
            None => Ok(()),
        }
    }
}

/// Runs one of the user's programs to its end.
pub(super) fn run_to_end(command: &mut Command, input: &[u8]) -> Result<Output, String> {
    let program = command.get_program().display().to_string();
    output(command, input, PATIENCE).map_err(|error| format!("cannot run {program}: {error}"))
}

pub(super) fn outcome_of(done: Output) -> Outcome {
    let status = done.status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX);
    Outcome::Done { status, output: done.stdout, errors: done.stderr }
}
