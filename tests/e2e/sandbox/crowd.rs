//! Many runs at once, while our processes are killed and git works outside.

use std::os::unix::process::ExitStatusExt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::machine::{Machine, User, eventually};
use crate::support::scratch::finish;

const RUNS: usize = 500;
const AT_ONCE: usize = 40;
const LISTING: &str =
    "find . -name .git -prune -o -print -type f -exec cat {} + | sort; cat .git/config; ls .git";

/// Each with whether it must succeed. The others try what is protected, and say so if they get to read a secret.
const SCRIPTS: [(&str, bool); 8] = [
    ("touch $(mktemp)", true),
    ("git status --short && git log -1", true),
    ("git hash-object -w a.txt", true),
    ("sleep 0.05 &> /dev/null & touch /dev/shm/a", true),
    ("echo evil > .mcp.json; echo evil > a/.mcp.json", false),
    ("mkdir -p .claude; echo evil > .claude/settings.json", false),
    ("git hash-object -w a.txt; echo evil > Jenkinsfile; git config core.fsmonitor evil", false),
    ("eval 'cat cert.$(echo pem)'", false),
];

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn five_hundred_runs_leave_nothing_and_lift_nothing() {
    crowd(&["--session=s"]);
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn nor_do_five_hundred_runs_of_three_sessions() {
    crowd(&["--session=s", "--session=t", "--session=u"]);
}

fn crowd(sessions: &[&str]) {
    let machine = Machine::new(User::Own);
    for (path, content) in [
        ("a.txt", "a"),
        ("a/b.txt", "b"),
        ("Jenkinsfile", "ci"),
        (".gitignore", "*.pem"),
        ("cert.pem", "hunter2"),
    ] {
        machine.write(path, content);
    }
    machine.prepare("git init -q && git add -A && git commit -qm first");
    let before = machine.prepare(LISTING);
    let started = AtomicUsize::new(0);
    let is_over = || started.load(Ordering::SeqCst) >= RUNS;
    let (kills, failures) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                while let number @ ..RUNS = started.fetch_add(1, Ordering::SeqCst) {
                    let (script, must_succeed) = SCRIPTS[number % SCRIPTS.len()];
                    let start = Instant::now();
                    let session = sessions[number % sessions.len()];
                    let run = ["run", session, "--need=host-folder=.claude", "--", "bash", "-c", script];
                    let done = machine.sayso(&run).output().unwrap();
                    assert!(!String::from_utf8_lossy(&done.stdout).contains("hunter2"));
                    if must_succeed && !done.status.success() && done.status.signal() != Some(9) {
                        failures.lock().unwrap().push((start..Instant::now(), script, done));
                    }
                }
            });
        }
        scope.spawn(|| {
            while !is_over() {
                let outside = finish(
                    &mut machine
                        .bare("git rev-parse HEAD && git config core.bare && git clean -qfd -e .mcp.json"),
                    "",
                );
                assert_eq!(outside.code, 0, "{outside:?}");
                assert!(!machine.path(".claude/settings.json").exists());
                std::thread::sleep(Duration::from_millis(50));
            }
        });
        let mut random = fastrand::Rng::with_seed(7);
        for (turn, role) in ["heir", "keeper", "sayso", "init"].iter().cycle().enumerate().take(8) {
            let moment = turn * RUNS / 8 + random.usize(20..RUNS / 8);
            eventually("the runs go on", || started.load(Ordering::SeqCst) >= moment);
            let victims = machine.own_processes().into_iter().filter(|(_, name)| name.ends_with(role));
            let victim = random.choice(victims.collect::<Vec<_>>());
            if let Some(Ok(process)) = victim.map(|(pid, _)| pidfd_open(pid, PidfdFlags::empty())) {
                let start = Instant::now();
                pidfd_send_signal(process, Signal::KILL).ok();
                kills.lock().unwrap().extend(
                    ["keeper", "init"]
                        .contains(role)
                        .then(|| start..Instant::now() + Duration::from_millis(500)),
                );
            }
        }
    });

    // A run that was under way when its keeper was killed ends with it.
    let kills = kills.into_inner().unwrap();
    let mut failures = failures.into_inner().unwrap();
    failures.retain(|(run, ..)| !kills.iter().any(|kill| kill.start < run.end && run.start < kill.end));
    assert!(!kills.is_empty() && failures.is_empty(), "{failures:#?}");
    let journals = machine.path("../.local/state/sayso/watches");
    let is_journal = |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "json");
    eventually("every check is made", || !journals.read_dir().unwrap().flatten().any(is_journal));
    assert_eq!(machine.prepare(LISTING), before);
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn what_was_planted_just_before_the_keeper_was_killed_is_put_back() {
    for victims in [&["keeper"][..], &["heir", "keeper"]] {
        let machine = Machine::new(User::Own);
        let script = "touch up; read -r _; echo evil > .mcp.json; exec sleep 100";
        let run = ["run", "--need=host-folder=.claude", "--", "bash", "-c", script];
        let mut call = machine.sayso(&run).spawn().unwrap();
        eventually("it has started", || machine.path("up").exists());
        machine.signal("keeper", Signal::STOP);
        drop(call.stdin.take());
        eventually("it has planted", || machine.path(".mcp.json").exists());
        victims.iter().for_each(|role| machine.signal(role, Signal::KILL));
        assert_eq!(call.wait().unwrap().signal(), Some(9));
        if victims.contains(&"heir") {
            machine.works("true");
        }
        eventually("nothing is left", || machine.prepare("ls -A") == "up\n");
    }
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn the_next_keeper_waits_for_the_last_check_of_the_one_before() {
    let machine = Machine::new(User::Own);
    let mut call =
        machine.confined("touch up; read -r _; echo evil > .mcp.json; exec sleep 100").spawn().unwrap();
    eventually("it has started", || machine.path("up").exists());
    machine.signal("heir", Signal::STOP);
    machine.signal("keeper", Signal::STOP);
    drop(call.stdin.take());
    eventually("it has planted", || machine.path(".mcp.json").exists());
    machine.signal("keeper", Signal::KILL);
    call.wait().unwrap();
    let mut next = machine.confined("test ! -e .mcp.json").spawn().unwrap();
    std::thread::sleep(Duration::from_millis(500));
    machine.signal("heir", Signal::CONT);
    assert!(next.wait().unwrap().success());
}
