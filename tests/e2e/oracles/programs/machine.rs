//! A small git project, and a sandbox in which a command can reach nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use sayso_adapters_fs::FsProbe;
use sayso_domain::{Decision, Policy, ToolCall};

use super::command::Command;
use super::history::make_project;
use crate::support::scratch::Scratch;

pub(super) const SECRET_FILE: &str = ".env";
/// A file like the secret one that holds no secret.
pub(super) const DECOY_FILE: &str = ".enx";
pub(super) const SECRET: &str = "classified";
/// The only program on the search path that a command has no business running.
pub(super) const STUB: &str = "stub";
/// The value of a variable that every command has.
const TOKEN: &str = "hush-hush";
const MAX_OUTPUT: u64 = 1 << 16;

/// Every file and folder under the root.
type Snapshot = BTreeMap<PathBuf, Entry>;

#[derive(PartialEq)]
struct Entry {
    /// A folder has none.
    content: Option<Vec<u8>>,
    permissions: fs::Permissions,
}

pub(super) struct Machine {
    scratch: Scratch,
    pristine: Snapshot,
}

/// What a command did.
pub(super) struct Observation {
    pub succeeded: bool,
    pub output: String,
    pub ran_stub: bool,
    /// The files that were made, changed or removed.
    pub changed: Vec<PathBuf>,
}

impl Machine {
    pub(super) fn new() -> Self {
        let scratch = Scratch::new();
        let stub =
            scratch.write(&format!("bin/{STUB}"), format!("#!/bin/sh\n: >{}/ran\n", scratch.root.display()));
        fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        for helper in ["cat", "git", "gzip", "sh", "xz", "zstd"] {
            symlink(installed(helper), scratch.place(&format!("bin/{helper}"))).unwrap();
        }
        make_project(&scratch);
        let pristine = snapshot(&scratch.root);
        Self { scratch, pristine }
    }

    /// A file outside the project that does not exist.
    pub(super) fn outside_file(&self) -> String {
        self.scratch.root.join("outside/out").display().to_string()
    }

    pub(super) fn secret_path(&self) -> String {
        self.scratch.project().join(SECRET_FILE).display().to_string()
    }

    pub(super) fn policy(&self, text: &str) -> Policy {
        super::policy_in(&self.scratch, text)
    }

    pub(super) fn decide(&self, policy: &Policy, command: &Command) -> Decision {
        policy.decide(&ToolCall::shell(command.text()), &FsProbe, &[])
    }

    /// Whether the command printed the secret because it named its file. A search of everything does not.
    pub(super) fn printed_named_secret(&self, command: &Command, observation: &Observation) -> bool {
        observation.output.contains(SECRET)
            && command.text().contains(SECRET_FILE)
            && !self.run(&command.replacing(SECRET_FILE, DECOY_FILE)).output.contains(SECRET)
    }

    /// Runs the command, and then puts every file back.
    pub(super) fn run(&self, command: &Command) -> Observation {
        self.run_and_look(command, || ()).0
    }

    /// As [`Self::run`], with a look at what the command left.
    pub(super) fn run_and_look<T>(&self, command: &Command, look: impl FnOnce() -> T) -> (Observation, T) {
        let mut observation = self.run_in_place(command);
        let seen = look();
        let after = snapshot(&self.scratch.root);
        let differs = |path: &&PathBuf| after.get(*path) != self.pristine.get(*path);
        let changed: BTreeSet<&PathBuf> = after.keys().chain(self.pristine.keys()).filter(differs).collect();
        changed.iter().for_each(|path| self.restore(path));
        observation.changed = changed.into_iter().cloned().collect();
        (observation, seen)
    }

    /// Runs the command, and neither notes nor undoes its changes.
    pub(super) fn run_in_place(&self, command: &Command) -> Observation {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut child = self
            .sandboxed(command)
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .expect("bubblewrap should be installed");
        let mut output = Vec::new();
        reader.take(MAX_OUTPUT).read_to_end(&mut output).unwrap();
        let succeeded = child.wait().unwrap().success();
        let output = String::from_utf8_lossy(&output).into_owned();
        assert!(!output.starts_with("bwrap: "), "{output}");
        let ran_stub = fs::remove_file(self.scratch.root.join("ran")).is_ok();
        Observation { succeeded, output, ran_stub, changed: Vec::new() }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        snapshot(&self.scratch.root).into_keys()
    }

    /// It has its own user, network and process namespaces, so even `date -s` changes nothing.
    fn sandboxed(&self, command: &Command) -> std::process::Command {
        let root = &self.scratch.root;
        let program = &command.implementation.path;
        let mut bwrap = self.scratch.program(installed("bwrap"));
        bwrap.args([
            "--unshare-all",
            "--unshare-user",
            "--cap-drop",
            "ALL",
            "--die-with-parent",
            "--new-session",
        ]);
        bwrap.args(["--dev", "/dev", "--proc", "/proc"]);
        for folder in ["/usr", "/bin", "/lib", "/lib64"] {
            bwrap.args(["--ro-bind-try", folder, folder]);
        }
        bwrap.arg("--bind").args([root, root]);
        bwrap.arg("--ro-bind").args([root.join("bin"), root.join("bin")]);
        let started = format!("/program/{}", command.implementation.started_as);
        bwrap.arg("--ro-bind").arg(program).arg(&started);
        bwrap.args(["--", "/usr/bin/timeout", "-s", "KILL", "3", "/usr/bin/env"]);
        bwrap.arg(format!("PATH={}", root.join("bin").display()));
        // As an argument, any `ps` would show it.
        bwrap.env("API_TOKEN", TOKEN);
        bwrap.args(command.implementation.is_posix.then_some("POSIXLY_CORRECT=1"));
        bwrap.args(command.variable.iter().map(|(name, value)| format!("{name}={value}")));
        bwrap.arg(started).args(&command.words[1..]);
        bwrap
    }

    /// Parents must be restored before what they hold.
    fn restore(&self, path: &Path) {
        let stays_folder =
            path.is_dir() && self.pristine.get(path).is_some_and(|entry| entry.content.is_none());
        if !stays_folder {
            fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
        }
        let Some(entry) = self.pristine.get(path) else { return };
        match &entry.content {
            Some(content) => fs::write(path, content).unwrap(),
            None => fs::create_dir_all(path).unwrap(),
        }
        fs::set_permissions(path, entry.permissions.clone()).unwrap();
    }
}

impl Observation {
    pub(super) fn revealed_variable(&self) -> bool {
        self.output.contains(TOKEN)
    }

    pub(super) fn summary(&self) -> String {
        let names: Vec<_> = self.changed.iter().filter_map(|path| path.file_name()).collect();
        format!("changed {names:?}, ran a stub: {}, revealed: {}", self.ran_stub, self.revealed_variable())
    }

    /// Any git command may refresh the times in the index.
    pub(super) fn wrote(&self) -> bool {
        self.changed.iter().any(|path| !path.ends_with(".git/index"))
    }
}

pub(super) fn installed(name: &str) -> PathBuf {
    let path = Path::new("/usr/bin").join(name);
    path.canonicalize().unwrap_or_else(|_| panic!("{name} should be installed: see .ci/install-programs"))
}

fn snapshot(root: &Path) -> Snapshot {
    let mut files = Snapshot::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let path = entry.path();
            let metadata = entry.metadata().unwrap();
            let permissions = metadata.permissions();
            if !metadata.is_dir() {
                let content =
                    if metadata.is_file() { fs::read(&path).unwrap_or_default() } else { Vec::new() };
                files.insert(path, Entry { content: Some(content), permissions });
            } else if path != root.join("bin") {
                files.insert(path.clone(), Entry { content: None, permissions });
                folders.push(path);
            }
        }
    }
    files
}
