//! The serving side.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use event_listener::Event;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use parking_lot::Mutex;
use sayso_authority::Ruling;
use sayso_authority::ports::{IdSource, PortError};
use sayso_authority::transport::{Deliveries, Delivery, Reply};

use super::claim::Claim;
use super::layout::{Layout, create_locked};
use crate::system::RandomIds;
use crate::system::watch;

/// Some children of pi-permission-system give up on a heartbeat that is five seconds old.
const HEARTBEAT: Duration = Duration::from_millis(1900);

/// Shows, in one root, that an address is served.
struct Presence {
    layout: Layout,
    file: PathBuf,
    last_beat: Instant,
    _lock: File,
}

impl Presence {
    fn new(layout: Layout) -> io::Result<Self> {
        let file = layout.server(&RandomIds.next_id());
        let held = create_locked(&file, b"")?;
        let presence = Self { layout, file, last_beat: Instant::now(), _lock: held };
        presence.layout.make_folders()?;
        presence.layout.beat()?;
        Ok(presence)
    }

    fn keep_alive(&mut self) {
        if self.last_beat.elapsed() < HEARTBEAT {
            return;
        }
        self.last_beat = Instant::now();
        // A failure here is tried again with the next beat.
        if self.file.exists() {
            self.layout.beat().ok();
        } else if let Ok(again) = Self::new(self.layout.clone()) {
            *self = again;
        }
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        std::fs::remove_file(&self.file).ok();
        self.layout.tidy_if_unserved();
    }
}

/// Serves an address, in each of its roots, for as long as it lives.
pub(super) struct Server {
    layouts: Vec<Layout>,
    presences: Mutex<Vec<Presence>>,
    held: Mutex<HashSet<String>>,
    /// Tells the held requests to look whether their senders still wait.
    listed: Event,
}

impl Server {
    pub(super) fn open(layouts: impl Iterator<Item = Layout>) -> Result<Self, PortError> {
        let layouts: Vec<Layout> = layouts.collect();
        let presences: io::Result<Vec<Presence>> = layouts.iter().cloned().map(Presence::new).collect();
        let presences = Mutex::new(presences.map_err(PortError::new)?);
        Ok(Self { layouts, presences, held: Mutex::default(), listed: Event::new() })
    }

    /// Yields when a request may have come or gone.
    fn changes(&self) -> BoxStream<'static, ()> {
        let is_request = |path: &Path| {
            path.ends_with("requests")
                || (path.extension().is_some_and(|extension| extension == "json")
                    && path.parent().is_some_and(|folder| folder.ends_with("requests")))
        };
        stream::select_all(self.layouts.iter().map(|layout| watch::changes(&layout.folder, is_request)))
            .boxed()
    }

    fn keep_alive(&self) {
        self.presences.lock().iter_mut().for_each(Presence::keep_alive);
    }

    pub(super) fn deliveries(self) -> Deliveries {
        // A sender or another server that is killed changes no file.
        let wakes = stream::select(self.changes(), watch::every(watch::SECOND)).boxed();
        let listing = Listing { server: Arc::new(self), wakes, found: VecDeque::new(), failures: Vec::new() };
        stream::unfold(listing, Listing::next).boxed()
    }
}

struct Listing {
    server: Arc<Server>,
    wakes: BoxStream<'static, ()>,
    found: VecDeque<Result<Delivery, PortError>>,
    /// What went wrong in the last listing. A lasting failure is reported once.
    failures: Vec<PortError>,
}

impl Listing {
    async fn next(mut self) -> Option<(Result<Delivery, PortError>, Self)> {
        loop {
            if let Some(found) = self.found.pop_front() {
                return Some((found, self));
            }
            self.wakes.next().await?;
            self.list();
        }
    }

    fn list(&mut self) {
        let server = Arc::clone(&self.server);
        server.keep_alive();
        server.listed.notify(usize::MAX);
        let reported = std::mem::take(&mut self.failures);
        for layout in &server.layouts {
            let arrivals = match layout.waiting() {
                Ok(ids) => ids.into_iter().filter_map(|id| self.take(layout, &id).transpose()).collect(),
                Err(error) => vec![Err(PortError::new(error))],
            };
            for arrival in arrivals {
                if let Err(failure) = &arrival {
                    self.failures.push(failure.clone());
                    if reported.contains(failure) {
                        continue;
                    }
                }
                self.found.push_back(arrival);
            }
        }
    }

    fn take(&self, layout: &Layout, id: &str) -> Result<Option<Delivery>, PortError> {
        if self.server.held.lock().contains(id) {
            return Ok(None);
        }
        let Some((ask, claim)) = Claim::take(layout, id)? else { return Ok(None) };
        self.server.held.lock().insert(id.to_owned());
        Ok(Some(Delivery::new(ask, Held { claim, server: Arc::clone(&self.server) })))
    }
}

/// The claim comes first, so that its files are gone when the last server tidies up.
struct Held {
    claim: Claim,
    server: Arc<Server>,
}

#[async_trait]
impl Reply for Held {
    async fn answer(&self, ruling: &Ruling) -> Result<(), PortError> {
        self.claim.answer(ruling)
    }

    async fn withdrawn(&self) {
        loop {
            let listed = self.server.listed.listen();
            if !self.claim.is_wanted() {
                return;
            }
            listed.await;
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.server.held.lock().remove(&self.claim.id);
    }
}
