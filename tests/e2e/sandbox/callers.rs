//! The callers that confine: the library, `serve`, a hook, and `init` and `doctor` for them.

use std::io::{BufRead, BufReader, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sayso::{Answer, Ask, PortError, Preferences, Prompter, Sandbox, SessionBuilder, ToolCall, async_trait};
use serde_json::{Value, json};

use super::machine::{Machine, User, succeed};
use super::server::Server;
use crate::support::scratch::{POLICY, SAYSO, finish};

const SCRIPT: &str = "echo ran; cat .env";
const INSIDE: &str = "SAYSO_TEST_HAS_OWN_HOME";

fn with_script() -> Machine {
    let machine = Machine::new(User::Own);
    machine.set_policy(json!({ "sandbox": true }));
    machine.write("script.sh", SCRIPT);
    machine.write(".env", "hunter2");
    machine.prepare("chmod +x script.sh && sed -i '1i #!/bin/sh' script.sh");
    machine
}

struct CountingYes(Arc<AtomicUsize>);

#[async_trait]
impl Prompter for CountingYes {
    async fn prompt(&self, _ask: &Ask, _preferences: &Preferences) -> Result<Answer, PortError> {
        self.0.fetch_add(1, Ordering::SeqCst);
        Ok(Answer::Once)
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and curl"]
fn the_library_gives_a_confined_command_and_asks_about_hosts() {
    // A sandbox takes this process's home folder, so the test runs again with its own.
    if std::env::var_os(INSIDE).is_none() {
        let machine = with_script();
        let mut again = machine.program(std::env::current_exe().unwrap());
        again.args([std::thread::current().name().unwrap(), "--exact", "--ignored"]).env(INSIDE, "1");
        return assert!(succeed(&mut again).contains(" 1 passed"));
    }
    let asks = Arc::new(AtomicUsize::new(0));
    let policy = r#"{ "permission": { "path": { "*.env": "deny" } } }"#;
    let builder = SessionBuilder::new(std::env::current_dir().unwrap()).policy(policy);
    let session = builder.prompter(CountingYes(Arc::clone(&asks))).build().unwrap();
    let sandbox = Sandbox::new(&session, SAYSO).unwrap();

    let gated = sandbox.gate_blocking(&ToolCall::shell("./script.sh"));
    let secret = std::env::current_dir().unwrap().join(".env");
    assert!(!gated.plan().unwrap().exposure(secret.to_str().unwrap()).is_readable());
    let output = gated.command().unwrap().output().unwrap();
    assert_eq!(output.stdout, b"ran\n");
    assert!(gated.explain(&String::from_utf8_lossy(&output.stderr)).unwrap().contains(r#""*.env": deny"#));
    assert!(sandbox.gate_blocking(&ToolCall::shell("cat .env")).command().is_none());
    assert_eq!(asks.load(Ordering::SeqCst), 0);

    let fetch = format!("curl -fsS --noproxy '' http://localhost:{}/", Server::start().port);
    std::fs::write("script.sh", format!("#!/bin/sh\n{fetch}; {fetch}")).unwrap();
    let output = sandbox.gate_blocking(&ToolCall::shell("./script.sh")).command().unwrap().output().unwrap();
    assert_eq!(output.stdout, b"servedserved", "{output:?}");
    assert_eq!(asks.load(Ordering::SeqCst), 1);

    let approved = sandbox.gate_blocking(&ToolCall::shell("# sayso: unconfined\nprintenv SAYSO_SANDBOX"));
    assert_eq!(asks.load(Ordering::SeqCst), 2);
    assert!(approved.plan().is_none() && !approved.command().unwrap().status().unwrap().success());
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn serve_confines_only_for_a_client_that_offers_to() {
    let machine = with_script();
    let mut server = machine.sayso(&["serve"]).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut request = |method: &str, mut params: Value| {
        params["session"] = json!("s");
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
            .unwrap();
        let mut messages =
            replies.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == 1).unwrap()["result"].take()
    };
    request("session/start", json!({}));
    let mut call = json!({ "tool": "bash", "input": { "command": "./script.sh" } });
    assert_eq!(request("gate", call.clone())["allowed"], false);

    call["confines"] = json!(true);
    let outcome = request("gate", call.clone());
    let terms = &outcome["confinement"];
    assert!(outcome["allowed"] == true && terms["plan"]["places"].is_array(), "{outcome}");
    let words: Vec<String> = serde_json::from_value(terms["launcher"].clone()).unwrap();
    assert_eq!(finish(machine.program(&words[0]).args(&words[1..]).arg("./script.sh"), "").stdout, "ran\n");
    let ran = finish(&mut machine.bare(terms["command"].as_str().unwrap()), "");
    assert_eq!((ran.code, ran.stdout.as_str()), (1, "ran\n"));

    call["output"] = json!(ran.stderr);
    assert!(request("explainFailure", call)["note"].as_str().unwrap().contains("`.env` cannot be opened"));
    drop(input);
    server.wait().unwrap();
}

fn hook_reply(machine: &Machine, wrapper: &[&str], input: Value) -> Value {
    answer_to("PreToolUse", machine, wrapper, input)["hookSpecificOutput"].take()
}

fn answer_to(event: &str, machine: &Machine, wrapper: &[&str], input: Value) -> Value {
    let payload = json!({
        "hook_event_name": event, "session_id": "s", "cwd": machine.path(""),
        "permission_mode": "default", "tool_name": "Bash", "tool_input": input,
    });
    let mut command = machine.program("env");
    command.args(wrapper).arg(machine.sayso(&[]).get_program()).args(["hook", "claude"]);
    let ran = finish(&mut command, payload.to_string());
    assert_eq!(ran.code, 0, "{ran:?}");
    if ran.stdout.is_empty() { Value::Null } else { ran.json() }
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_hook_drops_no_prompt_where_it_cannot_confine() {
    let machine = with_script();
    let script = json!({ "command": "./script.sh", "timeout": 5 });
    let reply = hook_reply(&machine, &[], script.clone());
    assert!(reply["permissionDecision"] == "allow" && reply["updatedInput"]["timeout"] == 5, "{reply}");
    let wrapped = reply["updatedInput"]["command"].as_str().unwrap();
    assert_eq!(finish(&mut machine.bare(wrapped), "").stdout, "ran\n");
    assert_eq!(finish(machine.program("sh").args(["-c", wrapped]), "").stdout.replace("ran\n", ""), "");

    let listing = hook_reply(&machine, &[], json!({ "command": "ls -A" }));
    assert_eq!(machine.prepare(listing["updatedInput"]["command"].as_str().unwrap()), ".env\nscript.sh\n");

    let leaving = json!({ "command": "ls", "dangerouslyDisableSandbox": true });
    assert_eq!(hook_reply(&machine, &[], leaving)["permissionDecision"], "ask");
    // In a user namespace that maps nobody, no further one can be made.
    let without_namespaces = ["unshare", "--user"];
    let ran = finish(machine.program("env").args(without_namespaces).args(["bash", "-c", wrapped]), "");
    assert_eq!((ran.code, ran.stdout.as_str()), (125, ""));
    for command in ["./script.sh", "make test"] {
        let told = answer_to("PreToolUse", &machine, &without_namespaces, json!({ "command": command }));
        assert!(told["hookSpecificOutput"].is_null(), "{told}");
        assert!(told["systemMessage"].as_str().unwrap().contains("cannot use a user namespace"), "{told}");
    }
    machine.write("../.claude/settings.json", r#"{ "sandbox": { "enabled": true } }"#);
    assert_eq!(hook_reply(&machine, &[], script), Value::Null);
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_hook_leaves_the_host_its_edits_and_never_an_unconfined_script() {
    let machine = with_script();
    let reply = |command: &str| hook_reply(&machine, &[], json!({ "command": command }));
    let edit = reply("sed -i s/a/b/ script.sh");
    assert!(edit["permissionDecision"].is_null() && edit["updatedInput"].is_object(), "{edit}");
    assert_eq!(reply("./script.sh > /dev/null")["permissionDecision"], "allow");

    assert_eq!(reply("cat /srv/other/file"), Value::Null);
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_yes_opens_what_the_prompt_named_and_nothing_else() {
    let machine = with_script();
    for path in ["../other/named", "../other/beside", "named.pem", "beside.pem"] {
        machine.write(path, &format!("{path}\n"));
    }
    machine.write("show.sh", "cat ../other/named ../other/beside named.pem beside.pem .env");
    let reply = hook_reply(&machine, &[], json!({ "command": "sh show.sh ../other/named named.pem" }));
    assert_eq!(reply["permissionDecision"], "ask");
    let ran = finish(&mut machine.bare(reply["updatedInput"]["command"].as_str().unwrap()), "");
    assert_eq!(ran.stdout, "../other/named\nnamed.pem\n");

    machine.write("old/.github/workflows/ci.yml", "");
    let reply = hook_reply(&machine, &[], json!({ "command": "rm -r old" }));
    machine.prepare(&format!("{} && test ! -e old", reply["updatedInput"]["command"].as_str().unwrap()));
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_prompt_names_what_will_run_outside() {
    let machine = with_script();
    for (command, said) in [
        ("gh pr create --fill", "the call will run outside the sandbox"),
        ("./script.sh && gh pr create --fill", "`./script.sh`: this will run outside the sandbox"),
        ("git commit -m a && gh pr create --fill", "`git commit -m a`: this will run outside the sandbox"),
        ("npm publish", "`npm publish`: this will run outside the sandbox"),
        ("# sayso: unconfined\n./script.sh", "`./script.sh`: this will run outside the sandbox"),
    ] {
        let reply = hook_reply(&machine, &[], json!({ "command": command }));
        assert!(reply["permissionDecision"] == "ask" && reply["updatedInput"].is_null(), "{reply}");
        assert!(reply["permissionDecisionReason"].as_str().unwrap().contains(said), "{reply}");
    }
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_prompt_gives_each_reason_once_and_explains_the_added_line() {
    let machine = with_script();
    for (command, reason) in [
        ("git push origin main && git push --tags", "it changes something outside this machine"),
        ("sudo apt-get install jq", "it changes the system"),
        ("npm publish", "`npm publish`:"),
    ] {
        let reply = hook_reply(&machine, &[], json!({ "command": command }));
        let said = reply["permissionDecisionReason"].as_str().unwrap();
        assert!(said.matches(reason).count() == 1 && !said.contains("no rule"), "{said}");
    }
    let reply = hook_reply(&machine, &[], json!({ "command": "git push" }));
    let lines = Vec::from_iter(reply["updatedInput"]["command"].as_str().unwrap().lines());
    assert!(
        matches!(lines[..], [comment, _, "git push"] if comment.starts_with("# sayso added")),
        "{lines:?}"
    );
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_note_speaks_of_a_line_that_asks_for_one_thing_only_if_it_gives_one() {
    let machine = with_script();
    machine.write(".env", "not a dotenv file");
    machine.write("server.key", "a key");
    let note_on = |file: &str| {
        let input = json!({ "command": "./script.sh" });
        let wrapped = hook_reply(&machine, &[], input)["updatedInput"].take();
        let payload = json!({
            "hook_event_name": "PostToolUseFailure", "session_id": "s", "cwd": machine.path(""),
            "tool_name": "Bash", "tool_input": wrapped, "error": format!("cat: {file}: Permission denied"),
        });
        let reply = finish(&mut machine.sayso(&["hook", "claude"]), payload.to_string()).json();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
    };
    let denied = note_on(".env");
    assert!(!denied.contains("needs`") && denied.contains("with `# sayso: unconfined` as its"), "{denied}");
    let asked = note_on("server.key");
    assert!(asked.contains("`# sayso: needs read ") && asked.contains("needs` line above"), "{asked}");

    let reply =
        hook_reply(&machine, &[], json!({ "command": "# sayso: needs read server.key\nsh -c 'cat s*.key'" }));
    assert_eq!(reply["permissionDecision"], "ask");
    assert_eq!(machine.prepare(reply["updatedInput"]["command"].as_str().unwrap()), "a key");
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn init_turns_it_on_where_it_works_and_doctor_says_what_holds() {
    let run = |machine: &Machine, wrapper: &[&str], arguments: &[&str]| {
        let mut command = machine.program("env");
        finish(command.args(wrapper).arg(machine.sayso(&[]).get_program()).args(arguments), "").stdout
    };
    let without_namespaces = &["unshare", "--user"][..];
    for (wrapper, flags, said, is_on) in [
        (&[][..], &["init"][..], "The sandbox works here", true),
        (&[], &["init", "--no-sandbox"], "Wrote", false),
        (without_namespaces, &["init"], "cannot use a user namespace", false),
    ] {
        let machine = Machine::new(User::Own);
        std::fs::remove_file(machine.scratch.root.join(POLICY)).unwrap();
        let printed = run(&machine, wrapper, flags);
        assert!(printed.contains(said), "{printed}");
        assert_eq!(run(&machine, &[], &["doctor"]).contains("the network are confined"), is_on);
        assert_eq!(run(&machine, without_namespaces, &["doctor"]).contains("no prompt is dropped"), is_on);
        assert_eq!(run(&machine, &[], &["show"]).contains("Not enforced"), is_on);
    }

    let machine = Machine::new(User::Own);
    machine.scratch.write(POLICY, r#"{"sandbox": {"enabled": true, "read": ["~/datsets/*", "~/project"]}}"#);
    let report = run(&machine, &[], &["doctor"]);
    assert!(report.contains("~/datsets/* does not exist") && !report.contains("~/project does"), "{report}");
}
