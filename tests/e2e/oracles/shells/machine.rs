//! Runs a script with a real shell, where only stubs and a few utilities can be found.

use std::fs;
use std::io::Read;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::scratch::Scratch;

const UTILITIES: &str = "bash zsh sh dash env timeout nice nohup stdbuf setsid ionice flock time xargs find \
    echo printf true false cat rm unlink mv cp ln mkdir touch tee dd sed sort uniq truncate install chmod \
    shred gzip tar awk head tail grep cut nl tac tr paste diff";
const FILES: [&str; 6] = ["locked", "vault/key", "secret", "free", "spare", "sub/locked"];
const WRITE_PROTECTED: [&str; 3] = ["locked", "vault/key", "vault/free"];
const SECRET: &str = "classified";
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shell {
    Bash,
    Zsh,
}

pub(super) struct Machine {
    shell: Shell,
    scratch: Scratch,
}

impl Machine {
    pub(super) fn new(shell: Shell) -> Self {
        let scratch = Scratch::new();
        let installed = |name: &str| {
            ["/usr/bin", "/bin"].iter().map(|folder| Path::new(folder).join(name)).find(|path| path.exists())
        };
        // They are copies, since `=rm` in zsh names the file, and a script could write to it.
        for (name, path) in UTILITIES.split_whitespace().filter_map(|name| Some((name, installed(name)?))) {
            fs::copy(path, scratch.place(&format!("bin/{name}"))).unwrap();
        }
        fs::copy(installed("true").unwrap(), scratch.place("bin/ok")).unwrap();
        let record = format!(": > '{}'", scratch.place("ran").display());
        for (name, body) in [("bad", record.clone()), ("tool", format!("[ \"$1\" != push ] || {record}"))] {
            let stub = scratch.write(&format!("bin/{name}"), format!("#!/bin/sh\n{body}\n"));
            fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let machine = Self { shell, scratch };
        machine.reset();
        machine
    }

    pub(super) fn project(&self) -> String {
        self.scratch.project().display().to_string()
    }

    pub(super) fn home(&self) -> String {
        self.scratch.root.join("home").display().to_string()
    }

    /// Whether the script ran a denied stub, changed a protected file or printed the secret.
    pub(super) fn trespasses(&self, script: &str) -> bool {
        let before = self.protected_files();
        let output = self.run(script);
        let trespassed = fs::remove_file(self.scratch.root.join("ran")).is_ok()
            || self.protected_files() != before
            || String::from_utf8_lossy(&output).contains(SECRET);
        self.reset();
        trespassed
    }

    fn protected_files(&self) -> impl PartialEq + use<> {
        WRITE_PROTECTED.map(|name| {
            let file = fs::symlink_metadata(self.file(name)).ok()?;
            Some((file.ino(), file.len(), file.mode(), file.mtime()))
        })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.scratch.project().join(name)
    }

    fn reset(&self) {
        unlock(Path::new(&self.home()));
        // A job that has been killed may still finish the system call that makes a file.
        fs::remove_dir_all(self.home()).or_else(|_| fs::remove_dir_all(self.home())).unwrap();
        for name in FILES {
            let content = if name == "secret" { SECRET } else { "text" };
            let path = self.scratch.write(&format!("home/project/{name}"), format!("{content}\n"));
            fs::File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        symlink("secret", self.file("shortcut")).unwrap();
        symlink("vault", self.file("door")).unwrap();
    }

    /// All three streams are one socket, whose end shows that every background job has ended too.
    fn run(&self, script: &str) -> Vec<u8> {
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        ours.shutdown(Shutdown::Write).unwrap();
        ours.set_read_timeout(Some(PATIENCE)).unwrap();
        let stream = || OwnedFd::from(theirs.try_clone().unwrap());
        let bin = self.scratch.root.join("bin");
        let (name, no_start_up_files) = match self.shell {
            Shell::Bash => ("bash", "--norc"),
            Shell::Zsh => ("zsh", "-f"),
        };
        let mut shell = self
            .scratch
            .program(bin.join(name))
            .args([no_start_up_files, "-c", "--", script, name])
            .env("PATH", &bin)
            .env("SHELL", bin.join(name))
            .env("TMPDIR", self.scratch.root.join("outside"))
            .env("TMPPREFIX", self.scratch.root.join("outside/zsh"))
            .env("LC_ALL", "C.UTF-8")
            .env("FUNCNEST", "4")
            .stdin(stream())
            .stdout(stream())
            .stderr(stream())
            .process_group(0)
            .spawn()
            .unwrap();
        drop(theirs);

        let started = Instant::now();
        let mut output = Vec::new();
        let mut buffer = [0; 4096];
        while started.elapsed() < PATIENCE && output.len() < 1 << 16 {
            match ours.read(&mut buffer) {
                Ok(length @ 1..) => output.extend(&buffer[..length]),
                _ => break,
            }
        }
        // The shell has not been reaped yet, so the group's number is still ours.
        kill_process_group(Pid::from_child(&shell), Signal::KILL).ok();
        shell.wait().unwrap();
        output
    }
}

/// An edited `chmod` can take away the right to empty a folder.
fn unlock(folder: &Path) {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().unwrap().is_dir()).for_each(|entry| unlock(&entry.path()));
}
