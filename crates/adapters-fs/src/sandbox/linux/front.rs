//! The process that the caller sees. It stands for the program: signals go in, and the exit status comes out.

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::ExitCode;

use nix::sys::signal::Signal;
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::pidfd_send_signal;
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::{During, KEEPER, own_program, relayed_signals};
use crate::sandbox::{CANNOT_CONFINE, SandboxError};

/// What the keeper says when the program has ended.
#[derive(Serialize, Deserialize)]
pub(super) struct Ending {
    pub status: Status,
    /// Whether the keeper stays for what the program left running.
    pub lingers: bool,
    /// What the proxy refused.
    pub refusals: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Status {
    Exited(u8),
    Killed(i32),
}

pub(super) fn run() -> Result<ExitCode, SandboxError> {
    relayed_signals().thread_block().during("hold back signals")?;
    let mut command = own_program(KEEPER);
    command.args(std::env::args_os().skip(1));
    let (channel, mut keeper) = Channel::to_child(command).during("start the sandbox's keeper")?;
    let ending = follow(&channel).during("follow the confined program")?;
    if !ending.as_ref().is_some_and(|ending| ending.lingers) {
        keeper.wait().during("wait for the sandbox's keeper")?;
    }
    // A keeper that ends without a word has said why on standard error.
    let Some(ending) = ending else { return Ok(ExitCode::from(CANNOT_CONFINE)) };
    for refusal in &ending.refusals {
        // The status matters more than a note that nobody reads.
        let _ = writeln!(io::stderr(), "sayso: {refusal}");
    }
    Ok(match ending.status {
        Status::Exited(code) => ExitCode::from(code),
        Status::Killed(signal) => die_of(signal),
    })
}

fn follow(channel: &Channel) -> io::Result<Option<Ending>> {
    match channel.send(&(), &[io::stdin().as_fd()]) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(None),
        sent => sent?,
    }
    let Some(program) = channel.receive::<()>()?.and_then(|mut it| it.descriptors.next()) else {
        return Ok(None);
    };
    relay_signals(channel, &program)?;
    let ending = channel.receive()?.map(|received| received.message);
    if ending.is_none() {
        // It may be gone already.
        let _ = pidfd_send_signal(&program, rustix::process::Signal::KILL);
    }
    Ok(ending)
}

/// Returns when the keeper has something to say.
fn relay_signals(channel: &Channel, program: &OwnedFd) -> io::Result<()> {
    let signals = SignalFd::with_flags(&relayed_signals(), SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
    loop {
        let mut waiting = [PollFd::new(channel, PollFlags::IN), PollFd::new(&signals, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
        while let Some(caught) = signals.read_signal()? {
            let signal = rustix::process::Signal::from_named_raw(caught.ssi_signo.cast_signed());
            // A terminal's keys reach the whole group, so the program has had that signal.
            let is_from_keys =
                caught.ssi_code == nix::libc::SI_KERNEL && signal != Some(rustix::process::Signal::HUP);
            if let (Some(signal), false) = (signal, is_from_keys) {
                // It may be gone already.
                let _ = pidfd_send_signal(program, signal);
            }
        }
        if !waiting[0].revents().is_empty() {
            return Ok(());
        }
    }
}

/// Ends by the same signal where that leaves no core dump, and else with the status that a shell would give.
fn die_of(number: i32) -> ExitCode {
    use Signal::{SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2};
    if let Ok(signal @ (SIGALRM | SIGHUP | SIGINT | SIGKILL | SIGTERM | SIGUSR1 | SIGUSR2)) =
        number.try_into()
    {
        // If the signal is ignored here, the status below says the same.
        let _ = nix::sys::signal::raise(signal).and_then(|()| relayed_signals().thread_unblock());
    }
    ExitCode::from(u8::try_from(128 + number).unwrap_or(u8::MAX))
}
