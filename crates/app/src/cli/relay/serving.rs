//! Serving this machine's inbox, as every relay does.

use anyhow::{Result, bail};
use futures::future::join;
use sayso_authority::{GENERAL_INBOX, Role};

use crate::builder::Home;
use crate::builder::SessionBuilder;
use crate::cli::context::{Context, folders};
use crate::cli::output;

/// The inbox's session, still without anyone to ask.
pub(super) fn builder(takes_all: bool) -> Result<SessionBuilder> {
    let mut builder = Context::default().builder()?.id(GENERAL_INBOX);
    builder.host.role = if takes_all { Role::PriorityInbox } else { Role::Inbox };
    // A child of pi-permission-system looks only in Pi's folder.
    builder.host.home = if folders()?.pi.exists() { Home::Both } else { Home::State };
    Ok(builder.observer(output::warn_of))
}

/// Prints `greeting` once agents can find the inbox.
pub(super) fn until_terminated(builder: SessionBuilder, greeting: &str) -> Result<()> {
    let session = builder.build()?;
    let terminated = termination()?;
    let started = session.start();
    if let Some(failure) = started.failure {
        bail!(failure);
    }
    output::print(greeting)?;
    let stopping = async {
        terminated.await;
        session.lifecycle_handler().suspend();
    };
    futures::executor::block_on(join(started.serving, stopping));
    Ok(())
}

/// Ends when the process is told to stop, so that its asks can be withdrawn first.
#[cfg(unix)]
fn termination() -> Result<impl Future<Output = ()>> {
    use futures::FutureExt;
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let (sender, received) = futures::channel::oneshot::channel();
    std::thread::spawn(move || sender.send(signals.forever().next()));
    Ok(received.map(drop))
}

#[cfg(not(unix))]
fn termination() -> Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}
