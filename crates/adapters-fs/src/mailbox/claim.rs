//! One server's hold on one request.

use std::io;

use sayso_authority::ports::PortError;
use sayso_authority::{Ask, Ruling};
use sayso_domain::limits::MAX_PAYLOAD_BYTES;

use super::layout::{Layout, is_running, lock_state};
use super::{request, response};
use crate::files::{is_plain_name, open_private_for_append, read_if_present, write_private};

/// Dropping it lets another server take the request, if its sender still waits.
pub(super) struct Claim {
    layout: Layout,
    pub id: String,
    sender_holds_lock: bool,
    _lock: fs_err::File,
}

impl Claim {
    /// Takes a request, unless another server has it or it is gone. A malformed one is removed, with an
    /// error.
    pub(super) fn take(layout: &Layout, id: &str) -> Result<Option<(Ask, Self)>, PortError> {
        if id.contains('/') || layout.request(id).symlink_metadata().is_err() {
            return Ok(None);
        }
        let dropped = |why: &dyn std::fmt::Display| {
            let file = layout.request(id);
            std::fs::remove_file(&file).or_else(|_| std::fs::remove_dir(&file)).ok();
            std::fs::remove_file(layout.claim(id)).ok();
            PortError::new(format!("{}: {why}", file.display()))
        };
        if !is_plain_name(id) {
            return Err(dropped(&"its id is not a plain name"));
        }
        let held = open_private_for_append(&layout.claim(id)).map_err(PortError::new)?;
        if held.file().try_lock().is_err() {
            return Ok(None);
        }
        let content =
            read_if_present(&layout.request(id), MAX_PAYLOAD_BYTES).map_err(|error| dropped(&error))?;
        // Another server may have answered between the listing and the lock.
        let is_answered = layout.response(id).is_file();
        let (Some(bytes), false) = (content, is_answered) else {
            std::fs::remove_file(layout.claim(id)).ok();
            return Ok(None);
        };
        let request::Request { ask, sender_holds_lock } =
            request::decode(&bytes, &layout.address, id).map_err(|error| dropped(&error))?;
        Ok(Some((ask, Self { layout: layout.clone(), id: id.to_owned(), sender_holds_lock, _lock: held })))
    }

    /// Whether the sender is alive, and still waits.
    pub(super) fn is_wanted(&self) -> bool {
        let request = self.layout.request(&self.id);
        // The ids of pi-permission-system are `<time>-<random>-<process id>`.
        let pid = self.id.splitn(3, '-').nth(2).and_then(|pid| pid.parse().ok());
        match lock_state(&request) {
            Some(locked) if self.sender_holds_lock => locked,
            Some(_) => pid.is_none_or(is_running),
            None => request.exists(),
        }
    }

    pub(super) fn answer(&self, ruling: &Ruling) -> Result<(), PortError> {
        if !self.is_wanted() {
            return Ok(());
        }
        let response = self.layout.response(&self.id);
        let content = response::encode(&self.layout.address, ruling).to_string();
        write_private(&response, content.as_bytes()).map_err(PortError::new)?;
        // If the request is gone already, its sender has left or has read the response.
        let removed = std::fs::remove_file(self.layout.request(&self.id));
        if removed.is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            std::fs::remove_file(response).ok();
        }
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // While the request waits, its claim file stays, so that all servers lock the same one.
        if !self.is_wanted() {
            std::fs::remove_file(self.layout.request(&self.id)).ok();
            std::fs::remove_file(self.layout.claim(&self.id)).ok();
        }
    }
}
