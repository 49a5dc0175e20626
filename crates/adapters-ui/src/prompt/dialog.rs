//! One ask at a time, on this process's own terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Instant;

use async_trait::async_trait;
use futures::channel::oneshot;
use futures::lock::{Mutex, MutexGuard};
use ratatui::buffer::Buffer;
use sayso_authority::ports::{PortError, Prompter};
use sayso_authority::{Answer, Ask, Preferences};
use sayso_domain::printable;

use super::attention::SETTLE_AFTER_WITHDRAWAL;
use super::{Card, Key, Scene, Screen, View, notification};

/// Sessions queue their own asks, but a process has one terminal for all of its sessions.
/// This holds when the last prompt ended, if it went unanswered.
static TURN: LazyLock<Mutex<Option<Instant>>> = LazyLock::new(Mutex::default);

struct Turn {
    withdrawn_at: MutexGuard<'static, Option<Instant>>,
    answered: bool,
}

impl Drop for Turn {
    fn drop(&mut self) {
        *self.withdrawn_at = (!self.answered).then(Instant::now);
    }
}

/// Asks the person at this process's terminal. It reads stdin and draws on stderr, under any executor.
///
/// The terminal is taken only while a prompt is shown. Ctrl-C denies.
#[derive(Debug)]
#[non_exhaustive]
pub struct TerminalDialog {}

impl TerminalDialog {
    /// A dialog, if stdin and stderr are Unix terminals. Nothing is started until the first prompt.
    pub fn open() -> Option<Self> {
        (cfg!(unix) && io::stdin().is_terminal() && io::stderr().is_terminal()).then_some(Self {})
    }
}

#[async_trait]
impl Prompter for TerminalDialog {
    async fn prompt(&self, ask: &Ask, preferences: &Preferences) -> Result<Answer, PortError> {
        let lost =
            |cause: &dyn std::fmt::Display| PortError::new(format!("the terminal cannot be used: {cause}"));
        let mut turn = Turn { withdrawn_at: TURN.lock().await, answered: false };
        let (mut view, answer) = DialogView::new(ask, preferences);
        view.scene.withdrawals =
            turn.withdrawn_at.is_some_and(|at| at.elapsed() < SETTLE_AFTER_WITHDRAWAL).into();
        let _screen = Screen::open(view, io::stderr()).map_err(|error| lost(&error))?;
        let answer = answer.await.map_err(|error| lost(&error))?;
        turn.answered = true;
        answer.map_err(|error| lost(&error))
    }

    fn warn(&self, message: &str) {
        writeln!(io::stderr(), "sayso: {}", printable(message)).ok();
    }
}

pub(super) struct DialogView {
    card: Card,
    scene: Scene,
    signals: String,
    answer: Option<Answer>,
    reply: Option<oneshot::Sender<io::Result<Answer>>>,
}

impl DialogView {
    pub(super) fn new(ask: &Ask, preferences: &Preferences) -> (Self, oneshot::Receiver<io::Result<Answer>>) {
        let (reply, answer) = oneshot::channel();
        let signals = notification(ask, preferences.notifications.iter().map(String::as_str));
        (
            Self {
                card: Card::new(ask, preferences),
                scene: Scene::default(),
                signals,
                answer: None,
                reply: Some(reply),
            },
            answer,
        )
    }
}

impl View for DialogView {
    fn draw(&mut self, buffer: &mut Buffer, listening: bool) {
        self.card.draw(buffer.area, buffer, listening);
    }

    fn press(&mut self, key: Key) {
        if key == Key::Interrupt {
            self.answer = Some(Answer::Deny(None));
        } else if self.answer.is_none() {
            self.answer = self.card.press(key);
        }
    }

    fn scene(&self) -> Scene {
        self.scene
    }

    fn take_signals(&mut self) -> String {
        std::mem::take(&mut self.signals)
    }

    fn is_finished(&self) -> bool {
        self.answer.is_some()
    }

    fn end(&mut self, result: io::Result<()>) {
        let answer = self.answer.take().map(Ok).or(result.err().map(Err));
        if let Some((reply, answer)) = self.reply.take().zip(answer) {
            reply.send(answer).ok();
        }
    }
}
