//! A Unix terminal, on its alternate screen and in raw mode.

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use crossterm::{cursor, execute, queue, style, terminal};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::termios::{QueueSelector, tcflush, tcgetwinsize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, pipe, unregister};

use super::input::{Decoder, Key};

/// How long the rest of an escape sequence may take to arrive.
const ESCAPE_WAIT: Duration = Duration::from_millis(50);
const MARK_PASTES: &str = "\x1b[?2004h";
const UNMARK_PASTES: &str = "\x1b[?2004l";

/// Ends a [`Terminal::wait`].
pub(super) struct Waker(UnixStream);

impl Waker {
    pub(super) fn wake(&self) {
        // A full pipe means that a wake is already due.
        (&self.0).write_all(&[0]).ok();
    }
}

/// Dropping it restores the terminal. ratatui's own `Terminal` would panic there if stderr is gone.
pub(super) struct Terminal {
    output: BufWriter<Box<dyn Write + Send>>,
    shown: Buffer,
    decoder: Decoder,
    wakes: UnixStream,
    resizes: signal_hook::SigId,
    colour: bool,
    was_raw: bool,
}

impl Terminal {
    /// Keys that were typed before now are discarded.
    pub(super) fn take(output: Box<dyn Write + Send>) -> io::Result<(Self, Waker)> {
        let (waker, wakes) = UnixStream::pair()?;
        waker.set_nonblocking(true)?;
        let mut taken = Self {
            output: BufWriter::new(output),
            shown: Buffer::default(),
            decoder: Decoder::default(),
            wakes,
            colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            was_raw: terminal::is_raw_mode_enabled()?,
            resizes: pipe::register(SIGWINCH, waker.try_clone()?)?,
        };
        terminal::enable_raw_mode()?;
        tcflush(io::stdin(), QueueSelector::IFlush)?;
        execute!(taken.output, terminal::EnterAlternateScreen, cursor::Hide, style::Print(MARK_PASTES))?;
        Ok((taken, Waker(waker)))
    }

    pub(super) fn area(&self) -> io::Result<Rect> {
        let size = tcgetwinsize(io::stdin())?;
        // A terminal that was never given a size reports none.
        let is_known = size.ws_col > 0 && size.ws_row > 0;
        Ok(if is_known { Rect::new(0, 0, size.ws_col, size.ws_row) } else { Rect::new(0, 0, 80, 24) })
    }

    /// Sleeps until there are keys, a wake, a resize or the end of `timeout`.
    pub(super) fn wait(&mut self, timeout: Option<Duration>) -> io::Result<Vec<Key>> {
        let (stdin, mut bytes) = (io::stdin(), [0; 4096]);
        let timeout = self.decoder.is_undecided().then_some(ESCAPE_WAIT).or(timeout);
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let mut sources = [PollFd::new(&stdin, PollFlags::IN), PollFd::new(&self.wakes, PollFlags::IN)];
        match poll(&mut sources, timeout.as_ref()) {
            Ok(0) => return Ok(Vec::from_iter(self.decoder.pause())),
            Err(Errno::INTR) => return Ok(Vec::new()),
            ready => ready?,
        };
        let [typed, woken] = sources.map(|source| !source.revents().is_empty());
        if woken && self.wakes.read(&mut bytes)? == 0 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        match typed.then(|| rustix::io::read(&stdin, &mut bytes)) {
            None | Some(Err(Errno::INTR | Errno::AGAIN)) => Ok(Vec::new()),
            Some(Ok(0)) => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it was closed")),
            Some(read) => Ok(self.decoder.decode(&bytes[..read?])),
        }
    }

    pub(super) fn show(&mut self, mut frame: Buffer, signals: &str) -> io::Result<()> {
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

impl Drop for Terminal {
    fn drop(&mut self) {
        unregister(self.resizes);
        restore(&mut self.output, self.was_raw);
    }
}

/// Each step is tried, as a terminal that is gone fails them all. Spare keys must not reach the shell.
fn restore(output: &mut impl Write, stays_raw: bool) {
    execute!(output, style::Print(UNMARK_PASTES), cursor::Show, terminal::LeaveAlternateScreen).ok();
    tcflush(io::stdin(), QueueSelector::IFlush).ok();
    if !stays_raw {
        terminal::disable_raw_mode().ok();
    }
}

/// Has `SIGTERM`, `SIGINT`, `SIGHUP` and `SIGQUIT` restore the terminal before they end the process.
///
/// It is not for a program that handles them itself.
pub fn restore_terminal_on_termination() -> io::Result<()> {
    let mut signals =
        Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT].into_iter().filter(|&it| !is_ignored(it)))?;
    let watch = move || {
        for signal in &mut signals {
            match terminal::is_raw_mode_enabled() {
                Ok(true) if io::stdout().is_terminal() => restore(&mut io::stdout(), false),
                Ok(true) => restore(&mut io::stderr(), false),
                _ => {}
            }
            emulate_default_handler(signal).ok();
        }
    };
    std::thread::Builder::new().name("sayso-signals".into()).spawn(watch).map(drop)
}

/// A signal that the process was told to ignore, as by `nohup`, stays ignored. Only Linux says which.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
