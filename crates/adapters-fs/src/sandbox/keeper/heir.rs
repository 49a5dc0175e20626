//! The heir does nothing while the keeper lives. If the keeper is killed, it makes the last check in its place.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::process::Child;
use std::time::SystemTime;

use rustix::event::{PollFd, PollFlags, poll};

use crate::sandbox::channel::{Channel, Received};
use crate::sandbox::error::During;
use crate::sandbox::roles::Role;
use crate::sandbox::{JobSource, SandboxError, Scope, watch};

#[derive(Default)]
pub(super) struct Heir {
    process: Option<(Channel, Child)>,
}

impl Heir {
    /// Starts one, unless one lives. It shares the `lock` of the keeper's journal.
    pub(super) fn appoint(
        &mut self,
        scope: &Scope,
        downfall: BorrowedFd<'_>,
        lock: impl AsFd,
    ) -> io::Result<()> {
        if self.process.as_mut().is_some_and(|(_, child)| matches!(child.try_wait(), Ok(None))) {
            return Ok(());
        }
        let (channel, _) = self.process.insert(Channel::to_child(Role::Heir.command())?);
        channel.send(&scope.state, &[downfall, lock.as_fd()])
    }
}

/// The heir's part.
pub(in crate::sandbox) fn inherit(source: &'static dyn JobSource) -> Result<(), SandboxError> {
    let keeper = Channel::to_parent().during("reach the keeper")?;
    let will = keeper.receive::<PathBuf>().during("hear from the keeper")?;
    let Some(Received { message: state, mut descriptors }) = will else { return Ok(()) };
    let Some((downfall, lock)) = descriptors.next().zip(descriptors.next()) else { return Ok(()) };
    keeper.receive::<()>().during("wait for the keeper's end")?;
    let wait = || poll(&mut [PollFd::new(&downfall, PollFlags::IN)], None);
    rustix::io::retry_on_intr(wait).during("wait for the end of what was confined")?;
    // The time on the lock tells until when a confined program could write.
    let _ = std::fs::File::from(lock).set_modified(SystemTime::now());
    watch::recover(&state, source);
    Ok(())
}
