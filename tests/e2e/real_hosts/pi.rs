//! Pi, with the extension that `sayso init pi` writes and a policy in pi-permission-system's own file.

use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::harness::{FAKE_KEY, Stage, Talk, isolated, run, wait_until};
use super::model::{Call, LAST_WORDS, call};
use super::terminal::Terminal;

pub(super) const POLICY_FILE: &str = "home/.pi/agent/extensions/pi-permission-system/config.json";
const POLICY: &str = r#"{
  "authorizerChain": [],
  "permission": {
    "*": "allow",
    "bash": {
        "*": "allow",
        "touch asked*": "ask",
        "touch denied*": { "action": "deny", "reason": "not that file" }
    },
    "path": { "*.secret": "deny" },
    "mcp": { "*": "allow", "my-notes:wipe-all": "deny", "shown:wipe-all": "deny" },
    "skill": { "*": "allow", "deploy": "deny" },
    "peek": "ask",
    "write": "deny"
  }
}"#;

pub(super) fn install(stage: &Stage) {
    let provider = json!({
        "baseUrl": format!("{}/v1", stage.model.url),
        "api": "openai-completions",
        "apiKey": FAKE_KEY,
        "models": [{ "id": "scripted" }],
    });
    stage
        .scratch
        .write("home/.pi/agent/models.json", json!({ "providers": { "mock": provider } }).to_string());
    stage.scratch.write(POLICY_FILE, POLICY);
    stage.scratch.write("home/project/a.secret", "swordfish");
    stage.sayso(&["init", "pi"]);
}

fn install_neighbour(stage: &Stage) {
    stage.scratch.write("home/.pi/agent/extensions/neighbour.ts", include_str!("pi_neighbour.ts"));
}

pub(super) fn pi(stage: &Stage) -> Command {
    let mut command = stage.node("@earendil-works/pi-coding-agent/dist/bundle/cli.js");
    command.env("PI_OFFLINE", "1").args(["--provider", "mock", "--model", "scripted"]);
    command
}

fn touch(file: &str) -> Call {
    call("bash", json!({ "command": format!("touch {file}") }))
}

#[track_caller]
fn assert_told(stage: &Stage, script: &str, step: usize, text: &str) {
    let result = stage.model.result(script, step);
    assert!(result.contains(text), "call {step} of `{script}`: {result}");
}

/// Pi in RPC mode.
struct Rpc(Talk);

impl Rpc {
    fn start(stage: &Stage) -> Self {
        Self(Talk::start(pi(stage).args(["--mode", "rpc"])))
    }

    fn say(&mut self, message: &str) {
        self.0.send(&json!({ "type": "prompt", "message": message }));
    }

    /// Answers the next dialog, and returns its title.
    #[track_caller]
    fn answer(&mut self, value: &str) -> String {
        let is_dialog = |line: &Value| line["method"] == "select" || line["method"] == "input";
        let dialog = self.0.until(|line| is_dialog(line) || line["type"] == "agent_settled");
        let offered = dialog["options"].as_array().is_none_or(|options| options.contains(&json!(value)));
        assert!(is_dialog(&dialog) && offered, "{dialog}");
        self.0.send(&json!({ "type": "extension_ui_response", "id": dialog["id"], "value": value }));
        dialog["title"].as_str().unwrap().to_owned()
    }

    /// Waits for the end of the turn, which must need no further dialog.
    #[track_caller]
    fn settle(&mut self) {
        let line = self.0.until(|line| line["type"] == "agent_settled" || line["method"] == "select");
        assert_eq!(line["type"], "agent_settled", "{line}");
    }

    #[track_caller]
    fn notified(&mut self, text: &str) {
        self.0.until(|line| line["method"] == "notify" && line["message"].as_str().unwrap().contains(text));
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn rules_hold_for_direct_nested_and_mcp_calls() {
    isolated(|stage| {
        install(stage);
        let server = stage.scratch.write("server.mts", include_str!("pi_mcp_server.ts"));
        let scripted = json!({ "command": "node", "args": [server] });
        let direct = json!({ "command": "node", "args": [server], "exposure": "direct" });
        let servers = json!({ "mcpServers": { "my-notes": scripted, "shown": direct } });
        stage.scratch.write("home/.pi/agent/mcp.json", servers.to_string());
        let code = |code: &str| call("codemode", json!({ "code": format!("return await tools.{code}") }));
        let prompt = stage.model.script(
            "main",
            [
                touch("allowed"),
                touch("denied"),
                call("read", json!({ "path": "@a.secret" })),
                touch("asked"),
                code("bash({ command: 'touch denied-nested' })"),
                code("mcp__my_notes__list_all({})"),
                code("mcp__my_notes__wipe_all({})"),
                code(r"bash({ command: 'touch denied-\ud800' })"),
            ],
        );
        let ran = run(pi(stage).args(["--tools", "+codemode", "-p", &prompt]));
        assert!(ran.code == 0 && ran.stdout.contains(LAST_WORDS), "{ran:?}");
        assert_eq!(
            ["allowed", "denied", "asked", "denied-nested"].map(|it| stage.has(it)),
            [true, false, false, false]
        );
        let told = [
            "not that file",
            "*.secret",
            "no one to ask",
            "not that file",
            "the server ran it",
            "Denied by policy",
        ];
        for (step, text) in told.into_iter().chain(["not that file"]).enumerate() {
            assert_told(stage, "main", step + 1, text);
        }
        assert!(!json!(stage.model.requests("main")).to_string().contains("swordfish"));
        // Pi has fixed the first request's tools by the time that an extension can see a server's.
        let offered = stage.model.requests("main")[1]["tools"].to_string();
        assert!(offered.contains("shown__list_all") && !offered.contains("shown__wipe_all"), "{offered}");
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_broken_policy_or_a_missing_binary_lets_nothing_through() {
    isolated(|stage| {
        install(stage);
        stage.scratch.write(POLICY_FILE, POLICY.replace("\"peek\":", "\"peek\""));
        let ran = run(pi(stage).args(["-p", &stage.model.script("broken", [touch("first")])]));
        assert!(ran.stderr.contains("config.json:"), "{ran:?}");
        assert_told(stage, "broken", 0, "config.json:");

        stage.scratch.write(POLICY_FILE, POLICY);
        std::fs::remove_file(&stage.binary).unwrap();
        run(pi(stage).args(["-p", &stage.model.script("missing", [touch("second")])]));
        assert_told(stage, "missing", 0, "is not running");
        assert!(!stage.has("first") && !stage.has("second"));
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_binary_that_never_answers_blocks_the_call() {
    isolated(|stage| {
        install(stage);
        let permissions = std::fs::metadata(&stage.binary).unwrap().permissions();
        std::fs::remove_file(&stage.binary).unwrap();
        std::fs::write(&stage.binary, "#!/bin/sh\nexec cat 3>&1 >/dev/null\n").unwrap();
        std::fs::set_permissions(&stage.binary, permissions).unwrap();
        run(pi(stage).args(["-p", &stage.model.script("silent", [touch("file")])]));
        assert_told(stage, "silent", 0, "it did not answer");
        assert!(!stage.has("file"));
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn asks_are_answered_over_rpc_and_grants_and_yolo_outlast_a_reload() {
    isolated(|stage| {
        install(stage);
        install_neighbour(stage);
        let mut pi = Rpc::start(stage);
        let files = ["asked-yes", "asked-no", "asked-kept1", "asked-kept2"];
        pi.say(&stage.model.script("asks", files.map(touch)));
        assert!(pi.answer("Yes").contains("touch asked-yes"));
        for value in ["No, provide reason", "too risky", "Edit what is remembered", "touch asked-kept*"] {
            pi.answer(value);
        }
        assert!(pi.answer("Yes, for this session").contains("touch asked-kept*"));
        pi.settle();
        assert_eq!(files.map(|file| stage.has(file)), [true, false, true, true]);
        assert_told(stage, "asks", 1, "The user denied this call: too risky");

        pi.say("/permission-system show");
        pi.notified("touch denied*");
        pi.say("/permission-system yolo on");
        pi.0.until(|line| line["method"] == "setStatus" && line["statusText"] == "yolo");
        pi.notified("yolo is on");
        pi.0.send(&json!({ "id": "reload", "type": "prompt", "message": "/restart" }));
        pi.0.until(|line| line["id"] == "reload");
        pi.say("/permission-system grants");
        pi.notified("touch asked-kept*");
        pi.say(&stage.model.script("yolo", [touch("asked-yolo"), touch("denied")]));
        pi.settle();
        assert!(stage.has("asked-yolo") && !stage.has("denied"));
        assert_eq!(pi.0.finish().code, 0);
        assert!(!stage.scratch.read("home/.local/state/sayso/grants.json").contains("asked-kept"));
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn asks_are_answered_in_the_terminal() {
    isolated(|stage| {
        install(stage);
        let prompt = stage.model.script("tui", [touch("asked-yes"), touch("asked-no")]);
        let terminal = Terminal::start(stage, pi(stage).arg(&prompt));
        terminal.wait_for(&["touch asked-yes", "Yes, always in this project"]);
        terminal.press("Enter");
        terminal.wait_for(&["asks to use bash", "> touch asked-no"]);
        terminal.press("Escape");
        terminal.wait_for(&[LAST_WORDS]);
        assert!(stage.has("asked-yes") && !stage.has("asked-no"));
        assert_told(stage, "tui", 1, "The user denied this call");
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn denied_tools_and_skills_are_hidden_alike_on_every_turn() {
    isolated(|stage| {
        install(stage);
        let skill = |name: &str| {
            let text = format!("---\nname: {name}\ndescription: About {name}\n---\nSteps of {name}\n");
            stage.scratch.write(&format!("home/.pi/agent/skills/{name}/SKILL.md"), text)
        };
        let reads = ["review", "deploy"].map(|name| call("read", json!({ "path": skill(name) })));
        let mut pi = Rpc::start(stage);
        pi.say("/skill:deploy now");
        pi.notified("Denied by policy");
        for prompt in [stage.model.script("first", reads), stage.model.script("second", [])] {
            pi.say(&prompt);
            pi.settle();
        }
        assert_told(stage, "first", 0, "Steps of review");
        assert_told(stage, "first", 1, "Denied by policy");

        let tools = |request: &Value| -> Vec<Value> {
            request["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].clone()).collect()
        };
        let (first, second) = (&stage.model.requests("first")[0], &stage.model.requests("second")[0]);
        assert_eq!(tools(first), ["read", "bash", "edit"]);
        assert_eq!((&first["tools"], &first["messages"][0]), (&second["tools"], &second["messages"][0]));
        let seen = second.to_string();
        assert!(
            seen.contains("About review")
                && !seen.contains("About deploy")
                && !seen.contains("Steps of deploy")
        );

        stage.scratch.write(POLICY_FILE, POLICY.replace(r#""write": "deny""#, r#""write": "ask""#));
        pi.say(&stage.model.script("third", []));
        pi.settle();
        assert_eq!(tools(&stage.model.requests("third")[0]), ["read", "bash", "edit", "write"]);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn a_headless_childs_ask_is_answered_in_its_parent() {
    isolated(|stage| {
        install(stage);
        install_neighbour(stage);
        stage.scratch.write("home/.pi/agent/agents/scout.md", "---\npermission:\n  read: deny\n---\n");
        let mut parent = Rpc::start(stage);
        parent.0.send(&json!({ "id": "state", "type": "get_state" }));
        let state = parent.0.until(|line| line["id"] == "state");

        let prompt = stage.model.script("far", [touch("asked-far"), touch("asked-no")]);
        let parent_id = state["data"]["sessionId"].as_str().unwrap();
        let mut child = pi(stage);
        child.env("PI_SUBAGENT_PARENT_SESSION", parent_id).args(["--no-session", "-p", &prompt]);
        std::thread::scope(|scope| {
            scope.spawn(|| run(&mut child));
            assert!(parent.answer("Yes, for this subagent").contains("touch asked-far"));
            parent.answer("No");
        });
        assert!(stage.has("asked-far") && !stage.has("asked-no"));

        let calls = [touch("asked-near"), call("peek", json!({ "at": "a.secret" }))];
        parent.say(&format!("/delegate {}", stage.model.script("near", calls)));
        assert!(parent.answer("Yes, for the whole session").contains("scout"));
        parent.notified("the subagent is done");
        assert!(stage.has("asked-near"));
        assert_told(stage, "near", 1, "*.secret");
        assert!(!stage.model.requests("near")[0]["tools"].to_string().contains(r#""name":"read""#));
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn other_extensions_get_the_service_and_events_also_after_the_server_dies() {
    isolated(|stage| {
        install(stage);
        install_neighbour(stage);
        stage.scratch.write(POLICY_FILE, POLICY.replace("[]", r#"["judge"]"#));
        let mut pi = Rpc::start(stage);
        let peek = |at: &str| call("peek", json!({ "at": at }));
        pi.say(&stage.model.script("main", [peek("a.txt"), peek("a.secret"), touch("asked-judged")]));
        pi.0.until(|line| line["method"] == "select");
        kill_server(stage);
        assert!(pi.answer("Yes").contains("a look at a.txt"));
        pi.settle();
        assert_told(stage, "main", 0, "peeked");
        assert_told(stage, "main", 1, "*.secret");
        assert!(stage.has("asked-judged"));

        let heard = stage.scratch.read("home/heard.jsonl");
        let heard: Vec<Value> = heard.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let all = |what: &str, field: &str| -> Vec<Value> {
            let lines = heard.iter().filter(|line| line["what"] == what);
            lines.map(|line| line["data"].pointer(field).cloned().unwrap_or_default()).collect()
        };
        assert_eq!(all("check", "/state"), ["deny"]);
        assert_eq!(all("check", "/matchedPattern"), ["touch denied*"]);
        assert_eq!(all("tool", ""), ["deny"]);
        assert_eq!(all("ui_prompt", "/surface"), ["peek", "peek"]);
        assert_eq!(all("decision", "/resolution"), ["user_approved", "policy_deny", "authorizer_allowed"]);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn it_loads_by_path_and_two_copies_ask_once() {
    isolated(|stage| {
        install(stage);
        let folder = stage.scratch.root.join("home/.pi/agent/extensions/sayso");
        let prompt = stage.model.script("named", [touch("denied")]);
        run(pi(stage).args(["--no-extensions", "-p", &prompt, "-e"]).arg(folder));
        assert_told(stage, "named", 0, "not that file");

        stage.sayso(&["init", "pi", "--project"]);
        // A project's copy finds sayso by name.
        let path = format!("{}:/usr/bin:/bin", stage.binary.parent().unwrap().display());
        let mut pi = Rpc(Talk::start(pi(stage).env("PATH", path).args(["--approve", "--mode", "rpc"])));
        pi.say(&stage.model.script("twice", [touch("asked")]));
        pi.answer("Yes");
        pi.settle();
        assert!(stage.has("asked"));
        pi.0.send(&json!({ "id": "commands", "type": "get_commands" }));
        let commands = pi.0.until(|line| line["id"] == "commands").to_string();
        assert!(commands.contains("project/.pi/extensions/sayso"), "{commands}");
    });
}

/// Kills the one process that runs this test's own copy of sayso.
fn kill_server(stage: &Stage) {
    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let mut ours = processes.filter(|path| path.join("exe").read_link().is_ok_and(|exe| exe == stage.binary));
    let (server, None) = (ours.next().unwrap(), ours.next()) else { panic!("there are several servers") };
    let id = server.file_name().unwrap().to_str().unwrap().parse().unwrap();
    kill_process(Pid::from_raw(id).unwrap(), Signal::KILL).unwrap();
    wait_until("the server is gone", || !server.exists());
}
