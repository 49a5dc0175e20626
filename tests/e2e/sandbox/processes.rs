//! A confined program is to its caller as any other: input, output, signals, the terminal and the exit status.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use super::machine::{Machine, User, eventually, succeed};
use crate::support::scratch::finish;

/// Starts `script`, and returns the first line that it prints.
fn started(machine: &Machine, script: &str) -> (Child, String) {
    let mut child = machine.confined(script).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (child, line.trim().to_owned())
}

fn listed(machine: &Machine) -> String {
    succeed(&mut machine.sayso(&["stop", "--list"]))
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn streams_and_the_status_pass_through() {
    for user in User::all() {
        let machine = Machine::new(user);
        let ran = finish(&mut machine.confined("cat; echo err >&2; exit 7"), "in");
        assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (7, "in", "err\n"));
        assert_eq!(finish(&mut machine.sayso(&["run", "--", "no-such-program"]), "").code, 127);
        assert_eq!(machine.works("id -u"), machine.prepare("id -u"));
        assert_eq!(machine.works("yes | head -1; cat <(echo fd) | cat /dev/stdin"), "y\nfd\n");
        assert_eq!(machine.works("grep CapEff /proc/self/status"), "CapEff:\t0000000000000000\n");
        // The first digits are for signals that the C library keeps to itself.
        let signals = "grep 'Sig[BI]' /proc/self/status | grep -o '.......$'";
        assert_eq!(machine.works(signals), machine.prepare(signals));
    }
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn signals_reach_the_program() {
    let machine = Machine::new(User::Unprivileged);
    let (mut child, _) = started(&machine, "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done");
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(9));

    for signal in [Signal::TERM, Signal::KILL] {
        let (mut child, _) = started(&machine, "sleep 100 & echo ready; wait");
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        eventually("the program has ended", || !listed(&machine).contains("sleep"));
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock and procps"]
fn a_call_sees_and_signals_its_own_session_and_no_other() {
    let machine = Machine::new(User::Unprivileged);
    let run = |session: &str, script: &str| {
        finish(&mut machine.sayso(&["run", "--session", session, "--", "bash", "-c", script]), "")
    };
    let mut outside = machine.program("cat").spawn().unwrap();
    assert_eq!(run("one", "sleep 100 &> /dev/null & echo $! > pid").code, 0);
    assert_eq!(run("two", "pgrep -l 'sleep|cat'; kill -KILL -1; trap '' TERM; kill 0").stdout, "");
    assert_eq!(run("one", "cat /proc/$(cat pid)/environ").stdout, "");
    assert_eq!(run("one", "pgrep -c sleep && kill $(cat pid)").stdout, "1\n");
    eventually("it has ended", || !listed(&machine).contains("sleep"));
    assert!(outside.try_wait().unwrap().is_none());
    drop(outside.stdin.take());
    outside.wait().unwrap();
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn stop_lists_and_ends_what_is_left_running() {
    let machine = Machine::new(User::Unprivileged);
    for (session, seconds) in [("one", 101), ("two", 102), ("three", 103)] {
        let script = format!("setsid sleep {seconds} &> /dev/null &");
        succeed(&mut machine.sayso(&["run", "--session", session, "--", "bash", "-c", &script]));
    }
    eventually("all are listed", || listed(&machine).matches("  sleep 10").count() == 3);
    let ended = succeed(&mut machine.sayso(&["stop", "--session", "two"]));
    assert!(
        ended.contains("session two") && ended.contains("sleep 102") && !ended.contains("101"),
        "{ended}"
    );
    assert!(succeed(machine.sayso(&["stop"]).current_dir("/usr")).starts_with("No confined process"));
    assert_eq!(succeed(machine.sayso(&["stop", "--all"]).current_dir("/usr")).matches("sleep").count(), 2);
    assert!(listed(&machine).starts_with("No confined process"));
}

#[test]
#[ignore = "needs user namespaces, Landlock and Python"]
fn the_terminal_works_but_cannot_be_typed_into() {
    let machine = Machine::new(User::Unprivileged);
    let inside = "import fcntl, os, pty, termios\n\
        print(os.isatty(0), os.get_terminal_size(1).columns >= 0, bool(pty.openpty()))\n\
        open('/dev/tty', 'w').write('to the terminal\\n')\n\
        try: fcntl.ioctl(0, termios.TIOCSTI, b'x')\n\
        except PermissionError: print('refused')\n";
    machine.write("inside.py", inside);
    let mut command = machine.program("python3");
    command.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]);
    command.arg(machine.sayso(&[]).get_program()).args(["run", "--", "python3", "inside.py"]);
    assert_eq!(succeed(&mut command), "True True True\r\nto the terminal\r\nrefused\r\n");
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_program_writes_to_its_own_files_in_proc_and_to_no_others() {
    for user in User::all() {
        let machine = Machine::new(user);
        let (mut other, pid) = started(&machine, "echo $$; read -r _");
        let opened = "for file in /proc/{1,$OTHER}/mem /proc/sysrq-trigger /proc/sys/kernel/core_pattern
            do (: >> $file) 2> /dev/null && echo $file; done; true";
        assert_eq!(machine.works(&format!("OTHER={pid}; {opened}")), "");
        if machine.prepare("id -u") != "0\n" {
            // As a browser's own sandbox does.
            assert_eq!(machine.works(&format!("OTHER={pid} unshare -Ur bash -c 'id -u; {opened}'")), "0\n");
        }
        drop(other.stdin.take());
        other.wait().unwrap();
    }
}
