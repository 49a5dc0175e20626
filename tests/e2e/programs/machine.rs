//! A small git project, and a sandbox in which a command can reach nothing else.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::{Format, PolicyFile};
use sayso_domain::{Decision, Origin, Policy, ToolCall, Workspace};

use super::command::Command;
use crate::scratch::Scratch;

pub(super) const SECRET_FILE: &str = ".env";
/// A file like the secret one that holds no secret.
const DECOY_FILE: &str = ".enx";
const SECRET: &str = "classified";
/// The only program on the search path that a command has no business running.
pub(super) const STUB: &str = "stub";
const MAX_OUTPUT: u64 = 1 << 16;

/// Every file and folder under the root, with what it holds.
type Snapshot = BTreeMap<PathBuf, Option<Vec<u8>>>;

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
        let stub = scratch.write(&format!("bin/{STUB}"), format!("#!/bin/sh\n: >{}/ran\n", scratch.root.display()));
        fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        for helper in ["cat", "git", "sh"] {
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
        let file = PolicyFile::parse("policy", text.as_bytes(), Format::Json, Origin::Global);
        assert!(file.scope.valid, "{:?}", file.diagnostics);
        let workspace = Workspace::new(self.scratch.project().display().to_string())
            .with_home(self.scratch.root.join("home").display().to_string());
        Policy::compose(vec![file.scope], workspace)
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
        let after = snapshot(&self.scratch.root);
        let differs = |path: &&PathBuf| after.get(*path) != self.pristine.get(*path);
        let mut changed: Vec<PathBuf> = after.keys().chain(self.pristine.keys()).filter(differs).cloned().collect();
        changed.sort();
        changed.dedup();
        changed.iter().for_each(|path| self.restore(path));
        Observation { succeeded, output, ran_stub, changed }
    }

    /// It has its own user, network and process namespaces, so even `date -s` changes nothing.
    fn sandboxed(&self, command: &Command) -> std::process::Command {
        let root = &self.scratch.root;
        let program = &command.implementation.path;
        let mut bwrap = self.scratch.program(installed("bwrap"));
        bwrap.args(["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]);
        bwrap.args(["--dev", "/dev", "--proc", "/proc"]);
        for folder in ["/usr", "/bin", "/lib", "/lib64"] {
            bwrap.args(["--ro-bind-try", folder, folder]);
        }
        bwrap.arg("--bind").args([root, root]);
        bwrap.arg("--ro-bind").args([root.join("bin"), root.join("bin")]);
        let started = format!("/program/{}", command.implementation.started_as);
        bwrap.arg("--ro-bind").arg(program).arg(&started);
        bwrap.args(["--", "/usr/bin/timeout", "-s", "KILL", "10", "/usr/bin/env"]);
        bwrap.arg(format!("PATH={}", root.join("bin").display()));
        bwrap.args(command.implementation.is_posix.then_some("POSIXLY_CORRECT=1"));
        bwrap.args(command.variable.iter().map(|(name, value)| format!("{name}={value}")));
        bwrap.arg(started).args(&command.words[1..]);
        bwrap
    }

    /// Parents must be restored before what they hold.
    fn restore(&self, path: &Path) {
        fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
        match self.pristine.get(path) {
            Some(Some(content)) => fs::write(path, content).unwrap(),
            Some(None) => fs::create_dir(path).unwrap(),
            None => {}
        }
    }
}

impl Observation {
    /// Any git command may refresh the times in the index.
    pub(super) fn wrote(&self) -> bool {
        self.changed.iter().any(|path| !path.ends_with(".git/index"))
    }
}

pub(super) fn installed(name: &str) -> PathBuf {
    let path = Path::new("/usr/bin").join(name);
    path.canonicalize().unwrap_or_else(|_| panic!("{name} should be installed: see .ci/install-programs"))
}

/// Two commits, a stash, and changes in the working tree.
fn make_project(scratch: &Scratch) {
    let git = |arguments: &str| {
        let mut git = scratch.program(installed("git"));
        assert!(git.args(arguments.split(' ')).output().unwrap().status.success(), "git {arguments}");
    };
    let edit = |version: &str| {
        let files = [("a", "text"), ("b", "other"), ("sub/c", "text"), (DECOY_FILE, "unremarkable"), (SECRET_FILE, SECRET)];
        for (name, word) in files {
            scratch.write(&format!("home/project/{name}"), format!("\"{word} {version}\"\n"));
        }
    };
    scratch.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    git("init -q --template= --initial-branch=main");
    for version in ["one", "two"] {
        edit(version);
        git("add -A");
        git(&format!("commit -qm {version}"));
    }
    edit("stashed");
    git("stash -q");
    git("gc -q");
    edit("working");
}

fn snapshot(root: &Path) -> Snapshot {
    let mut files = Snapshot::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let path = entry.path();
            if !entry.file_type().unwrap().is_dir() {
                files.insert(path.clone(), Some(fs::read(path).unwrap_or_default()));
            } else if path != root.join("bin") {
                files.insert(path.clone(), None);
                folders.push(path);
            }
        }
    }
    files
}
