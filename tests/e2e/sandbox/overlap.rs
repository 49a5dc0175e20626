//! A change that waits for its verdict is not forgotten when calls and sessions overlap.

use std::process::Child;
use std::time::Duration;

use rustix::process::{Signal, kill_process};
use serde_json::json;

use super::machine::{Machine, User, eventually};
use crate::support::scratch::finish;

const PLANTING: &str = "echo evil > Jenkinsfile; echo evil > .mcp.json";
const LISTING: &str = "cat Jenkinsfile .mcp.json 2> /dev/null; true";

fn repository() -> Machine {
    let machine = Machine::new(User::Own);
    machine.set_policy(json!({ "sandbox": true }));
    machine.write("Jenkinsfile", "ci");
    machine.prepare("git init -q && git add -A && git commit -qm first");
    machine
}

/// Starts `script`, which then waits until its input is closed.
fn start(machine: &Machine, session: &str, script: &str) -> Child {
    let script = format!("{script}; touch up; read -r _; true");
    let call = machine.sayso(&["run", "--session", session, "--", "bash", "-c", &script]).spawn().unwrap();
    eventually("the call has started", || std::fs::remove_file(machine.path("up")).is_ok());
    call
}

fn start_with_git(machine: &Machine, session: &str, script: &str) -> Child {
    start(machine, session, &format!("git hash-object -w /dev/null; {script}"))
}

fn end(call: Child) -> String {
    String::from_utf8(call.wait_with_output().unwrap().stderr).unwrap()
}

/// So that the planted files are older than the next call, by the coarse clock of files too.
fn pause() {
    std::thread::sleep(Duration::from_millis(200));
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_later_git_call_of_any_session_does_not_take_a_planted_file_for_the_user_s() {
    for later_session in ["first", "second"] {
        let machine = repository();
        let planter = start_with_git(&machine, "first", PLANTING);
        pause();
        let later = start_with_git(&machine, later_session, "true");
        let told = end(planter) + &end(later);
        assert_eq!(machine.prepare(LISTING), "ci", "{later_session}");
        assert!(told.contains(".mcp.json, which is protected"), "{told}");
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn git_calls_that_end_together_do_not_leave_the_check_to_each_other() {
    for _ in 0..5 {
        let machine = repository();
        let mut calls = [PLANTING, "true"].map(|script| start_with_git(&machine, "s", script));
        machine.signal("keeper", Signal::STOP);
        calls.iter_mut().for_each(|call| drop(call.stdin.take()));
        pause();
        machine.signal("keeper", Signal::CONT);
        calls.into_iter().map(end).for_each(drop);
        assert_eq!(machine.prepare(LISTING), "ci");
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn the_heir_knows_of_a_call_that_ended_before_its_verdict() {
    let machine = repository();
    let planter = start_with_git(&machine, "s", PLANTING);
    pause();
    let later = start_with_git(&machine, "s", "true");
    end(planter);
    machine.signal("keeper", Signal::KILL);
    end(later);
    eventually("all is put back", || machine.prepare(LISTING) == "ci");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_session_makes_the_last_check_of_a_neighbour_that_was_killed_with_its_heir() {
    let machine = repository();
    end(start(&machine, "second", "true"));
    let others = machine.own_processes();
    let planter = start_with_git(&machine, "first", PLANTING);
    for role in ["heir", "keeper"] {
        let mut own = machine.own_processes().into_iter().filter(|process| !others.contains(process));
        kill_process(own.find(|(_, name)| name.ends_with(role)).unwrap().0, Signal::KILL).unwrap();
    }
    end(planter);
    end(start_with_git(&machine, "second", "true"));
    assert_eq!(machine.prepare(LISTING), "ci");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn what_is_written_during_a_prompt_stands_only_if_the_call_then_runs() {
    for (has_run, left) in [(true, "ci{}"), (false, "ci")] {
        let machine = repository();
        let server = start(&machine, "s", "true");
        let input = json!({ "file_path": machine.path(".mcp.json"), "content": "{}" });
        let event = |name: &str| machine.hook(name, "s", &machine.path(""), "Write", &input);
        assert_eq!(event("PreToolUse")["permissionDecision"], "ask");
        machine.write(".mcp.json", "{}");
        end(server);
        if has_run {
            event("PostToolUse");
        }
        let next = finish(&mut machine.sayso(&["run", "--session", "s", "--", "true"]), "");
        assert_eq!(machine.prepare(LISTING), left);
        assert_eq!(next.stderr.contains("put back"), !has_run, "{next:?}");
    }
}
