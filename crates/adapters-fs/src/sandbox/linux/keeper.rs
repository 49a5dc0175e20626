//! The process that stays outside the sandbox for as long as anything runs inside it.

use std::ffi::OsString;
use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::process::ExitCode;
use std::sync::Arc;

use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions, WaitStatus};

use super::channel::{Channel, Received};
use super::front::{Ending, Status};
use super::inner::Orders;
use super::ledger::{Ledger, Record};
use super::namespaces::Shared;
use super::proxy::{Listener, Proxy};
use super::{During, INNER, own_program, sockets};
use crate::sandbox::{CANNOT_CONFINE, Job, SandboxError};

pub(super) fn run(
    program: &[OsString],
    job: impl FnOnce() -> Result<Job, SandboxError>,
) -> Result<ExitCode, SandboxError> {
    let inherited = inherited_descriptors();
    let front = Channel::to_parent().during("reach the front process")?;
    let given = front.receive::<()>().during("take standard input")?;
    let Some(input) = given.and_then(|mut it| it.descriptors.next()) else {
        return Ok(ExitCode::from(CANNOT_CONFINE));
    };
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).during("adopt orphans")?;

    // It starts up while the plan is made.
    let mut command = own_program(INNER);
    command.arg("run").args(program);
    let (inner, mut child) = Channel::to_child(command).during("start the confined process")?;
    let pid = Pid::from_child(&child);
    let started = job().and_then(|job| start(job, &inner, input));
    drop(inner);
    let Started { record, proxy, listeners } = match started {
        Ok(Some(started)) => started,
        failed => {
            child.wait().during("wait for the confined process")?;
            return failed.map(|_| ExitCode::from(CANNOT_CONFINE));
        }
    };

    let process = rustix::process::pidfd_open(pid, PidfdFlags::empty()).during("watch the program")?;
    step_aside(inherited).during("leave the caller's group")?;
    // If the front has gone, the thread below ends the program.
    let _ = front.send(&(), &[process.as_fd()]);
    let front = Arc::new(front);
    serve(&proxy, listeners, Arc::clone(&front), process).during("start the proxy")?;

    let status = wait_for(pid).during("wait for the program")?;
    let has_orphans = reap(WaitOptions::NOHANG);
    let report = |lingers| front.send(&Ending { status, lingers, refusals: proxy.take_refusals() }, &[]);
    if has_orphans {
        // A front that has gone needs no report.
        let _ = report(true);
        reap(WaitOptions::empty());
        drop(record);
    } else {
        drop(record);
        let _ = report(proxy.is_forwarding());
    }
    // Another call of the session may have connected through this one's listener.
    proxy.finish_forwarding();
    Ok(ExitCode::SUCCESS)
}

struct Started {
    record: Record,
    proxy: Arc<Proxy>,
    listeners: Vec<Listener>,
}

/// `None` if the inner process has failed, and has said why.
fn start(mut job: Job, inner: &Channel, input: OwnedFd) -> Result<Option<Started>, SandboxError> {
    sockets::mask_listening(&mut job.layout);
    let mut ledger = Ledger::open(&job.state).during("open the record of confined runs")?;
    let joined = ledger.shared_namespaces(&job.network);
    ledger.make_stand_ins(&job.layout)?;

    let mut descriptors = vec![input.as_fd()];
    descriptors.extend(joined.iter().flat_map(|shared| [shared.user.as_fd(), shared.network.as_fd()]));
    let cwd = job.cwd.map_or_else(std::env::current_dir, Ok).during("tell the working folder")?;
    let orders = Orders { layout: job.layout, cwd: cwd.into_os_string() };
    inner.send(&orders, &descriptors).during("send the plan")?;
    let reply = inner.receive::<Vec<u16>>().during("hear from the confined process")?;
    let Some(Received { message: ports, mut descriptors }) = reply else { return Ok(None) };
    let (Some(user), Some(network)) = (descriptors.next(), descriptors.next()) else { return Ok(None) };
    let record = ledger.publish(&job.network, Shared { user, network }).during("record the run")?;
    // The program starts only once its stand-ins are on record.
    inner.send(&(), &[]).or_else(ignore_gone).during("start the program")?;

    let forwarded = std::iter::once(None).chain(ports.into_iter().map(Some));
    let listeners =
        descriptors.zip(forwarded).map(|(it, port)| Listener { socket: TcpListener::from(it), port });
    Ok(Some(Started { record, proxy: Arc::new(Proxy::new(job.gate)), listeners: listeners.collect() }))
}

fn ignore_gone(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// The descriptors beyond the standard three that the caller has passed on. They are meant for the program.
fn inherited_descriptors() -> Vec<RawFd> {
    let names = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let numbers: Vec<RawFd> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // The listing's own descriptor is closed by now.
    let is_open = |number: &RawFd| std::fs::symlink_metadata(format!("/proc/self/fd/{number}")).is_ok();
    numbers.into_iter().filter(|number| *number > 2).filter(is_open).collect()
}

/// Lets go of the caller's pipes, whose readers wait for their end, and outlives a signal to the caller's group.
fn step_aside(inherited: Vec<RawFd>) -> io::Result<()> {
    let null = std::fs::OpenOptions::new().write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    inherited.into_iter().try_for_each(nix::unistd::close)?;
    Ok(rustix::process::setpgid(None, None)?)
}

/// Accepts connections in a thread, which also ends the program if the front is killed.
fn serve(
    proxy: &Arc<Proxy>,
    listeners: Vec<Listener>,
    front: Arc<Channel>,
    program: OwnedFd,
) -> io::Result<()> {
    let proxy = Arc::clone(proxy);
    std::thread::Builder::new().spawn(move || {
        proxy.accept_until(&listeners, Some(front.as_fd()));
        // It has usually ended, and that is why the front has.
        let _ = rustix::process::pidfd_send_signal(&program, Signal::KILL);
        proxy.accept_until(&listeners, None);
    })?;
    Ok(())
}

fn wait_for(program: Pid) -> io::Result<Status> {
    loop {
        match rustix::io::retry_on_intr(|| rustix::process::wait(WaitOptions::empty()))? {
            Some((pid, status)) if pid == program => return Ok(status_of(status)),
            _ => {}
        }
    }
}

fn status_of(status: WaitStatus) -> Status {
    let code = status.exit_status().and_then(|code| u8::try_from(code).ok());
    status.terminating_signal().map_or(Status::Exited(code.unwrap_or(CANNOT_CONFINE)), Status::Killed)
}

/// Collects the processes that have ended, and says whether any still runs.
fn reap(options: WaitOptions) -> bool {
    loop {
        match rustix::process::wait(options) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => return true,
            Err(_) => return false,
        }
    }
}
