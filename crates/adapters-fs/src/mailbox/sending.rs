//! The asking side.

use std::fs::File;

use futures::stream::BoxStream;
use sayso_authority::ports::{Outbox, PortError};
use sayso_authority::{Ask, Ruling};
use sayso_domain::Grant;
use sayso_domain::limits::MAX_PAYLOAD_BYTES;

use super::layout::{Layout, create_locked};
use super::{FileMailbox, key, request, response, watch};
use crate::files::{is_plain_name, read_if_present};

pub(super) struct Sent {
    layout: Layout,
    offered: Vec<Grant>,
    /// While this is open, the server knows that the sender is alive.
    _lock: File,
}

impl FileMailbox {
    fn layouts(&self, address: &str) -> impl Iterator<Item = Layout> {
        self.own.iter().chain(&self.others).map(move |root| Layout::new(root, address))
    }
}

impl Outbox for FileMailbox {
    fn is_served(&self, address: &str) -> bool {
        self.layouts(address).any(|layout| layout.is_served())
    }

    fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError> {
        let layout = self.layouts(address).find(Layout::is_served).or_else(|| self.layouts(address).next());
        let layout = layout.filter(|_| is_plain_name(&ask.id)).ok_or_else(|| {
            PortError::new("there is no mailbox folder, or the ask's id is not a plain name")
        })?;
        let content = request::encode(address, ask).to_string();
        if content.len() > MAX_PAYLOAD_BYTES {
            return Err(PortError::new(format!(
                "the request is over the limit of {} MiB",
                MAX_PAYLOAD_BYTES >> 20
            )));
        }
        let held = create_locked(&layout.request(&ask.id), content.as_bytes()).map_err(PortError::new)?;
        let answered = watch::appearance(layout.folder.clone(), layout.response(&ask.id));
        self.sent
            .lock()
            .insert(key(address, &ask.id), Sent { layout, offered: ask.grants.clone(), _lock: held });
        Ok(answered)
    }

    fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError> {
        let sent = self.sent.lock();
        let Some(sent) = sent.get(&key(address, id)) else { return Ok(None) };
        // A server writes its response before it removes the request, so they are looked at the other way round.
        let still_there = sent.layout.request(id).exists();
        // While the response cannot be read, the server is still trying to write it.
        match read_if_present(&sent.layout.response(id), MAX_PAYLOAD_BYTES).ok().flatten() {
            Some(bytes) => response::decode(&bytes, &sent.offered).map(Some).map_err(PortError::new),
            None if still_there => Ok(None),
            None => Err(PortError::new("the request was removed without an answer")),
        }
    }

    fn retract(&self, address: &str, id: &str) {
        if let Some(sent) = self.sent.lock().remove(&key(address, id)) {
            // Either may be gone already, and whatever stays is unlocked, which tells the server to remove it.
            std::fs::remove_file(sent.layout.request(id)).ok();
            std::fs::remove_file(sent.layout.response(id)).ok();
            sent.layout.tidy_if_unserved();
        }
    }
}
