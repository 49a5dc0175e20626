//! Finds keepers, and starts one.
//!
//! A keeper listens on an abstract socket. That leaves no file behind, only one process can have its name, and a
//! confined program, which has another network, cannot reach it.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::net::sockopt::{Timeout, set_socket_timeout};
use serde::de::DeserializeOwned;

use super::messages::{Reply, Request};
use crate::files::digest;
use crate::sandbox::channel::{Channel, Received};
use crate::sandbox::error::During;
use crate::sandbox::roles::Role;
use crate::sandbox::{Enforcement, Running, SandboxError, Scope};

/// A keeper may end just as it is called.
const MOST_TRIES: u32 = 10;

/// What the names of one user's keepers start with.
fn family(state: &Path) -> String {
    let user = rustix::process::geteuid().as_raw();
    format!("sayso-keeper-{user}-{:.16}-", digest(state.as_os_str().as_bytes()))
}

/// A caller that sees other files or processes, or is of another release, gets a keeper of its own.
pub(super) fn name(scope: &Scope) -> String {
    let namespaces =
        ["mnt", "pid", "user"].map(|kind| std::fs::read_link(format!("/proc/self/ns/{kind}")).ok());
    let identity = format!("{:?}", (&scope.session, &scope.root, namespaces, env!("CARGO_PKG_VERSION")));
    format!("{}{:.32}", family(&scope.state), digest(identity.as_bytes()))
}

/// Puts `request` to the keeper of `scope`, which is started if there is none.
pub(in crate::sandbox) fn ask_starting<T: DeserializeOwned>(
    scope: &Scope,
    request: &Request,
) -> Result<(Channel, Received<T>), SandboxError> {
    let name = name(scope);
    let mut tries = 0;
    loop {
        let keeper = Channel::connect(&name).or_else(|_| start(scope, &name));
        match keeper.and_then(|keeper| Ok((keeper.exchange::<Reply<T>>(request)?, keeper))) {
            Ok((Received { message, descriptors }, keeper)) => {
                let message = message.map_err(|why| SandboxError::Job(why.into()))?;
                return Ok((keeper, Received { message, descriptors }));
            }
            Err(error) if tries == MOST_TRIES => return Err(error).during("reach the sandbox's keeper"),
            Err(_) => std::thread::sleep(Duration::from_millis(1) * tries * tries),
        }
        tries += 1;
    }
}

/// Whoever takes the name starts the keeper, and hands it the socket.
fn start(scope: &Scope, name: &str) -> io::Result<Channel> {
    let listener = match UnixListener::bind_addr(&SocketAddr::from_abstract_name(name)?) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => return Channel::connect(name),
        bound => bound?,
    };
    let channel = Channel::connect(name)?;
    let mut keeper = Role::Keeper.command();
    keeper.arg(serde_json::to_string(scope)?).stdin(OwnedFd::from(listener));
    keeper.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(channel)
}

fn ask<T: DeserializeOwned>(name: &str, request: &Request) -> Option<T> {
    // One keeper that hangs must not hold up every other project.
    const LONGEST_WAIT: Duration = Duration::from_secs(20);
    let keeper = Channel::connect(name).ok()?;
    set_socket_timeout(&keeper, Timeout::Recv, Some(LONGEST_WAIT)).ok()?;
    keeper.exchange::<Reply<T>>(request).ok()?.message.ok()
}

/// What the keeper of `scope` enforces, if there is one.
pub(in crate::sandbox) fn greet(scope: &Scope) -> Option<Enforcement> {
    ask(&name(scope), &Request::Greet)
}

fn all_names(state: &Path) -> BTreeSet<String> {
    let family = family(state);
    let table = std::fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let names = table.lines().filter_map(|line| Some(line.rsplit_once(" @")?.1));
    names.filter(|name| name.starts_with(&family)).map(str::to_owned).collect()
}

/// What runs in each sandbox of the user whose state folder is `state`.
pub fn running(state: &Path) -> Vec<Running> {
    all_names(state).iter().filter_map(|name| ask(name, &Request::List)).collect()
}

/// Ends all that runs in the chosen sandboxes, and returns it.
pub fn stop(state: &Path, is_chosen: &dyn Fn(&Scope) -> bool) -> Vec<Running> {
    let is_wanted =
        |name: &&String| ask(name, &Request::List).is_some_and(|it: Running| is_chosen(&it.scope));
    all_names(state).iter().filter(is_wanted).filter_map(|name| ask(name, &Request::Stop)).collect()
}

/// Has every keeper check its protected files, before a `call` that is not confined reads them.
///
/// A person is asked about that call's changes to `paths`, so those stand if it then runs.
pub fn before_outside_call(state: &Path, call: &str, paths: Vec<String>) {
    tell_all(state, &Request::BeforeOutside { call: digest(call.as_bytes()), paths });
}

/// Tells every keeper that a `call` which was not confined has run.
pub fn after_outside_call(state: &Path, call: &str) {
    tell_all(state, &Request::AfterOutside { call: digest(call.as_bytes()) });
}

fn tell_all(state: &Path, request: &Request) {
    for name in all_names(state) {
        ask::<()>(&name, request);
    }
}
