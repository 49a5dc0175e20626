//! A view on the terminal, served by a thread that sleeps until something happens.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossterm::{cursor, execute, queue, style, terminal};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::termios::{QueueSelector, tcflush, tcgetwinsize};
use signal_hook::low_level::{pipe, unregister};

use super::input::{Decoder, Key};

/// After the ask on screen changes, keys count only once none has been pressed for this long.
const SETTLE: Duration = Duration::from_millis(300);
/// How long the rest of an escape sequence may take to arrive.
const ESCAPE_WAIT: Duration = Duration::from_millis(50);
const MARK_PASTES: &str = "\x1b[?2004h";
const UNMARK_PASTES: &str = "\x1b[?2004l";

/// What a [`Screen`] shows.
pub(crate) trait View: Send + 'static {
    /// Keys that answer are to be shown only while `listening`.
    fn draw(&mut self, buffer: &mut Buffer, listening: bool);

    fn press(&mut self, key: Key);

    /// Changes whenever keys could be meant for something that is no longer shown.
    fn scene(&self) -> u64;

    /// Bells and notifications that are due.
    fn take_signals(&mut self) -> String;

    fn is_finished(&self) -> bool;

    /// Called last, with the terminal restored.
    fn end(&mut self, result: io::Result<()>);
}

/// Decides which keys were meant for what is on screen now.
#[derive(Default)]
pub(super) struct Attention {
    scene: Option<u64>,
    deaf_until: Option<Instant>,
}

impl Attention {
    /// Called for each frame. Whether keys count from this frame on.
    pub(super) fn show(&mut self, scene: u64, now: Instant) -> bool {
        if self.scene.replace(scene) != Some(scene) {
            self.deaf_until = Some(now + SETTLE);
        }
        self.deaf_until = self.deaf_until.filter(|until| now < *until);
        self.deaf_until.is_none()
    }

    pub(super) fn deliver(&mut self, key: Key, view: &mut impl View, now: Instant) {
        if key == Key::Interrupt || (self.scene == Some(view.scene()) && self.deaf_until.is_none()) {
            view.press(key);
        } else {
            self.deaf_until = Some(now + SETTLE);
        }
    }
}

/// Dropping it restores the terminal, and waits for that.
pub(crate) struct Screen<V> {
    shared: Arc<Mutex<Shared<V>>>,
    waker: UnixStream,
    thread: Option<JoinHandle<()>>,
}

struct Shared<V> {
    view: V,
    stopped: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<V: View> Screen<V> {
    pub(crate) fn open(view: V, output: impl Write + Send + 'static) -> io::Result<Self> {
        let (waker, wakes) = UnixStream::pair()?;
        waker.set_nonblocking(true)?;
        let mut terminal = Terminal::take(output, waker.try_clone()?)?;
        let shared = Arc::new(Mutex::new(Shared { view, stopped: false }));
        let served = Arc::clone(&shared);
        let thread = std::thread::Builder::new().name("sayso-screen".into()).spawn(move || {
            // A fault in drawing must end the wait for an answer, too.
            let serving = std::panic::AssertUnwindSafe(|| serve(&served, &mut terminal, &wakes));
            let result =
                std::panic::catch_unwind(serving).unwrap_or_else(|_| Err(io::Error::other("drawing failed")));
            drop(terminal);
            let mut served = lock(&served);
            served.stopped = true;
            served.view.end(result);
        })?;
        Ok(Self { shared, waker, thread: Some(thread) })
    }
}

impl<V> Screen<V> {
    /// Changes the view, and has it drawn again.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut V) -> T) -> T {
        let mut shared = lock(&self.shared);
        if !shared.stopped {
            // A full pipe means that a wake is already due.
            (&self.waker).write_all(&[0]).ok();
        }
        change(&mut shared.view)
    }
}

impl<V> Drop for Screen<V> {
    fn drop(&mut self) {
        let mut shared = lock(&self.shared);
        if !std::mem::replace(&mut shared.stopped, true) {
            (&self.waker).write_all(&[0]).ok();
        }
        drop(shared);
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

fn serve<V: View>(
    shared: &Mutex<Shared<V>>,
    terminal: &mut Terminal<impl Write>,
    mut wakes: &UnixStream,
) -> io::Result<()> {
    let (mut decoder, mut attention, stdin) = (Decoder::default(), Attention::default(), io::stdin());
    let mut bytes = [0; 4096];
    loop {
        let mut frame = Buffer::empty(size()?);
        let signals = {
            let Shared { view, stopped } = &mut *lock(shared);
            if *stopped || view.is_finished() {
                return Ok(());
            }
            let listening = attention.show(view.scene(), Instant::now());
            view.draw(&mut frame, listening);
            view.take_signals()
        };
        terminal.show(frame, &signals)?;

        let settling = attention.deaf_until.map(|until| until.saturating_duration_since(Instant::now()));
        let timeout = decoder.is_undecided().then_some(ESCAPE_WAIT).or(settling);
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let mut sources = [PollFd::new(&stdin, PollFlags::IN), PollFd::new(wakes, PollFlags::IN)];
        let ready = match poll(&mut sources, timeout.as_ref()) {
            Err(Errno::INTR) => continue,
            ready => ready?,
        };
        let [typed, woken] = sources.map(|source| !source.revents().is_empty());
        if woken && wakes.read(&mut bytes)? == 0 {
            return Ok(());
        }
        let keys = match typed.then(|| rustix::io::read(&stdin, &mut bytes)) {
            None if ready == 0 => Vec::from_iter(decoder.pause()),
            None | Some(Err(Errno::INTR | Errno::AGAIN)) => continue,
            Some(Ok(0)) => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it was closed")),
            Some(read) => decoder.decode(&bytes[..read?]),
        };
        let view = &mut lock(shared).view;
        keys.into_iter().for_each(|key| attention.deliver(key, view, Instant::now()));
    }
}

fn size() -> io::Result<Rect> {
    let size = tcgetwinsize(io::stdin())?;
    // A terminal that was never given a size reports none.
    Ok(if size.ws_col == 0 || size.ws_row == 0 {
        Rect::new(0, 0, 80, 24)
    } else {
        Rect::new(0, 0, size.ws_col, size.ws_row)
    })
}

/// The alternate screen in raw mode. ratatui's own `Terminal` panics on drop if stderr is gone.
struct Terminal<W: Write> {
    output: BufWriter<W>,
    shown: Buffer,
    colour: bool,
    was_raw: bool,
    resizes: signal_hook::SigId,
}

impl<W: Write> Terminal<W> {
    fn take(output: W, waker: UnixStream) -> io::Result<Self> {
        let mut taken = Self {
            output: BufWriter::new(output),
            shown: Buffer::default(),
            colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            was_raw: terminal::is_raw_mode_enabled()?,
            resizes: pipe::register(signal_hook::consts::SIGWINCH, waker)?,
        };
        terminal::enable_raw_mode()?;
        tcflush(io::stdin(), QueueSelector::IFlush)?;
        execute!(taken.output, terminal::EnterAlternateScreen, cursor::Hide, style::Print(MARK_PASTES))?;
        Ok(taken)
    }

    fn show(&mut self, mut frame: Buffer, signals: &str) -> io::Result<()> {
        if !self.colour {
            frame.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
        if frame.area != self.shown.area {
            queue!(self.output, terminal::Clear(terminal::ClearType::All))?;
            self.shown = Buffer::empty(frame.area);
        }
        if frame != self.shown {
            CrosstermBackend::new(&mut self.output).draw(self.shown.diff(&frame).into_iter())?;
        }
        self.shown = frame;
        self.output.write_all(signals.as_bytes())?;
        self.output.flush()
    }
}

impl<W: Write> Drop for Terminal<W> {
    fn drop(&mut self) {
        unregister(self.resizes);
        // Each step is tried, as a terminal that is gone fails them all. Spare keys must not reach the shell.
        execute!(self.output, style::Print(UNMARK_PASTES), cursor::Show, terminal::LeaveAlternateScreen).ok();
        tcflush(io::stdin(), QueueSelector::IFlush).ok();
        if !self.was_raw {
            terminal::disable_raw_mode().ok();
        }
    }
}
