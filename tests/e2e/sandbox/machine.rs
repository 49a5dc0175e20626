//! A scratch machine whose programs run as a chosen user, confined or not.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Ran, SAYSO, Scratch, finish};

const NOBODY: u32 = 65534;
const GIT_IDENTITY: &str =
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum User {
    /// Whoever runs the tests, who may be root.
    Own,
    /// The same, or `nobody` in place of root.
    Unprivileged,
}

impl User {
    /// Root too, if the tests run as root.
    pub(super) fn all() -> Vec<Self> {
        if is_root() { vec![Self::Unprivileged, Self::Own] } else { vec![Self::Own] }
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub(super) struct Machine {
    pub scratch: Scratch,
    binary: PathBuf,
    as_nobody: bool,
}

impl Machine {
    /// A machine under the preset `standard`.
    pub(super) fn new(user: User) -> Self {
        let is_open = |folder: &Path| folder.metadata().unwrap().permissions().mode() & 0o001 != 0;
        let mut scratch = Scratch::outside_temporary_folders();
        if scratch.root.starts_with("/dev") || !scratch.root.ancestors().skip(1).all(is_open) {
            scratch = Scratch::new();
        }
        std::fs::set_permissions(&scratch.root, PermissionsExt::from_mode(0o755)).unwrap();
        let binary = scratch.place("bin/sayso");
        std::fs::hard_link(SAYSO, &binary).or_else(|_| std::fs::copy(SAYSO, &binary).map(drop)).unwrap();
        let machine = Self { scratch, binary, as_nobody: user == User::Unprivileged && is_root() };
        machine.write("../.gitconfig", GIT_IDENTITY);
        machine.set_policy(json!({}));
        machine
    }

    /// Makes `policy`, on top of `standard`, the user's.
    pub(super) fn set_policy(&self, mut policy: Value) {
        policy["extends"] = json!(["preset:standard"]);
        self.set_whole_policy(&policy);
    }

    pub(super) fn set_whole_policy(&self, policy: &Value) {
        self.hand_over(&self.scratch.write(POLICY, policy.to_string()));
    }

    /// Writes a file, whose path is relative to the project.
    pub(super) fn write(&self, path: &str, content: &str) {
        self.hand_over(&self.scratch.write(&format!("home/project/{path}"), content));
    }

    fn hand_over(&self, path: &Path) {
        let path = path.canonicalize().unwrap();
        let home = self.scratch.root.join("home");
        for owned in path.ancestors().take_while(|it| self.as_nobody && it.starts_with(&home)) {
            std::os::unix::fs::chown(owned, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }

    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.scratch.project().join(path)
    }

    pub(super) fn program(&self, program: impl AsRef<Path>) -> Command {
        self.hand_over(&self.scratch.project());
        let mut command = self.scratch.program(program);
        if self.as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub(super) fn sayso(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(arguments);
        command
    }

    pub(super) fn bare(&self, script: &str) -> Command {
        let mut command = self.program("bash");
        command.args(["-c", script]);
        command
    }

    pub(super) fn confined(&self, script: &str) -> Command {
        self.sayso(&["run", "--", "bash", "-c", script])
    }

    /// The processes that run this machine's own copy of the binary, with their names.
    pub(super) fn own_processes(&self) -> Vec<(Pid, String)> {
        let describe = |folder: &Path| {
            let name = std::fs::read_to_string(folder.join("cmdline")).ok()?.split('\0').next()?.to_owned();
            let pid = Pid::from_raw(folder.file_name()?.to_str()?.parse().ok()?)?;
            (folder.join("exe").read_link().ok()? == self.binary).then_some((pid, name))
        };
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| describe(&entry.path())).collect()
    }

    pub(super) fn signal(&self, role: &str, signal: Signal) {
        let (pid, _) = self.own_processes().into_iter().find(|(_, name)| name.ends_with(role)).unwrap();
        kill_process(pid, signal).unwrap();
    }

    /// What the hook says to one event of a Claude Code that was started in `folder`.
    #[track_caller]
    pub(super) fn hook(&self, event: &str, session: &str, folder: &Path, tool: &str, input: &Value) -> Value {
        let payload = json!({
            "hook_event_name": event, "session_id": session, "cwd": folder,
            "permission_mode": "acceptEdits", "tool_name": tool, "tool_input": input,
        });
        let ran =
            finish(self.sayso(&["hook", "claude"]).env("CLAUDE_PROJECT_DIR", folder), payload.to_string());
        assert_eq!(ran.code, 0, "{ran:?}");
        if ran.stdout.is_empty() { Value::Null } else { ran.json()["hookSpecificOutput"].take() }
    }

    /// The same, before a shell command.
    #[track_caller]
    pub(super) fn hook_reply(&self, session: &str, folder: &Path, command: &str) -> Value {
        self.hook("PreToolUse", session, folder, "Bash", &json!({ "command": command }))
    }

    /// What `script`, which must succeed, prints when it is not confined.
    #[track_caller]
    pub(super) fn prepare(&self, script: &str) -> String {
        succeed(&mut self.bare(script))
    }

    /// What `script`, which must succeed, prints when it is confined.
    #[track_caller]
    pub(super) fn works(&self, script: &str) -> String {
        succeed(&mut self.confined(script))
    }

    /// Runs `script` confined. It must start, and then fail.
    #[track_caller]
    pub(super) fn fails(&self, script: &str) -> Ran {
        let ran = finish(&mut self.confined(script), "");
        assert!(![0, 125].contains(&ran.code), "`{script}` was not stopped by the sandbox: {ran:?}");
        ran
    }
}

#[track_caller]
pub(super) fn succeed(command: &mut Command) -> String {
    let ran = finish(command, "");
    assert_eq!(ran.code, 0, "{:?}: {ran:?}", command.get_args().last());
    ran.stdout
}

/// Waits for something that another process will do.
#[track_caller]
pub(super) fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
