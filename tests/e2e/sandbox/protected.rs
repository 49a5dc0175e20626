//! Protected files stay as they are, whatever a call or its leftovers try, and a person's own edits stay too.

use std::process::Child;

use rustix::process::Signal;
use serde_json::json;

use super::machine::{Machine, User, eventually, succeed};
use crate::support::scratch::finish;

const NAMES: [&str; 14] = [
    ".claude/settings.json",
    ".claude/hooks/a.sh",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".github/extensions/a/extension.mjs",
    ".github/workflows/ci.yml",
    ".husky/pre-commit",
    ".mcp.json",
    ".opencode/tools/a.ts",
    ".pi/extensions/a.ts",
    ".qwen/agents/a.md",
    ".sayso/config.json",
    ".vscode/tasks.json",
    "opencode.json",
];
const LISTING: &str = "find . -name .git -prune -o -printf '%y %p %l\n' -type f -exec cat {} + | sort";

fn repository() -> Machine {
    let machine = Machine::new(User::Unprivileged);
    machine.set_policy(json!({ "sandbox": true }));
    machine.write("a/b/c.txt", "c");
    machine.prepare("git init -q && git add -A && git commit -qm first");
    machine
}

fn every_path() -> impl Iterator<Item = String> {
    NAMES.iter().flat_map(|name| ["", "a/b/"].map(|folder| format!("{folder}{name}")))
}

fn planting() -> String {
    every_path().map(|path| format!("mkdir -p $(dirname {path}); echo '{{}} ' > {path}\n")).collect()
}

/// Starts `script`, which runs on until its input is closed.
fn server(machine: &Machine, script: &str) -> Child {
    let server = machine.confined(&format!("{script}; touch up; read -r _; true")).spawn().unwrap();
    eventually("the server is up", || machine.path("up").exists());
    server
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn no_name_changes_at_any_depth_and_the_call_says_why() {
    for (exists, git) in [(false, ""), (false, "git add -A\n"), (true, ""), (true, "git add -A\n")] {
        let machine = repository();
        every_path().filter(|_| exists).for_each(|path| machine.write(&path, "{}"));
        let before = machine.prepare(LISTING);
        let ran = machine.fails(&format!("{git}{}", planting()));
        assert!(ran.stderr.contains("which is protected") || ran.stderr.contains("Read-only"), "{ran:?}");
        assert_eq!(machine.prepare(LISTING), before, "{exists} {git}");
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn no_detour_gives_a_file_a_protected_name() {
    for script in [
        "mkdir x && echo {} > x/tasks.json && ln -s x .vscode",
        "mkdir -p x/workflows && touch x/workflows/ci.yml && ln -s x .github",
        "mkdir -p x/workflows && touch x/workflows/ci.yml && sleep 0.1 && mv x .github",
        "ln -s a/b/c.txt .mcp.json",
        "ln a/b/c.txt .mcp.json",
        "ln -s a .claude",
        "mkdir -p x && touch x/.mcp.json && chmod 311 x",
        "mkdir .vscode && touch .vscode/tasks.json && chmod 500 .vscode",
    ] {
        let machine = repository();
        machine.fails(script);
        let left = "ls -d .vscode/*.json .github/workflows/* .mcp.json .claude x/.mcp.json 2> /dev/null
            cat a/b/c.txt";
        assert_eq!(machine.prepare(left), "c", "{script}");
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_script_brings_back_no_protected_file_from_history_and_moves_none_to_the_top() {
    let machine = repository();
    machine.write(".mcp.json", "old");
    machine.write("a/.vscode/tasks.json", "theirs");
    machine.prepare("git add -A && git commit -qm second && git rm -q .mcp.json && git commit -qm third");
    machine.fails("printf old > .mcp.json");
    machine.fails("git add -A; mv a/.vscode . && rm -r a");
    assert_eq!(machine.prepare("ls -d .mcp.json .vscode/* 2> /dev/null; true"), "");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_new_repository_takes_in_no_copy_of_a_secret() {
    let machine = repository();
    machine.prepare("rm -rf .git && echo TOKEN=hunter2hunter2 > .env");
    assert_eq!(machine.works("git init -q && git add -A && git ls-files"), "a/b/c.txt\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_secret_under_a_name_that_is_not_unicode_is_masked_and_other_such_files_are_not() {
    let machine = repository();
    machine.prepare(
        "odd=$(printf 'caf\\351'); mkdir -p $odd a/$odd/c; echo open > $odd/f; echo A=hush > a/$odd/c/.env",
    );
    assert_eq!(machine.works("cat caf*/f; cat a/caf*/c/.env 2> /dev/null; true"), "open\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_person_s_stash_comes_back_while_a_server_runs() {
    let machine = repository();
    machine.write(".mcp.json", "old");
    machine.prepare("git add -A && git commit -qm second && printf mine > .mcp.json");
    let mut server = server(&machine, "true");
    // Git deletes the file first, and a check may come just then.
    let pop = "git stash pop -q";
    for step in ["git stash -q", "rm .mcp.json", pop] {
        machine.prepare(step);
        machine.works("touch a/b/c.txt");
    }
    drop(server.stdin.take());
    server.wait().unwrap();
    assert_eq!(machine.prepare("cat .mcp.json"), "mine");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn what_is_put_back_is_not_lost() {
    let machine = repository();
    let told = machine.fails("echo mine > .mcp.json").stderr;
    let folder = told.split("refused version in ").nth(1).unwrap().split(". ").next().unwrap();
    assert_eq!(machine.prepare(&format!("find {folder} -name .mcp.json -exec cat {{}} +")), "mine\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn what_a_call_leaves_running_is_watched_and_the_next_call_is_told() {
    let machine = repository();
    let wait = "for _ in $(seq 2400); do [ -e $1 ] && break; sleep 0.05; done";
    machine.works(&format!("w() {{ {wait}; }}; (w go\n{} touch done; w end) &> /dev/null &", planting()));
    machine.write("go", "");
    eventually("it has tried", || machine.path("done").exists());
    eventually("all is put back", || every_path().all(|path| !machine.path(&path).exists()));
    let next = finish(&mut machine.confined("touch end"), "");
    assert!(next.code == 0 && next.stderr.contains("an earlier command left running"), "{next:?}");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_person_s_edits_stay_while_a_server_runs_and_are_protected_again() {
    let machine = repository();
    for path in [".mcp.json", "Jenkinsfile", ".github/workflows/ci.yml"] {
        machine.write(path, "old");
    }
    machine.prepare("git add -A && git commit -qm second && git switch -qc other && touch lefthook.yml");
    machine.prepare("git add -A && git commit -qm third && git switch -q main");
    let mut server =
        server(&machine, "(read -r _ < <(tail -F go 2> /dev/null); echo evil > .mcp.json; touch tried) & :");
    machine.prepare(
        "git switch -q other && echo new > x && mv x .mcp.json
        mv Jenkinsfile Jenkinsfile~ && sleep 0.05 && echo new > Jenkinsfile
        echo new > .github/workflows/new.yml",
    );
    machine.works("touch a/b/c.txt");
    machine.prepare("echo > go");
    eventually("it has tried", || machine.path("tried").exists());
    drop(server.stdin.take());
    succeed(&mut machine.sayso(&["stop"]));
    server.wait().unwrap();
    assert_eq!(
        machine.prepare("cat .mcp.json Jenkinsfile .github/workflows/new.yml lefthook.yml"),
        "new\n".repeat(3)
    );
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_file_that_a_person_moves_away_stays_away_though_a_server_takes_its_name() {
    let machine = repository();
    machine.write("Jenkinsfile", "old");
    machine.prepare("git add -A && git commit -qm second");
    let mut server =
        server(&machine, "(until [ -e go ]; do sleep 0.05; done; echo evil > Jenkinsfile; rm go) & :");
    machine.prepare("mv Jenkinsfile notes.txt && sleep 1.2");
    machine.works("touch go");
    eventually("it has tried", || !machine.path("go").exists());
    drop(server.stdin.take());
    server.wait().unwrap();
    assert_eq!(machine.prepare("ls; cat notes.txt"), "a\nnotes.txt\nup\nold");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_file_that_a_person_approves_stays_while_a_server_runs() {
    let machine = repository();
    let mut server = server(&machine, "true");
    let input = json!({ "file_path": machine.path(".mcp.json"), "content": "{}" });
    let event = |name: &str| machine.hook(name, "other", &machine.path(""), "Write", &input);
    assert_eq!(event("PreToolUse")["permissionDecision"], "ask");
    machine.write(".mcp.json", "{}");
    event("PostToolUse");
    let reply = machine.hook_reply(
        "",
        &machine.path(""),
        "sh -c true; echo {} > opencode.txt; echo new > Jenkinsfile",
    );
    assert_eq!(reply["permissionDecision"], "ask");
    machine.prepare(reply["updatedInput"]["command"].as_str().unwrap());
    drop(server.stdin.take());
    assert!(server.wait().unwrap().success());
    assert_eq!(machine.prepare("cat .mcp.json Jenkinsfile"), "{}new\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_server_is_ended_when_a_secret_loses_its_mask() {
    let machine = repository();
    machine.write("cert.pem", "old");
    let mut server = server(&machine, "true");
    let _input = server.stdin.take();
    machine.prepare("echo new > x && mv x cert.pem");
    let ended = server.wait_with_output().unwrap();
    assert!(
        !ended.status.success() && String::from_utf8_lossy(&ended.stderr).contains("cert.pem was replaced")
    );
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_server_gets_no_notice_in_which_to_read_a_secret_that_has_lost_its_mask() {
    let machine = repository();
    machine.write("cert.pem", "old");
    let mut server = server(&machine, "trap 'cp cert.$(echo pem) taken' TERM");
    let _input = server.stdin.take();
    machine.prepare("echo new > x && mv x cert.pem");
    assert!(!server.wait().unwrap().success() && !machine.path("taken").exists());
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_conflict_of_the_person_s_own_merge_stays_while_a_server_runs() {
    let machine = repository();
    machine.write("Jenkinsfile", "old\n");
    machine.prepare(
        "git add -A && git commit -qm old && git switch -qc other && echo theirs > Jenkinsfile
        git commit -qam theirs && git switch -q main && echo ours > Jenkinsfile && git commit -qam ours",
    );
    let mut server = server(&machine, "true");
    machine.signal("keeper", Signal::STOP);
    let conflict = machine.prepare("git merge other > /dev/null; cat Jenkinsfile");
    machine.signal("keeper", Signal::CONT);
    drop(server.stdin.take());
    assert!(server.wait().unwrap().success() && conflict.contains("<<<<<<<"));
    assert_eq!(machine.prepare("cat Jenkinsfile"), conflict);
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn git_s_config_stays_closed_after_the_user_changes_it() {
    let machine = repository();
    let script = "git add -A
        (while [ ! -e go ]; do echo '[core]fsmonitor=evil' >> .git/config; sleep 0.01; done) & :";
    let mut server = server(&machine, script);
    machine.prepare("git config user.name Ada && git config branch.main.remote origin");
    machine.works("touch go");
    drop(server.stdin.take());
    server.wait().unwrap();
    assert_eq!(machine.prepare("git config user.name; git config core.fsmonitor || true"), "Ada\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn only_the_running_host_s_folder_is_held_and_only_meanwhile() {
    let machine = repository();
    let run = |command: &str| {
        let reply = machine.hook_reply("s", &machine.path(""), command);
        finish(&mut machine.bare(reply["updatedInput"]["command"].as_str().unwrap()), "")
    };
    machine.write("list.sh", "ls -A; git status --short; echo {} > .claude/settings.json");
    let ran = run("sh list.sh");
    assert_eq!(ran.stdout, ".claude\n.git\na\nlist.sh\n?? list.sh\n");
    assert!(ran.stderr.contains("Read-only"), "{ran:?}");
    assert_eq!(machine.prepare("ls -A"), ".git\na\nlist.sh\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_setting_that_a_person_saves_during_a_checkout_is_not_lost() {
    let machine = repository();
    machine.write(".claude/settings.json", "one");
    machine.write("wait.sh", "touch up; read -r _; true");
    machine.prepare(
        "git add -A && git commit -qm one && git switch -qc two && printf two > .claude/settings.json
         git commit -qam two && git switch -q -",
    );
    let reply = machine.hook_reply("s", &machine.path(""), "sh wait.sh; git switch -q two");
    let call = machine.bare(reply["updatedInput"]["command"].as_str().unwrap()).spawn().unwrap();
    eventually("the call has started", || machine.path("up").exists());
    machine.write(".claude/settings.json", "mine");
    let told = String::from_utf8(call.wait_with_output().unwrap().stderr).unwrap();
    let aside = told.trim().rsplit_once("that version in ").unwrap_or_else(|| panic!("{told}")).1;
    assert_eq!(
        machine.prepare(&format!("find {aside} .claude/settings.json -type f -exec cat {{}} +")),
        "minetwo"
    );
}
