//! The dialog and the inbox on a real terminal, in a tmux server of the test's own.

use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use crate::support::scratch::{SAYSO, Scratch, finish};

const POLICY: &str =
    r#"{ "permission": { "*": "allow", "bash": { "*": "allow", "git push *": "ask", "make *": "ask" } } }"#;

struct Tmux<'a> {
    scratch: &'a Scratch,
    /// Each has its own, since a server that was told to end still takes connections for a moment.
    socket: PathBuf,
}

impl<'a> Tmux<'a> {
    /// Runs `sayso ARGUMENTS`, then prints its status and whether the terminal's modes are as they were.
    fn run(scratch: &'a Scratch, columns: &str, before: &str, arguments: &str) -> Self {
        let script = format!(
            "modes=$(stty -g)\n{before}\n'{SAYSO}' {arguments}\nstatus=$?\n\
             [ \"$modes\" = \"$(stty -g)\" ] && echo \"restored, status $status\"\nread -r done\n"
        );
        let script = scratch.write("outside/run.sh", script);
        let tmux = Self { scratch, socket: scratch.root.join(format!("tmux{}", fastrand::u32(..))) };
        tmux.ask(&["new-session", "-d", "-x", columns, "-y", "24", "sh", script.to_str().unwrap()]);
        tmux
    }

    fn command(&self) -> std::process::Command {
        let mut command = self.scratch.program("tmux");
        // tmux may be installed outside the scratch machine's PATH.
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket);
        command
    }

    fn ask(&self, arguments: &[&str]) -> String {
        let ran = finish(self.command().args(arguments), "");
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout
    }

    fn press(&self, keys: &[&str]) {
        self.ask(&[&["send-keys"], keys].concat());
    }

    /// The screen, once it shows all of `texts`.
    fn showing(&self, texts: &[&str]) -> String {
        let started = Instant::now();
        loop {
            let screen = self.ask(&["capture-pane", "-p"]);
            if texts.iter().all(|text| screen.contains(text)) {
                return screen;
            }
            assert!(started.elapsed() < Duration::from_secs(30), "{texts:?} never came:\n{screen}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.command().arg("kill-server").output().ok();
    }
}

fn gate(scratch: &Scratch, agent: &str, command: &str) -> Child {
    let mut gate = scratch.sayso(&["gate", "--agent", agent, "--session", agent, command]);
    gate.env("SAYSO_PARENT_SESSION", "lead").spawn().unwrap()
}

fn verdict(child: Child) -> String {
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs tmux"]
fn the_dialog_ignores_earlier_keys_and_records_an_edited_pattern() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("outside/command", "echo step\n".repeat(199) + "git push origin '\x1b[2J'");
    let tmux = Tmux::run(&scratch, "40", "read -r go", r#"gate "$(cat ../../outside/command)""#);
    tmux.press(&["Enter", "yy", "Enter"]);
    tmux.showing(&["y once", r">200 │ git push origin '\u{1b}[2J'"]);
    tmux.press(&["e", "C-u", "git push origin *", "Enter", "pp"]);
    tmux.showing(&["restored, status 0"]);
    assert_eq!(scratch.run(&["grants", "--json"]).json()[0]["pattern"], "git push origin *");
}

#[test]
#[ignore = "needs tmux"]
fn ctrl_c_denies_and_no_color_is_honoured() {
    let scratch = Scratch::with_policy(POLICY);
    let tmux = Tmux::run(&scratch, "80", "export NO_COLOR=1", "gate 'ls && make all'");
    tmux.showing(&["y once", "$ ls && make all\n        ^^^^^^^^"]);
    let styled = tmux.ask(&["capture-pane", "-p", "-e"]);
    assert!(styled.contains("\x1b[1m") && !styled.contains("\x1b[38;"), "{styled:?}");
    tmux.press(&["C-c"]);
    tmux.showing(&["deny: ", "restored, status 1"]);
}

#[test]
#[ignore = "needs tmux"]
fn termination_restores_the_terminal() {
    let dialog = ("gate make", "y once");
    let inbox = ("inbox", "Nothing is waiting");
    for ((arguments, shown), signal) in
        [(dialog, 15), (dialog, 2), (dialog, 1), (inbox, 15), (inbox, 2), (inbox, 1)]
    {
        let scratch = Scratch::with_policy(POLICY);
        let noting_its_id = r#"noted() { sh -c 'echo $$ >id; exec "$@"' sh "$@"; }; noted \"#;
        let tmux = Tmux::run(&scratch, "80", noting_its_id, arguments);
        tmux.showing(&[shown]);
        finish(scratch.program("sh").args(["-c", &format!("kill -{signal} $(cat id)")]), "");
        assert!(!tmux.showing(&[&format!("restored, status {}", 128 + signal)]).contains(shown));
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_lost_terminal_is_not_a_denial() {
    let scratch = Scratch::with_policy(POLICY);
    let tmux = Tmux::run(&scratch, "80", "trap '' HUP", "gate --json make >outcome");
    tmux.showing(&["y once"]);
    drop(tmux);
    let started = Instant::now();
    while !scratch.read("home/project/outcome").ends_with('\n') {
        assert!(started.elapsed() < Duration::from_secs(30), "the dialog outlived its terminal");
        std::thread::sleep(Duration::from_millis(20));
    }
    let outcome = scratch.read("home/project/outcome");
    assert!(
        outcome.contains("the terminal cannot be used") && outcome.contains(r#""allowed":false"#),
        "{outcome}"
    );
}

#[test]
#[ignore = "needs tmux"]
fn the_inbox_answers_each_agent_and_drops_a_dead_ones_row() {
    let scratch = Scratch::with_policy(POLICY);
    let tmux = Tmux::run(&scratch, "80", "", "inbox --session lead");
    tmux.showing(&["Nothing is waiting"]);
    let mut doomed = gate(&scratch, "doomed", "make clean");
    tmux.showing(&["> doomed"]);
    let builder = gate(&scratch, "builder", "make all");
    tmux.showing(&["1 of 2"]);
    let releaser = gate(&scratch, "releaser", "git push");
    tmux.showing(&["1 of 3"]);

    doomed.kill().unwrap();
    doomed.wait().unwrap();
    tmux.showing(&["No longer waiting: make clean"]);
    tmux.press(&["yy", "Down"]);
    tmux.showing(&["Agent builder asks", "y once"]);
    tmux.press(&["rr", "use just", "Enter"]);
    let denied = verdict(builder);
    assert!(denied.starts_with("deny") && denied.contains("use just"), "{denied}");
    tmux.showing(&["Agent releaser asks", "y once"]);
    tmux.press(&["yy"]);
    assert!(verdict(releaser).starts_with("allow"));
    tmux.showing(&["Nothing is waiting"]);
    tmux.press(&["C-c"]);
    tmux.showing(&["restored, status 0"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_bare_approve_shows_the_ask_before_it_grants() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.run(&["gate", "make docs"]);
    for (reply, ending, status) in [("n", "Nothing was granted", 3), ("y", "Granted", 0)] {
        let tmux = Tmux::run(&scratch, "80", "", "approve --for always");
        tmux.showing(&["$ make docs", "everywhere? [y/N]"]);
        tmux.press(&[reply, "Enter"]);
        tmux.showing(&[ending, "restored"]);
        assert_eq!(scratch.run(&["check", "make docs"]).code, status);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_inbox_shows_what_was_refused_before_it_opened() {
    let scratch = Scratch::with_policy(POLICY);
    for _ in 0..2 {
        scratch.run(&["gate", "make docs"]);
    }
    let tmux = Tmux::run(&scratch, "80", "", "inbox");
    tmux.showing(&["0 waiting, 1 kept", "(kept, 2 times) make docs", "y once"]);
    tmux.press(&["pp"]);
    crate::support::inbox::wait_until("the grant is saved", || {
        scratch.run(&["check", "make docs"]).code == 0
    });
}
