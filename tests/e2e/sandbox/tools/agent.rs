//! An agent that sends its commands as Claude Code does, and a user who says yes to each prompt.

use std::cell::{Cell, RefCell};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, SAYSO, Scratch, finish};

const LOG: &str = "home/.local/state/sayso/logs/pi-permission-system-permission-review.jsonl";
const GIT_IDENTITY: &str =
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// Without sayso.
    Bare,
    Confined,
}

pub(super) struct Agent {
    pub scratch: Scratch,
    pub way: Way,
    /// The user's variables.
    pub variables: Vec<(String, String)>,
    /// The folder that the host was started in, from the project.
    pub folder: &'static str,
    /// What the user was asked.
    pub prompts: RefCell<Vec<String>>,
    /// Whether the user has each answer remembered for the project.
    pub remembers: bool,
    calls: Cell<usize>,
}

#[derive(Debug)]
pub(super) struct Reply {
    /// There is none if the call was refused.
    pub code: Option<i32>,
    pub output: String,
    /// What the model is told besides.
    pub note: String,
}

impl Agent {
    /// In an empty repository, under the preset `standard`.
    pub(super) fn new(way: Way) -> Self {
        let (scratch, variables, prompts, calls) =
            (Scratch::outside_temporary_folders(), Vec::new(), RefCell::default(), Cell::default());
        let agent = Self { scratch, way, variables, folder: ".", prompts, remembers: false, calls };
        agent.write("../.gitconfig", GIT_IDENTITY);
        agent.set_policy(json!({}));
        agent.by_hand("git init -q");
        agent
    }

    pub(super) fn set_policy(&self, mut policy: Value) {
        policy["extends"] = json!(["preset:standard"]);
        policy["sandbox"]["enabled"] = json!(true);
        self.scratch.write(POLICY, policy.to_string());
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.push((name.to_owned(), value.into()));
    }

    /// Writes a file, whose path is relative to the project.
    pub(super) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        self.scratch.write(&format!("home/project/{path}"), content);
    }

    pub(super) fn program(&self, program: &str) -> Command {
        let mut command = self.scratch.program(program);
        let folder = self.scratch.project().join(self.folder).canonicalize().unwrap();
        command.envs(self.variables.clone()).env("SHELL", "/bin/bash");
        command.env("CLAUDE_PROJECT_DIR", &folder).current_dir(folder);
        command
    }

    /// What `script` prints when the user runs it. It must succeed.
    #[track_caller]
    pub(super) fn by_hand(&self, script: &str) -> String {
        let ran = finish(self.program("bash").args(["-ec", script]), "");
        assert_eq!(ran.code, 0, "{script}: {ran:?}");
        ran.stdout
    }

    pub(super) fn sayso(&self, arguments: &[&str]) -> String {
        finish(self.program(SAYSO).args(arguments), "").stdout
    }

    pub(super) fn log(&self) -> String {
        self.scratch.read(LOG)
    }

    /// What the agent's `command` prints. It must succeed.
    #[track_caller]
    pub(super) fn works(&self, command: &str) -> String {
        let reply = self.bash(command);
        assert_eq!(reply.code, Some(0), "{:?}, `{command}`:\n{}\n{}", self.way, reply.output, reply.note);
        reply.output
    }

    #[track_caller]
    pub(super) fn fails(&self, command: &str) -> Reply {
        let reply = self.bash(command);
        assert!(reply.code.is_some_and(|code| code != 0), "`{command}`: {reply:?}");
        reply
    }

    pub(super) fn bash(&self, command: &str) -> Reply {
        if self.way == Way::Bare {
            return self.run(command);
        }
        self.calls.set(self.calls.get() + 1);
        let answer = self.hook("PreToolUse", json!({ "tool_input": { "command": command } }));
        let reason = answer["permissionDecisionReason"].as_str().unwrap_or_default();
        match answer["permissionDecision"].as_str() {
            Some("deny") => return Reply { code: None, output: String::new(), note: reason.to_owned() },
            Some("ask") => self.say_yes(reason),
            _ => {}
        }
        let wrapped = answer["updatedInput"]["command"].as_str();
        let wrapped = wrapped.unwrap_or_else(|| panic!("`{command}` is not confined: {answer}"));
        let mut reply = self.run(wrapped);
        let (event, mut fields) = match reply.code {
            Some(0) => ("PostToolUse", json!({ "tool_response": { "stdout": reply.output, "stderr": "" } })),
            _ => ("PostToolUseFailure", json!({ "error": reply.output })),
        };
        fields["tool_input"] = json!({ "command": wrapped });
        self.hook(event, fields)["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .clone_into(&mut reply.note);
        reply
    }

    /// What the model is told when its session starts.
    pub(super) fn briefing(&self) -> String {
        let answer = self.hook("SessionStart", json!({ "source": "startup" }));
        answer["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    fn say_yes(&self, prompt: &str) {
        self.prompts.borrow_mut().push(prompt.to_owned());
        if self.remembers {
            let (_, hint) = prompt.split_once("sayso approve ").unwrap_or_else(|| panic!("{prompt}"));
            self.by_hand(&format!("{SAYSO} approve {} --for project", hint.split(' ').next().unwrap()));
        }
    }

    /// The output goes to a file, so that nothing waits for what the command leaves running.
    fn run(&self, line: &str) -> Reply {
        let path = self.scratch.place("outside/output");
        let output = std::fs::File::create(&path).unwrap();
        let mut bash = self.program("bash");
        bash.args(["-c", line]).stdout(output.try_clone().unwrap()).stderr(output);
        let code = bash.status().unwrap().code().or(Some(-1));
        let output = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        Reply { code, output, note: String::new() }
    }

    fn hook(&self, event: &str, mut payload: Value) -> Value {
        let mut hook = self.program(SAYSO);
        payload["cwd"] = json!(hook.get_current_dir());
        payload["transcript_path"] = json!(self.scratch.root.join("home/.claude/transcript.jsonl"));
        payload["tool_use_id"] = json!(format!("call-{}", self.calls.get()));
        for (name, value) in [
            ("hook_event_name", event),
            ("session_id", "s"),
            ("permission_mode", "acceptEdits"),
            ("tool_name", "Bash"),
        ] {
            payload[name] = json!(value);
        }
        let ran = finish(hook.args(["hook", "claude"]), payload.to_string());
        assert_eq!(ran.code, 0, "{ran:?}");
        if ran.stdout.trim().is_empty() { Value::Null } else { ran.json()["hookSpecificOutput"].take() }
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.sayso(&["stop", "--all"]);
    }
}
