//! The asks that wait, and which of them the keys are for.

mod list;

use std::io;

use futures::channel::oneshot;
use ratatui::buffer::Buffer;
use sayso_authority::{Answer, Ask, Preferences};

use crate::prompt::{Card, Key, Scene, View, clip, notification};

pub(super) struct Waiting {
    id: u64,
    pub card: Card,
    /// For an ask that was refused and kept: how many times its call has asked.
    pub kept: Option<usize>,
    reply: oneshot::Sender<Answer>,
}

pub(super) struct Board {
    pub title: String,
    /// Those that wait and then the kept ones, each oldest first.
    pub rows: Vec<Waiting>,
    /// An index into `rows`. Nothing takes the place of an ask that is withdrawn while it is shown.
    pub chosen: Option<usize>,
    /// What became of the last ask that was shown.
    pub status: Option<String>,
    /// Kept until the person presses Esc.
    pub warning: Option<String>,
    next_id: u64,
    scene: Scene,
    /// Whether a row has left since the last move, so that the next may land somewhere unexpected.
    shifted: bool,
    signals: String,
    quit: bool,
    /// Dropped to say that the screen has closed.
    open: Option<oneshot::Sender<()>>,
}

impl Board {
    pub(super) fn new(title: &str) -> (Self, oneshot::Receiver<()>) {
        let (open, closed) = oneshot::channel();
        let board = Self {
            title: title.to_owned(),
            rows: Vec::new(),
            chosen: None,
            status: None,
            warning: None,
            next_id: 0,
            scene: Scene::default(),
            shifted: false,
            signals: String::new(),
            quit: false,
            open: Some(open),
        };
        (board, closed)
    }

    pub(super) fn add(&mut self, ask: &Ask, preferences: &Preferences) -> (u64, oneshot::Receiver<Answer>) {
        let others = preferences.notifications.iter().map(String::as_str).filter(|name| *name != "bell");
        self.signals = notification(ask, others.chain(["bell"]));
        self.insert(Card::new(ask, preferences), None)
    }

    /// Nobody waits for a kept ask, so it rings no bell.
    pub(super) fn add_kept(
        &mut self,
        ask: &Ask,
        times: usize,
        preferences: &Preferences,
    ) -> (u64, oneshot::Receiver<Answer>) {
        let mut ask = ask.clone();
        let how_often = if times > 1 { format!(" {times} times") } else { String::new() };
        ask.notes.push(format!("this was refused{how_often}, and an answer counts for its next try"));
        self.insert(Card::new(&ask, preferences), Some(times))
    }

    fn insert(&mut self, card: Card, kept: Option<usize>) -> (u64, oneshot::Receiver<Answer>) {
        let (reply, answer) = oneshot::channel();
        self.next_id += 1;
        if self.open.is_some() {
            let at = self.rows.partition_point(|row| kept.is_some() || row.kept.is_none());
            self.shifted |= at < self.rows.len();
            self.chosen = self.chosen.map(|chosen| chosen + usize::from(at <= chosen));
            self.rows.insert(at, Waiting { id: self.next_id, card, kept, reply });
            if self.rows.len() == 1 {
                self.show(Some(0));
            }
        }
        (self.next_id, answer)
    }

    pub(super) fn withdraw(&mut self, id: u64) {
        let Some(at) = self.rows.iter().position(|row| row.id == id) else { return };
        let row = self.rows.remove(at);
        if self.chosen == Some(at) {
            self.status = Some(format!("No longer waiting: {}", clip(&row.card.ask.subject, 200)));
            self.scene.withdrawals += 1;
            self.show(None);
        } else {
            self.shifted = true;
            self.chosen = self.chosen.map(|chosen| chosen - usize::from(at < chosen));
        }
    }

    pub(super) fn warn(&mut self, message: &str) {
        self.warning = Some(message.to_owned());
    }

    /// Changes the ask on screen without the person having chosen it.
    fn show(&mut self, row: Option<usize>) {
        self.chosen = row;
        self.scene.changes += 1;
    }

    fn step(&mut self, forward: bool) {
        let Some(last) = self.rows.len().checked_sub(1) else { return };
        self.status = None;
        self.scene.changes += u64::from(std::mem::take(&mut self.shifted));
        self.chosen = Some(match self.chosen {
            None => 0,
            Some(at) => {
                self.rows[at].card.disarm();
                if forward { (at + 1) % (last + 1) } else { at.checked_sub(1).unwrap_or(last) }
            }
        });
    }

    fn answer(&mut self, at: usize, answer: Answer) {
        let row = self.rows.remove(at);
        let verb = if matches!(answer, Answer::Deny(_)) { "Denied" } else { "Allowed" };
        self.status = Some(format!("{verb}: {}", clip(&row.card.ask.subject, 200)));
        row.reply.send(answer).ok();
        self.show(self.rows.len().checked_sub(1).map(|last| at.min(last)));
    }
}

impl View for Board {
    fn draw(&mut self, buffer: &mut Buffer, listening: bool) {
        list::draw(self, buffer, listening);
    }

    fn press(&mut self, key: Key) {
        let card = self.chosen.map(|at| &self.rows[at].card);
        let is_for_card = card.is_some_and(|card| card.uses(key));
        match key {
            _ if self.quit => {}
            Key::Interrupt => self.quit = true,
            Key::Char('q') if !is_for_card => self.quit = true,
            Key::Down | Key::Tab if !is_for_card => self.step(true),
            Key::Up | Key::BackTab if !is_for_card => self.step(false),
            _ => {
                self.warning.take_if(|_| key == Key::Escape);
                if let Some(at) = self.chosen
                    && let Some(answer) = self.rows[at].card.press(key)
                {
                    self.answer(at, answer);
                }
            }
        }
    }

    fn scene(&self) -> Scene {
        self.scene
    }

    fn take_signals(&mut self) -> String {
        std::mem::take(&mut self.signals)
    }

    fn is_finished(&self) -> bool {
        self.quit
    }

    fn end(&mut self, _result: io::Result<()>) {
        (self.open, self.chosen) = (None, None);
        self.rows.clear();
    }
}
