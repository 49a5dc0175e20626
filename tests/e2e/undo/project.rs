//! A project in which a host runs commands between its two hooks.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Ran, Scratch, finish};

pub(super) struct Project {
    pub scratch: Scratch,
    /// Where the host was started.
    pub root: PathBuf,
    calls: Cell<u32>,
}

impl Project {
    /// A project under the `standard` preset, which the script `setup` fills.
    pub(super) fn new(setup: &str) -> Self {
        Self::with_settings(json!({}), setup)
    }

    pub(super) fn with_settings(mut policy: Value, setup: &str) -> Self {
        let scratch = Scratch::new();
        policy["extends"] = json!(["preset:standard"]);
        scratch.write(POLICY, policy.to_string());
        let config =
            "[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
        scratch.write("home/.gitconfig", config);
        let project = Self { root: scratch.project(), scratch, calls: Cell::new(0) };
        project.sh(setup);
        project
    }

    /// Runs `script` as a person would, with no hook, and returns what it printed.
    #[track_caller]
    pub(super) fn sh(&self, script: &str) -> String {
        let ran = finish(self.scratch.program("bash").current_dir(&self.root).args(["-ec", script]), "");
        assert_eq!(ran.code, 0, "{script}: {ran:?}");
        ran.stdout
    }

    pub(super) fn hook_command(&self) -> Command {
        let mut command = self.scratch.sayso(&["hook", "claude"]);
        command.env("CLAUDE_PROJECT_DIR", &self.root);
        command
    }

    pub(super) fn payload(&self, event: &str, id: &str, tool: &str, input: Value) -> String {
        let payload = json!({
            "session_id": "one", "cwd": self.root, "hook_event_name": event,
            "tool_use_id": id, "tool_name": tool, "tool_input": input,
        });
        payload.to_string()
    }

    /// The hook's reply, or null.
    #[track_caller]
    pub(super) fn tool_hook(&self, event: &str, id: &str, tool: &str, input: Value) -> Value {
        let ran = finish(&mut self.hook_command(), self.payload(event, id, tool, input));
        assert_eq!(ran.code, 0, "{ran:?}");
        if ran.stdout.is_empty() { Value::Null } else { ran.json() }
    }

    #[track_caller]
    pub(super) fn hook(&self, event: &str, id: &str, command: &str) -> Value {
        self.tool_hook(event, id, "Bash", json!({ "command": command }))
    }

    /// Has the agent run `command`, and returns what the person is told afterwards.
    #[track_caller]
    pub(super) fn call(&self, command: &str) -> String {
        self.call_doing(command, command)
    }

    /// As [`call`](Self::call), for a script whose text sayso does not see.
    #[track_caller]
    pub(super) fn script(&self, body: &str) -> String {
        self.call_doing("sh reset.sh", body)
    }

    #[track_caller]
    fn call_doing(&self, command: &str, body: &str) -> String {
        let id = format!("call-{}", self.calls.replace(self.calls.get() + 1));
        let before = self.hook("PreToolUse", &id, command);
        assert_ne!(before["hookSpecificOutput"]["permissionDecision"], "deny", "{before}");
        self.sh(body);
        let after = self.hook("PostToolUse", &id, command);
        assert_eq!(after["systemMessage"], after["hookSpecificOutput"]["additionalContext"]);
        after["systemMessage"].as_str().unwrap_or_default().to_owned()
    }

    pub(super) fn sayso(&self, arguments: &[&str]) -> Ran {
        finish(self.scratch.sayso(arguments).current_dir(&self.root), "")
    }

    /// Runs `sayso undo --yes`, which must exit with `code`, and returns what it printed.
    #[track_caller]
    pub(super) fn undo(&self, arguments: &[&str], code: i32) -> String {
        let ran = self.sayso(&[&["undo", "--yes"], arguments].concat());
        assert_eq!(ran.code, code, "{ran:?}");
        ran.stdout + &ran.stderr
    }

    pub(super) fn changes(&self) -> Vec<Value> {
        self.sayso(&["changes", "--json"]).json().as_array().unwrap().clone()
    }

    pub(super) fn store(&self) -> PathBuf {
        let entries = self.scratch.root.join("home/.local/state/sayso/changes").read_dir().unwrap();
        entries.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap()
    }

    /// All but git's own folders.
    pub(super) fn files(&self) -> Files {
        let mut files = read_tree(&self.root);
        files.retain(|path, _| !path.iter().any(|name| name == ".git"));
        files
    }
}

/// The paths of a change, each after its verb.
pub(super) fn paths(change: &Value) -> Vec<String> {
    let path = |it: &Value| format!("{} {}", it["change"].as_str().unwrap(), it["path"].as_str().unwrap());
    change["paths"].as_array().unwrap().iter().map(path).collect()
}

/// Each path's mode with its kind, and its content or target.
pub(super) type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub(super) fn read_tree(top: &Path) -> Files {
    let mut files = Files::new();
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            let content = match metadata.file_type() {
                kind if kind.is_symlink() => path.read_link().unwrap().as_os_str().as_bytes().to_vec(),
                kind if kind.is_file() => std::fs::read(&path).unwrap(),
                _ => Vec::new(),
            };
            files
                .insert(path.strip_prefix(top).unwrap().to_owned(), (metadata.permissions().mode(), content));
            pending.extend(metadata.is_dir().then_some(path));
        }
    }
    files
}
