//! Runs a real host with a cleared environment, a temporary home folder and no network but loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::model::Model;
use crate::support::isolation::{INSIDE, in_own_network, mount_namespace};
use crate::support::scratch::{Ran, SAYSO, Scratch, finish};

pub(super) const FAKE_KEY: &str = "fake-key-for-a-scripted-model";
/// Only a host that hangs meets this, however busy the machine is.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(240);

/// A scratch machine, a scripted model, and the installed hosts.
pub(super) struct Stage {
    pub scratch: Scratch,
    pub model: Model,
    /// This test's own copy of sayso, in a folder with a space in its name. A test may remove it.
    pub binary: PathBuf,
    hosts: PathBuf,
}

/// Runs the calling test again in a new network and mount namespace, and there gives `test` its stage.
pub(super) fn isolated(test: impl FnOnce(&Stage)) {
    let hosts =
        std::env::var_os("SAYSO_HOSTS").expect("set SAYSO_HOSTS to a folder made by .ci/install-hosts");
    let hosts =
        Path::new(&hosts).canonicalize().expect("SAYSO_HOSTS should be the absolute path of a folder");
    in_own_network(|| test(&Stage::new(hosts)));
}

impl Stage {
    fn new(hosts: PathBuf) -> Self {
        let scratch = Scratch::new();
        std::fs::create_dir(scratch.root.join("tmp")).unwrap();
        let binary = scratch.place("my tools/sayso");
        std::fs::copy(SAYSO, &binary).unwrap();
        Self { scratch, model: Model::start(), binary, hosts }
    }

    /// A file under the hosts' `node_modules`.
    pub(super) fn package(&self, path: &str) -> PathBuf {
        self.hosts.join("node_modules").join(path)
    }

    /// A file under the `node_modules` of a host that is installed apart from the others.
    pub(super) fn own_package(&self, host: &str, path: &str) -> PathBuf {
        self.hosts.join(host).join("node_modules").join(path)
    }

    /// A program to run in the project, with nothing of this machine's environment.
    pub(super) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.scratch.program(program);
        command
            .env("PATH", format!("{}:/usr/bin:/bin", self.hosts.join("node/bin").display()))
            .env("TMPDIR", self.scratch.root.join("tmp"))
            .envs([("LANG", "C.UTF-8"), ("DO_NOT_TRACK", "1")]);
        command
    }

    /// Node, running a script under the hosts' `node_modules`.
    pub(super) fn node(&self, script: &str) -> Command {
        let mut command = self.command(self.hosts.join("node/bin/node"));
        command.arg(self.package(script));
        command
    }

    /// Runs this test's copy of sayso, which must succeed.
    #[track_caller]
    pub(super) fn sayso(&self, arguments: &[&str]) -> Ran {
        let ran = finish(self.command(&self.binary).args(arguments), "");
        assert_eq!(ran.code, 0, "{ran:?}");
        ran
    }

    /// Puts an almost empty folder in place of `/etc`, for this test and what it starts.
    pub(super) fn swap_etc(&self) {
        assert_ne!(PathBuf::from(std::env::var_os(INSIDE).unwrap()), mount_namespace());
        let home = self.scratch.root.join("home");
        self.scratch.write("etc/passwd", format!("root:x:0:0::{}:/bin/bash\n", home.display()));
        self.scratch.write("etc/hosts", "127.0.0.1 localhost\n");
        let ran =
            finish(self.command("mount").arg("--bind").arg(self.scratch.root.join("etc")).arg("/etc"), "");
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    /// Whether the project holds this file.
    pub(super) fn has(&self, file: &str) -> bool {
        self.scratch.project().join(file).exists()
    }
}

/// Runs a program to its end, with no input.
pub(super) fn run(command: &mut Command) -> Ran {
    Talk::start(command).finish()
}

/// Waits for something that another process will do.
#[track_caller]
pub(super) fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIME_LIMIT;
    while !happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A running program that speaks JSON lines. Dropping it ends the program and its children.
/// What it prints is shown if the test fails.
pub(super) struct Talk {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
    heard: String,
    deadline: Instant,
}

impl Talk {
    pub(super) fn start(command: &mut Command) -> Self {
        let mut child =
            command.process_group(0).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (stdout, stderr) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        let (stdin, deadline) = (child.stdin.take(), Instant::now() + TIME_LIMIT);
        Self { child, stdin, stdout, stderr, heard: String::new(), deadline }
    }

    pub(super) fn send(&mut self, message: &Value) {
        self.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub(super) fn close_input(&mut self) {
        self.stdin = None;
    }

    /// The next JSON line that passes `test`. Other lines are skipped.
    #[track_caller]
    pub(super) fn until(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = match self.stdout.recv_timeout(self.deadline.saturating_duration_since(Instant::now()))
            {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => panic!("the awaited line did not come in time"),
                Err(RecvTimeoutError::Disconnected) => panic!("the output ended before the awaited line"),
            };
            self.heard.push_str(&line);
            if let Some(message) = serde_json::from_str(&line).ok().filter(&test) {
                return message;
            }
        }
    }

    /// Closes the program's input and waits for its end. `stdout` is all that it printed.
    pub(super) fn finish(mut self) -> Ran {
        self.close_input();
        wait_until("the program ends", || self.child.try_wait().unwrap().is_some());
        self.end_group();
        // A process that left the group could hold the pipes open for ever.
        let rest = |lines: &Receiver<String>| -> String {
            std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(10)).ok()).collect()
        };
        Ran {
            code: self.child.wait().unwrap().code().unwrap_or(-1),
            stdout: std::mem::take(&mut self.heard) + &rest(&self.stdout),
            stderr: rest(&self.stderr),
        }
    }

    fn end_group(&self) {
        // The group is usually gone already.
        kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
    }
}

impl Drop for Talk {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.end_group();
            self.child.wait().ok();
        }
    }
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        for line in BufReader::new(stream).split(b'\n').map_while(Result::ok) {
            let line = format!("{}\n", String::from_utf8_lossy(&line));
            let shown: String = line.trim_end().chars().take(600).collect();
            writeln!(std::io::stderr(), "| {shown}").ok();
            sender.send(line).ok();
        }
    });
    receiver
}
