//! A host's full-screen interface, in a tmux server of the test's own.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use super::harness::{Stage, wait_until};

pub(super) struct Terminal<'a> {
    stage: &'a Stage,
    /// Each has its own, since a server that was told to end still takes connections for a moment.
    socket: PathBuf,
}

impl<'a> Terminal<'a> {
    /// Starts `host`, with its arguments and environment.
    pub(super) fn start(stage: &'a Stage, host: &Command) -> Self {
        let terminal = Self { stage, socket: stage.scratch.root.join(format!("tmux{}", fastrand::u32(..))) };
        let settings = stage.scratch.write("tmux.conf", "set -g remain-on-exit on\n");
        let started = terminal
            .tmux()
            .envs(host.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .arg("-f")
            .arg(settings)
            .args(["new-session", "-d", "-x", "200", "-y", "80", "env"])
            .arg(host.get_program())
            .args(host.get_args())
            .output()
            .expect("this test needs tmux");
        assert!(started.status.success(), "{started:?}");
        terminal
    }

    fn tmux(&self) -> Command {
        let mut command = self.stage.command("tmux");
        command.arg("-S").arg(&self.socket);
        command
    }

    pub(super) fn screen(&self) -> String {
        let captured = self.tmux().args(["capture-pane", "-p", "-J"]).output().unwrap();
        String::from_utf8_lossy(&captured.stdout).into_owned()
    }

    /// Waits until the screen shows all of `texts` at once.
    #[track_caller]
    pub(super) fn wait_for(&self, texts: &[&str]) {
        wait_until(&format!("the screen shows {texts:?}"), || {
            let screen = self.screen();
            let shown = texts.iter().all(|text| screen.contains(text));
            assert!(shown || !screen.contains("Pane is dead"), "the host ended before it showed {texts:?}");
            shown
        });
    }

    /// Presses `key`, and waits for `text`. A key can be lost just after a dialog is drawn, so it is repeated.
    #[track_caller]
    pub(super) fn press_until(&self, key: &str, text: &str) {
        let mut pressed: Option<Instant> = None;
        wait_until(&format!("the screen shows {text:?}"), || {
            let shown = self.screen().contains(text);
            if !shown && pressed.is_none_or(|when| when.elapsed() > Duration::from_secs(45)) {
                self.press(key);
                pressed = Some(Instant::now());
            }
            shown
        });
    }

    /// Answers a dialog that one key must close, once it has had time to start listening.
    pub(super) fn press_once(&self, key: &str) {
        std::thread::sleep(Duration::from_secs(3));
        self.press(key);
    }

    /// Sends a key by its tmux name, such as `Enter`, or else types the text.
    pub(super) fn press(&self, key: &str) {
        assert!(self.tmux().args(["send-keys", key]).status().unwrap().success());
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        writeln!(std::io::stderr(), "{}", self.screen().trim_end()).ok();
        self.tmux().arg("kill-server").output().ok();
    }
}
