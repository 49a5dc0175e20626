//! The asking side.

use std::fs::File;
use std::future::poll_fn;
use std::path::Path;
use std::task::Poll;

use futures::StreamExt;
use futures::stream::{self, BoxStream, select};
use futures_timer::Delay;
use sayso_authority::ports::PortError;
use sayso_authority::wire::WireError;
use sayso_authority::{Ask, Ruling};
use sayso_domain::Grant;
use sayso_domain::limits::MAX_PAYLOAD_BYTES;

use super::layout::{Layout, create_locked};
use super::{departure, request, response};
use crate::files::{is_plain_name, read_if_present};
use crate::system::watch;

/// A request in a mailbox. Dropping it takes the request and any response away.
pub(super) struct Sent {
    layout: Layout,
    id: String,
    offered: Vec<Grant>,
    /// While this is open, the server knows that the sender is alive.
    _lock: File,
}

impl Sent {
    pub(super) fn new(layout: Layout, ask: &Ask) -> Result<Self, PortError> {
        if !is_plain_name(&ask.id) {
            return Err(PortError::new("the ask's id is not a plain name"));
        }
        let content = request::encode(&layout.address, ask).to_string();
        if content.len() > MAX_PAYLOAD_BYTES {
            return Err(PortError::new(WireError::TooLarge));
        }
        let held = create_locked(&layout.request(&ask.id), content.as_bytes()).map_err(PortError::new)?;
        Ok(Self { layout, id: ask.id.clone(), offered: ask.grants.clone(), _lock: held })
    }

    /// Yields when the response may have come, or a server has left.
    fn changes(&self) -> BoxStream<'static, ()> {
        let response = Path::new("responses").join(format!("{}.json", self.id));
        let matters = move |path: &Path| {
            path.ends_with(&response) || path.parent().is_some_and(|folder| folder.ends_with("servers"))
        };
        watch::imminent_changes(self.layout.folder.clone(), matters)
    }

    /// The response, if it has come.
    fn collect(&self) -> Result<Option<Ruling>, PortError> {
        // A server writes its response before it removes the request, so they are looked at the other way
        // round.
        let still_there = self.layout.request(&self.id).exists();
        // While the response cannot be read, the server is still trying to write it.
        match read_if_present(&self.layout.response(&self.id), MAX_PAYLOAD_BYTES).ok().flatten() {
            Some(bytes) => response::decode(&bytes, &self.offered).map(Some).map_err(PortError::new),
            None if still_there => Ok(None),
            None => Err(PortError::new("the request was removed without an answer")),
        }
    }

    pub(super) async fn ruling(self) -> Result<Ruling, PortError> {
        let departures = watch::after_a_moment(departures(self.layout.clone()));
        let mut wakes = select(select(self.changes(), departures), watch::every(watch::SELDOM));
        // It looks whenever it is polled, so that an answer that has come is seen before the grant that it made.
        poll_fn(|context| {
            while let Poll::Ready(Some(())) = wakes.poll_next_unpin(context) {}
            // This is looked at first, so that a server's last answer before it left is not missed.
            let is_served = self.layout.is_served();
            match self.collect()? {
                Some(ruling) => Poll::Ready(Ok(ruling)),
                None if is_served => Poll::Pending,
                None => Poll::Ready(Err(PortError::new("it stopped serving while the ask waited"))),
            }
        })
        .await
    }
}

/// Yields at once, and then whenever a server may have died. One that is killed changes no file.
fn departures(layout: Layout) -> BoxStream<'static, ()> {
    let next = move |()| {
        let departure = layout.locked_server().map(|presence| departure::of(&presence));
        async move {
            match departure {
                Some(Ok(departure)) => departure.await,
                _ => Delay::new(watch::SECOND).await,
            }
        }
    };
    stream::once(async {}).chain(stream::repeat(()).then(next)).boxed()
}

impl Drop for Sent {
    fn drop(&mut self) {
        // Either may be gone already, and whatever stays is unlocked, which tells the server to remove it.
        std::fs::remove_file(self.layout.request(&self.id)).ok();
        std::fs::remove_file(self.layout.response(&self.id)).ok();
        self.layout.tidy_if_unserved();
    }
}
