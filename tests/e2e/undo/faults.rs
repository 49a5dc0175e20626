//! Killed processes, calls at once, a damaged store and a full disk.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::project::{Files, Project, paths};
use crate::support::scratch::finish;

const KILLS: usize = 12;

/// 120 files of 16 kB in six folders.
const FILL: &str =
    "for d in 1 2 3 4 5 6; do mkdir -p d$d; head -c 327680 /dev/urandom | split -b 16384 - d$d/f; done";

/// Kills processes at drawn points of the time that the same work took when it ran to its end.
struct Killer {
    random: fastrand::Rng,
    whole: Option<Duration>,
    kills: usize,
}

impl Killer {
    fn new() -> Self {
        Self { random: fastrand::Rng::with_seed(9), whole: None, kills: 0 }
    }

    fn run(&mut self, command: &mut Command, input: &str) {
        let started = Instant::now();
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        if let Some(whole) = self.whole {
            std::thread::sleep(whole.mul_f64(self.random.f64()));
            child.kill().unwrap();
        }
        match child.wait_with_output().unwrap().status.code() {
            None => self.kills += 1,
            Some(_) => self.whole = Some(started.elapsed()),
        }
    }

    fn wants_more(&self) -> bool {
        self.kills < KILLS
    }
}

fn id_of_latest(project: &Project) -> String {
    project.changes()[0]["id"].as_str().unwrap().to_owned()
}

/// Every file can be brought back, so the store has all that its tree names.
fn assert_store_is_sound(project: &Project) {
    let before = project.files();
    project.script("rm -r ./*");
    project.undo(&[], 0);
    assert!(project.files() == before);
}

fn kill_hooks(project: &Project, events: &[&str]) {
    project.script("rm precious");
    let precious = id_of_latest(project);
    let mut killer = Killer::new();
    for event in events.iter().cycle() {
        if *event == "PostToolUse" {
            project.hook("PreToolUse", "id", "make");
        }
        project.sh(FILL);
        let payload = project.payload(event, "id", "Bash", json!({ "command": "make" }));
        killer.run(&mut project.hook_command(), &payload);
        assert_store_is_sound(project);
        if !killer.wants_more() {
            break;
        }
    }
    project.undo(&[&precious], 0);
    assert_eq!(project.sh("cat precious"), "work\n");
}

#[test]
fn a_killed_snapshot_loses_nothing() {
    kill_hooks(&Project::new("echo work > precious"), &["PreToolUse", "PostToolUse"]);
}

#[test]
fn a_killed_pruning_loses_nothing() {
    // Each round adds 2 MB, so the hook after each call prunes. The small, early change always fits.
    let project = Project::with_settings(json!({ "undo": { "maxMegabytes": 4 } }), "echo work > precious");
    kill_hooks(&project, &["PostToolUse"]);
    assert!(project.changes().len() < 2 * KILLS);
}

#[test]
fn a_killed_undo_leaves_each_path_whole_and_can_be_finished() {
    let project = Project::new(&format!("{FILL}; echo file > kind; ln -s d1 link"));
    let before = project.files();
    let mut killer = Killer::new();
    while killer.wants_more() {
        project.script(&format!("{FILL}; mv d1 moved; rm -r d2 kind link; mkdir kind; touch kind/x d2 link"));
        let (mess, id) = (project.files(), id_of_latest(&project));
        killer.run(&mut project.scratch.sayso(&["undo", "--yes"]), "");
        let now: Files = project.files();
        for path in before.keys().chain(mess.keys()).chain(now.keys()) {
            assert!(now.get(path) == before.get(path) || now.get(path) == mess.get(path), "{path:?}");
        }
        project.undo(&[&id], 0);
        assert!(project.files() == before);
    }
}

#[test]
fn twenty_calls_at_once_are_all_put_back() {
    let project = Project::new("for n in $(seq 0 19); do echo $n > old$n; done; echo work > precious");
    let before = project.files();
    project.script("rm precious");
    let call = |n: usize| {
        let payload = |event| project.payload(event, &n.to_string(), "Bash", json!({ "command": "make" }));
        let mut work = project.scratch.program("sh");
        work.args(["-c", &format!("rm old{n}; mkdir -p new; echo {n} > new/{n}")]);
        [
            (project.hook_command(), payload("PreToolUse")),
            (work, String::new()),
            (project.hook_command(), payload("PostToolUse")),
        ]
    };
    std::thread::scope(|scope| {
        for steps in (0..20).map(call) {
            scope.spawn(|| {
                for (mut command, input) in steps {
                    let ran = finish(&mut command, input);
                    assert!(ran.code == 0 && !ran.stdout.contains("cannot be undone"), "{ran:?}");
                }
            });
        }
    });
    assert!(project.changes().iter().all(|change| !change["call"].is_null()));
    project.undo(&["--since", "1"], 0);
    assert!(project.files() == before);
}

#[test]
fn a_damaged_store_is_named_and_changes_nothing() {
    for (damage, told) in [
        ("printf X | dd of=packs/1.pack conv=notrunc 2>/dev/null", "missing or damaged"),
        ("rm -r packs", "missing or damaged"),
        ("truncate -s 50 packs/1.index", "missing or damaged"),
        ("echo nonsense > journal/2.jsonl", "2.jsonl is damaged"),
        ("perl -ni -e 'print unless eof' journal/2.jsonl", "2.jsonl is damaged"),
        (r#"perl -pi -e 's/"path":"a"/"path":"..\/a"/' journal/2.jsonl"#, "2.jsonl is damaged"),
        (r#"perl -pi -e 's/"version":1/"version":2/' project.json"#, "a later release"),
    ] {
        let project = Project::new("echo a > a; echo b > b");
        project.script("touch earlier");
        project.script("rm a b; touch new");
        let mess = project.files();
        project.sh(&format!("cd {}; {damage}", project.store().display()));
        let said = project.undo(&[], 2);
        assert!(said.contains(told), "{damage}: {said}");
        assert_eq!(project.files(), mess);
    }
}

#[test]
fn a_store_mends_what_it_can_make_again() {
    for damage in [
        "echo nonsense > tree",
        "echo nonsense > project.json",
        "echo nonsense > calls.json",
        "rm -r packs",
        "truncate -s 1 packs/1.pack",
    ] {
        let project = Project::new("echo a > a; echo b > b");
        project.script("touch earlier");
        project.sh(&format!("cd {}; {damage}", project.store().display()));
        assert_store_is_sound(&project);
        assert_eq!(paths(project.changes().last().unwrap()), ["added earlier"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces"]
fn a_disk_that_fills_up_halfway_changes_nothing() {
    let project = Project::new("true");
    let [before, after] = ["PreToolUse", "PostToolUse"].map(|event| {
        let payload = project.payload(event, "id", "Bash", json!({ "command": "make" }));
        project.scratch.write(event, payload).display().to_string()
    });
    let script = format!(
        "mount -t tmpfs -o size=3m small $PWD; cd $PWD; {FILL}; cksum d*/* > ~/sums
         $0 hook claude < {before}; rm -r d*; echo new > new; $0 hook claude < {after} > /dev/null
         head -c 2000000 /dev/zero > filler
         $0 undo --yes > /dev/null || echo status $?; ls -A
         rm filler; $0 undo --yes > /dev/null; cksum d*/* | cmp - ~/sums
         ls -A | grep -v '^d' || echo all back"
    );
    let mut command = project.scratch.program("unshare");
    let ran = finish(command.args(["-rm", "bash", "-ec", &script, crate::support::scratch::SAYSO]), "");
    assert!(ran.stdout.ends_with("status 2\nfiller\nnew\nall back\n"), "{ran:?}");
    assert!(ran.stderr.contains("nothing was changed: No space left"), "{ran:?}");
}
