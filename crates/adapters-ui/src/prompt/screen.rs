//! A view on the terminal, served by a thread that sleeps until something happens.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use parking_lot::Mutex;
use ratatui::buffer::Buffer;

use super::attention::{Attention, Scene};
use super::input::Key;
use super::terminal::{Terminal, Waker};

/// What a [`Screen`] shows.
pub(crate) trait View: Send + 'static {
    /// Keys that answer are to be shown only while `listening`.
    fn draw(&mut self, buffer: &mut Buffer, listening: bool);

    fn press(&mut self, key: Key);

    fn scene(&self) -> Scene;

    /// Bells and notifications that are due.
    fn take_signals(&mut self) -> String;

    fn is_finished(&self) -> bool;

    /// Called last, with the terminal restored.
    fn end(&mut self, result: io::Result<()>);
}

/// Dropping it restores the terminal, and waits for that.
pub(crate) struct Screen<V> {
    shared: Arc<Mutex<Shared<V>>>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

struct Shared<V> {
    view: V,
    stopped: bool,
}

impl<V: View> Screen<V> {
    pub(crate) fn open(view: V, output: impl Write + Send + 'static) -> io::Result<Self> {
        let (mut terminal, waker) = Terminal::take(Box::new(output))?;
        let shared = Arc::new(Mutex::new(Shared { view, stopped: false }));
        let served = Arc::clone(&shared);
        let thread = std::thread::Builder::new().name("sayso-screen".into()).spawn(move || {
            // A fault in drawing must end the wait for an answer, too.
            let serving = std::panic::AssertUnwindSafe(|| serve(&served, &mut terminal));
            let result =
                std::panic::catch_unwind(serving).unwrap_or_else(|_| Err(io::Error::other("drawing failed")));
            drop(terminal);
            let mut served = served.lock();
            served.stopped = true;
            served.view.end(result);
        })?;
        Ok(Self { shared, waker, thread: Some(thread) })
    }
}

impl<V> Screen<V> {
    /// Changes the view, and has it drawn again.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut V) -> T) -> T {
        let mut shared = self.shared.lock();
        if !shared.stopped {
            self.waker.wake();
        }
        change(&mut shared.view)
    }
}

impl<V> Drop for Screen<V> {
    fn drop(&mut self) {
        let mut shared = self.shared.lock();
        if !std::mem::replace(&mut shared.stopped, true) {
            self.waker.wake();
        }
        drop(shared);
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

fn serve<V: View>(shared: &Mutex<Shared<V>>, terminal: &mut Terminal) -> io::Result<()> {
    let (mut attention, mut keys) = (Attention::default(), VecDeque::new());
    loop {
        let mut frame = Buffer::empty(terminal.area()?);
        let signals = {
            let Shared { view, stopped } = &mut *shared.lock();
            if *stopped || view.is_finished() {
                return Ok(());
            }
            let listening = attention.show(view.scene(), Instant::now());
            view.draw(&mut frame, listening);
            view.take_signals()
        };
        terminal.show(frame, &signals)?;
        if keys.is_empty() {
            keys.extend(terminal.wait(attention.remaining(Instant::now()))?);
        }
        // A frame is drawn between any two keys that count, so none acts on an ask that was never drawn.
        let view = &mut shared.lock().view;
        while let Some(key) = keys.pop_front() {
            if attention.accepts(key, view.scene(), Instant::now()) {
                view.press(key);
                if !matches!(key, Key::Pasted(_)) {
                    break;
                }
            }
        }
    }
}
