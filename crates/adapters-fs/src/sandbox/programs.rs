//! Starts git and its helpers outside the sandbox, without running anything that a confined program wrote.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Pid, PidfdFlags, Signal};
use sayso_domain::plan::{GitSetting, GitSyntax};

use super::terms::Checkout;
use crate::files::read_if_present;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// A pipe in the place of one of git's files would keep it waiting for ever.
const PATIENCE: Duration = Duration::from_secs(30);
const LARGEST_INDEX: usize = 256 << 20;
const MOST_REMEMBERED_TEXTS: usize = 256;

/// These would send git to other files than those that were checked.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// With these, git reads history as it is stored, and runs and fetches nothing on the way.
const PLAIN_READING: [(&str, &str); 6] = [
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_GRAFT_FILE", "/nonexistent"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

/// The user's programs, with the user's variables.
#[derive(Debug, Clone)]
pub(super) struct Programs {
    pub variables: BTreeMap<String, String>,
}

impl Programs {
    /// No program is taken from a folder that `is_writable` from inside.
    pub(super) fn new(variables: &BTreeMap<String, String>, is_writable: &dyn Fn(&Path) -> bool) -> Self {
        let is_safe = |folder: &&str| {
            let real = std::fs::canonicalize(folder).ok().filter(|_| folder.starts_with('/'));
            real.is_some_and(|real| !is_writable(&real) && !is_writable(Path::new(folder)))
        };
        let folders = variables.get("PATH").into_iter().flat_map(|path| path.split(':')).filter(is_safe);
        let path = folders.chain(SYSTEM_PATH).collect::<Vec<_>>().join(":");
        let mut variables = variables.clone();
        variables.retain(|name, _| !REPOSITORY_VARIABLES.contains(&name.as_str()));
        variables.insert("PATH".to_owned(), path);
        // Nobody is at the keeper's terminal.
        variables.insert("GIT_TERMINAL_PROMPT".to_owned(), "0".to_owned());
        Self { variables }
    }

    pub(super) fn find(&self, program: &str) -> Option<PathBuf> {
        let folders = self.variables.get("PATH")?.split(':');
        folders.map(|folder| Path::new(folder).join(program)).find(|file| file.is_file())
    }

    pub(super) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.find(program).unwrap_or_else(|| program.into()));
        command.env_clear().envs(&self.variables).current_dir("/").stdin(Stdio::null());
        command
    }

    /// Git, for reading `checkout` with commands that run no hook and no filter.
    pub(super) fn git_in(&self, checkout: &Checkout) -> Command {
        let mut git = self.command("git");
        git.env("GIT_DIR", &checkout.git_folder).env("GIT_COMMON_DIR", &checkout.common).envs(PLAIN_READING);
        git
    }

    /// What such a command prints for `input`, if it succeeds.
    pub(super) fn read(&self, checkout: &Checkout, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
        let mut git = self.git_in(checkout);
        git.args(["-c", "core.fsmonitor=false", "-c", "core.commitGraph=false"]).args(arguments);
        printed(&mut git, input.as_bytes())
    }
}

/// What `command` prints for `input`, if it succeeds soon.
pub(super) fn printed(command: &mut Command, input: &[u8]) -> Option<Vec<u8>> {
    output(command, input, PATIENCE).ok().filter(|output| output.status.success()).map(|output| output.stdout)
}

/// Runs `command` to its end, or kills it when `patience` is over.
pub(super) fn output(command: &mut Command, input: &[u8], patience: Duration) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let process = rustix::process::pidfd_open(Pid::from_child(&child), PidfdFlags::empty())?;
    let stdin = child.stdin.take();
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        // A program that stops reading says why in its status.
        std::thread::Builder::new().spawn_scoped(scope, || stdin.map(|mut stdin| stdin.write_all(input)))?;
        std::thread::Builder::new().spawn_scoped(scope, move || {
            let is_late = ended.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout);
            is_late.then(|| rustix::process::pidfd_send_signal(process, Signal::KILL))
        })?;
        let output = child.wait_with_output();
        drop(running);
        output
    })
}

/// Reads what `git config --list --null` prints for one setting.
pub(super) fn setting_from(entry: &str) -> GitSetting {
    let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
    GitSetting { key: key.to_owned(), value: value.to_owned() }
}

/// Has git itself read config files.
#[derive(Debug)]
pub(super) struct RealGit {
    programs: Programs,
}

/// The same text always has the same settings, so this holds no answer about a file.
static READ_TEXTS: LazyLock<Mutex<HashMap<String, Vec<GitSetting>>>> = LazyLock::new(Mutex::default);

impl RealGit {
    /// It runs before any plan says what is writable, so only a git that root installed or `/nix` holds will do.
    pub(super) fn new(variables: &BTreeMap<String, String>) -> Self {
        let is_package = |folder: &&str| {
            let real = std::fs::canonicalize(folder).unwrap_or_default();
            ["/nix/store", "/gnu/store", "/home/linuxbrew", "/opt"].iter().any(|it| real.starts_with(it))
        };
        let has_system_git = SYSTEM_PATH.iter().any(|folder| Path::new(folder).join("git").is_file());
        let path = variables.get("PATH").filter(|_| !has_system_git);
        let packages = path.into_iter().flat_map(|path| path.split(':')).filter(is_package);
        let path = SYSTEM_PATH.into_iter().chain(packages).collect::<Vec<_>>().join(":");
        let variables = [("PATH", path), ("GIT_CONFIG_NOSYSTEM", "1".to_owned())];
        Self {
            programs: Programs { variables: variables.map(|(name, value)| (name.to_owned(), value)).into() },
        }
    }
}

impl GitSyntax for RealGit {
    fn staged_text(&self, git_folder: &str, relative: &str) -> Option<String> {
        // Most such files are not tracked. Before its version 4 an index spells out each path, so git need not start.
        let index = read_if_present(&Path::new(git_folder).join("index"), LARGEST_INDEX).ok()??;
        let is_spelled_out = matches!(index.get(4..8), Some([0, 0, 0, 2 | 3]));
        if is_spelled_out && memchr::memmem::find(&index, format!("{relative}\0").as_bytes()).is_none() {
            return None;
        }
        let mut git = self.programs.command("git");
        git.env("GIT_DIR", git_folder).envs(PLAIN_READING);
        git.args(["-c", "core.fsmonitor=false", "cat-file", "blob", &format!(":0:{relative}")]);
        String::from_utf8(printed(&mut git, b"")?).ok()
    }

    fn settings(&self, text: &str) -> Option<Vec<GitSetting>> {
        if let Some(known) = READ_TEXTS.lock().get(text) {
            return Some(known.clone());
        }
        let mut git = self.programs.command("git");
        git.args(["config", "--file", "-", "--no-includes", "--list", "--null"]);
        let listing = String::from_utf8(printed(&mut git, text.as_bytes())?).ok()?;
        let settings: Vec<GitSetting> = listing.split_terminator('\0').map(setting_from).collect();
        let mut known = READ_TEXTS.lock();
        if known.len() == MOST_REMEMBERED_TEXTS {
            known.clear();
        }
        known.insert(text.to_owned(), settings.clone());
        Some(settings)
    }
}
