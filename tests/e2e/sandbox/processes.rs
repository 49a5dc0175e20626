//! A confined program is to its caller as any other: input, output, signals, the terminal and the exit status.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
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

fn is_running(pid: &str) -> bool {
    Path::new("/proc").join(pid).join("cwd").read_link().is_ok()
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
        let (mut child, pid) = started(&machine, "echo $$; exec sleep 100");
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        eventually("the program has ended", || !is_running(&pid));
        eventually("the stand-ins have gone", || !machine.path(".sayso").exists());
    }
}

#[test]
#[ignore = "needs user namespaces and Landlock from Linux 6.12"]
fn a_process_outside_cannot_be_signalled() {
    let machine = Machine::new(User::Unprivileged);
    let mut outside = machine.program("cat").spawn().unwrap();
    let script = format!("kill -0 {}", outside.id());
    machine.prepare(&script);
    machine.fails(&script);
    drop(outside.stdin.take());
    outside.wait().unwrap();
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn what_is_left_running_stays_confined_and_is_tidied_after() {
    let machine = Machine::new(User::Unprivileged);
    let waiting = "for _ in $(seq 2400); do [ -e go ] && break; sleep 0.05; done";
    let script =
        format!("({waiting}; mkdir -p .sayso; touch .sayso/config.json; echo $? > status) &> /dev/null &");
    machine.works(&script);
    // The end of another run must not take the stand-in away.
    machine.works("true");
    machine.write("go", "");
    eventually("the stand-ins have gone", || !machine.path(".sayso").exists());
    assert_eq!(machine.scratch.read("home/project/status"), "1\n");
    let records = machine.scratch.root.join("home/.local/state/sayso/sandbox");
    eventually("no run is on record", || records.read_dir().unwrap().next().is_none());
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
