//! The keeper: the one process of a session that stays outside, for as long as anything runs inside.
//!
//! It plans each run, serves its proxy and git's gateway, and watches the protected files. It starts with the
//! first run, and ends when it has been idle for a while.

mod attend;
mod client;
mod heir;
mod messages;
mod network;
mod ports;

use std::io;
use std::os::fd::{AsFd, RawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use client::{after_outside_call, before_outside_call, running, stop};
pub(super) use client::{ask_starting, greet};
pub(super) use heir::inherit;
pub(super) use messages::{Ending, Orders, Request};
use parking_lot::{Mutex, RwLock};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::heir::Heir;
use self::messages::Reply;
use self::ports::Ports;
use super::channel::Channel;
use super::error::During;
use super::kernel::Kernel;
use super::linux::Namespaces;
use super::watch::{self, Watch};
use super::{Enforcement, JobSource, Running, SandboxError, Scope};

/// Long enough to span the pause between two calls of an agent.
const IDLE_FOR: Duration = Duration::from_secs(60);
const TICK: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

struct Keeper {
    scope: Scope,
    source: &'static dyn JobSource,
    kernel: Arc<dyn Kernel>,
    enforcement: Enforcement,
    watch: Arc<Watch>,
    heir: Mutex<Heir>,
    ports: Arc<Ports>,
    /// Each request under way holds this for reading.
    busy: RwLock<()>,
}

/// The keeper's part. Its standard input is the socket that it listens on.
pub(super) fn serve(source: &'static dyn JobSource) -> Result<(), SandboxError> {
    let listener = step_aside().during("leave the caller")?;
    let scope = scope_from_arguments()?;
    let name = client::name(&scope);
    let succeeded = watch::succeed(&scope.state, &name, source).during("wait for the last keeper's check");
    let (kernel, enforcement) = match succeeded.and_then(|()| Namespaces::found()) {
        Ok(found) => found,
        Err(error) => return refuse_waiting(&listener, &error).during("refuse"),
    };
    let kernel: Arc<dyn Kernel> = Arc::new(kernel);
    let watch = Watch::start(&scope.state, &name, source, Arc::clone(&kernel)).during("start to watch")?;
    let ports = Ports::start(Arc::clone(&kernel)).during("start to follow the ports")?;
    let (heir, busy) = Default::default();
    let keeper = Arc::new(Keeper { scope, source, kernel, enforcement, watch, heir, ports, busy });
    let accepted = keeper.accept(&listener);
    // The next run starts another keeper, which waits until this one's runs have finished their checks.
    drop(listener);
    let _idle = keeper.busy.write();
    keeper.watch.retire();
    accepted.during("accept a run")
}

fn scope_from_arguments() -> Result<Scope, SandboxError> {
    let given = std::env::args().nth(1).unwrap_or_default();
    serde_json::from_str(&given).during("read the keeper's scope")
}

/// Lets go of the caller's terminal, and of its pipes, whose readers wait for their end.
fn step_aside() -> io::Result<UnixListener> {
    rustix::process::setsid()?;
    let names = std::fs::read_dir("/proc/self/fd")?.flatten();
    let numbers: Vec<RawFd> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for number in numbers.into_iter().filter(|number| *number > 2) {
        // The listing's own descriptor is closed by now.
        let _ = nix::unistd::close(number);
    }
    let listener = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(listener.into())
}

/// Tells each caller that is already waiting why there is no sandbox.
fn refuse_waiting(listener: &UnixListener, error: &SandboxError) -> io::Result<()> {
    let patience = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    while poll(&mut [PollFd::new(listener, PollFlags::IN)], Some(&patience))? > 0 {
        let caller = Channel::to_same_user(listener.accept()?.0)?;
        caller.receive::<Request>()?;
        caller.send(&Reply::<()>::Err(error.to_string()), &[])?;
    }
    Ok(())
}

impl Keeper {
    /// Returns when the keeper is idle, or its namespaces are gone.
    fn accept(self: &Arc<Self>, listener: &UnixListener) -> io::Result<()> {
        let mut last_busy = Instant::now();
        loop {
            let sources = [listener.as_fd(), self.kernel.downfall()];
            let mut waiting = sources.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut waiting, Some(&TICK)))?;
            let [is_called, has_fallen] = waiting.map(|it| !it.revents().is_empty());
            if has_fallen {
                return Ok(());
            } else if is_called || self.busy.is_locked() {
                last_busy = Instant::now();
            } else if last_busy.elapsed() > IDLE_FOR || !self.scope.root.exists() {
                return Ok(());
            }
            if let Some(Ok((stream, _))) = is_called.then(|| listener.accept()) {
                let keeper = Arc::clone(self);
                // Without a thread the connection is closed, and the caller tries again.
                let _ = std::thread::Builder::new().spawn(move || keeper.answer(stream));
            }
        }
    }

    fn answer(&self, stream: UnixStream) -> io::Result<()> {
        let _busy = self.busy.read_recursive();
        let is_neighbour = shares_mounts(&stream);
        let caller = Channel::to_same_user(stream)?;
        let Some(request) = caller.receive::<Request>()? else { return Ok(()) };
        let running = || Running { scope: self.scope.clone(), processes: self.kernel.processes() };
        match request.message {
            Request::Greet => caller.send(&Reply::Ok(self.enforcement), &[]),
            Request::List => caller.send(&Reply::Ok(running()), &[]),
            Request::Stop => {
                let stopped = running();
                self.watch.end_all();
                caller.send(&Reply::Ok(stopped), &[])
            }
            // A process in another sandbox must not get the use of the user's keys, or of the project.
            _ if !is_neighbour => caller.send(&Reply::<()>::Err("the keeper is another's".to_owned()), &[]),
            Request::Run(request) => self.attend(&caller, request),
            Request::BeforeOutside { call, paths } => {
                self.watch.before_outside(call, paths);
                caller.send(&Reply::Ok(()), &[])
            }
            Request::AfterOutside { call } => {
                self.watch.after_outside(&call);
                caller.send(&Reply::Ok(()), &[])
            }
        }
    }
}

fn shares_mounts(caller: &UnixStream) -> bool {
    let namespace = |process: &str| std::fs::read_link(format!("/proc/{process}/ns/mnt")).ok();
    let peer = rustix::net::sockopt::socket_peercred(caller).ok();
    let theirs = peer.and_then(|peer| namespace(&peer.pid.as_raw_nonzero().to_string()));
    theirs.is_some() && theirs == namespace("self")
}
