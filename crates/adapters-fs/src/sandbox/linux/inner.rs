//! The process that confines itself and then becomes the program.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use serde::{Deserialize, Serialize};

use super::channel::{Channel, Received};
use super::namespaces::{self, Shared};
use super::{During, INNER, is_started_as, mounts, relayed_signals, restrict};
use crate::sandbox::{CANNOT_CONFINE, Layout, SandboxError};

const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "all_proxy", "http_proxy", "https_proxy"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1,0.0.0.0";

/// Comes with standard input and, if the session has them, its user and network namespaces.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub layout: Layout,
    pub cwd: OsString,
}

/// If [`run`](super::run) started this process in order to confine it: does so, and returns only on failure.
pub fn inner_stage() -> Option<ExitCode> {
    if !is_started_as(INNER) || std::env::args_os().nth(1)? != "run" {
        return None;
    }
    let (message, status) = match confined_command() {
        Ok(None) => return Some(ExitCode::from(CANNOT_CONFINE)),
        Ok(Some(mut command)) => {
            let error = command.exec();
            let status = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
            (format!("cannot run {} in the sandbox: {error}", command.get_program().display()), status)
        }
        Err(error) => (format!("cannot confine the program: {error}"), CANNOT_CONFINE),
    };
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "sayso: {}", sayso_domain::printable(&message));
    Some(ExitCode::from(status))
}

/// `None` if the keeper has given up, and has said why.
fn confined_command() -> Result<Option<Command>, SandboxError> {
    let keeper = Channel::to_parent().during("reach the keeper")?;
    let orders = keeper.receive::<Orders>().during("read the plan")?;
    let Some(Received { message: Orders { layout, cwd }, mut descriptors }) = orders else { return Ok(None) };
    let mut words = std::env::args_os().skip(2);
    let (Some(input), Some(program)) = (descriptors.next(), words.next()) else { return Ok(None) };
    let joined = descriptors.next().zip(descriptors.next()).map(|(user, network)| Shared { user, network });

    let shared = namespaces::enter(joined)?;
    let proxy = namespaces::listen_for_proxy().during("listen for the proxy")?;
    let forwarded = namespaces::listen_on_ports(&layout.forwarded_ports);
    let mut descriptors = vec![shared.user.as_fd(), shared.network.as_fd(), proxy.as_fd()];
    descriptors.extend(forwarded.iter().map(|(_, listener)| listener.as_fd()));
    let ports: Vec<u16> = forwarded.iter().map(|(port, _)| *port).collect();
    keeper.send(&ports, &descriptors).during("hand the listeners to the keeper")?;

    rustix::stdio::dup2_stdin(&input).during("take standard input")?;
    mounts::enter_new_root(&layout)?;
    std::env::set_current_dir(&cwd)
        .during(format_args!("enter {} in the sandbox", Path::new(&cwd).display()))?;
    restrict::restrict(&layout, input.as_fd())?;
    if keeper.receive::<()>().during("hear from the keeper")?.is_none() {
        return Ok(None);
    }

    let mut command = Command::new(program);
    command.args(words);
    for name in &layout.dropped_variables {
        command.env_remove(name);
    }
    let address = format!("http://{}", proxy.local_addr().during("find the proxy's port")?);
    command.envs(PROXY_VARIABLES.map(|name| (name, &address)));
    command.env("NO_PROXY", LOOPBACK).env("no_proxy", LOOPBACK).env("SAYSO_SANDBOX", "1");
    relayed_signals().thread_unblock().during("let signals through")?;
    Ok(Some(command))
}
