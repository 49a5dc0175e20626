//! Where there is no Unix terminal, nobody can be asked on a screen and the next authorizer is tried.

use std::io::{self, Write};
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::input::Key;

pub(super) enum Waker {}

impl Waker {
    pub(super) fn wake(&self) {
        match *self {}
    }
}

pub(super) enum Terminal {}

impl Terminal {
    pub(super) fn take(_output: Box<dyn Write + Send>) -> io::Result<(Self, Waker)> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "the dialog and the inbox need a Unix terminal"))
    }

    pub(super) fn area(&self) -> io::Result<Rect> {
        match *self {}
    }

    pub(super) fn wait(&mut self, _timeout: Option<Duration>) -> io::Result<Vec<Key>> {
        match *self {}
    }

    pub(super) fn show(&mut self, _frame: Buffer, _signals: &str) -> io::Result<()> {
        match *self {}
    }
}

/// Has `SIGTERM` restore the terminal before it ends the process. There is neither on this platform.
pub fn restore_terminal_on_termination() -> io::Result<()> {
    Ok(())
}
