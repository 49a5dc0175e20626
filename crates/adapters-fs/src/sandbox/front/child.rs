//! The confined program, as the front starts and follows it.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawnp};
use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, WaitOptions, waitpid};

use crate::sandbox::layout::Layout;
use crate::sandbox::linux::Group;

pub(super) fn relayed_signals() -> SigSet {
    use Signal::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().collect()
}

/// Starts `program`, which has at least its name.
///
/// A signal that comes just then has to be held for the program, which must not inherit that hold.
/// [`std::process::Command`] cannot arrange that.
pub(super) fn start(program: &[OsString], layout: &Layout, group: Group) -> io::Result<Pid> {
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    variables.retain(|name, _| layout.dropped_variables.iter().all(|dropped| name != dropped.as_str()));
    variables.extend(layout.variables.iter().map(|(name, value)| (name.into(), value.into())));
    let assignment =
        |(name, value): (&OsString, &OsString)| CString::new([name.as_bytes(), value.as_bytes()].join(&b'='));
    let variables: Vec<CString> = variables.iter().map(assignment).collect::<Result<_, _>>()?;
    let words: Vec<CString> =
        program.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<_, _>>()?;

    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_sigmask(&relayed_signals().thread_swap_mask(SigmaskHow::SIG_BLOCK)?)?;
    // Rust ignores this one, and other programs expect to die of it.
    attributes.set_sigdefault(&Signal::SIGPIPE.into())?;
    let mut flags = PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF;
    flags.set(PosixSpawnFlags::POSIX_SPAWN_SETPGROUP, group == Group::Own);
    attributes.set_flags(flags)?;
    let pid = posix_spawnp(&words[0], &PosixSpawnFileActions::init()?, &attributes, &words, &variables)?;
    Ok(Pid::from_raw(pid.as_raw()).ok_or(io::ErrorKind::NotFound)?)
}

/// Passes on signals until the program ends. If this process is killed first, the keeper ends the program.
pub(super) fn follow(pid: Pid, group: Group) -> io::Result<ExitStatus> {
    let signals = SignalFd::with_flags(&relayed_signals(), SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
    let program = rustix::process::pidfd_open(pid, PidfdFlags::empty())?;
    loop {
        let mut waiting =
            [program.as_fd(), signals.as_fd()].map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
        if !waiting[0].revents().is_empty() {
            let (_, status) = waitpid(Some(pid), WaitOptions::empty())?.ok_or(io::ErrorKind::NotFound)?;
            return Ok(ExitStatus::from_raw(status.as_raw()));
        }
        while let Some(caught) = signals.read_signal()? {
            let signal = rustix::process::Signal::from_named_raw(caught.ssi_signo.cast_signed());
            let Some(signal) = signal else { continue };
            let is_from_keys =
                caught.ssi_code == nix::libc::SI_KERNEL && signal != rustix::process::Signal::HUP;
            // The program may be gone already.
            let _ = match group {
                Group::Own => rustix::process::kill_process_group(pid, signal)
                    .or_else(|_| rustix::process::kill_process(pid, signal)),
                // A terminal's keys reach the whole group, so the program has had that signal.
                Group::Terminal if is_from_keys => Ok(()),
                Group::Terminal => rustix::process::kill_process(pid, signal),
            };
        }
    }
}
