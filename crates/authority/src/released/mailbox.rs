//! The two-sided mailbox port, and its bridges to [`Transport`].

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use event_listener::Event;
use futures::StreamExt;
use futures::stream::BoxStream;
use futures_lite::FutureExt;
use parking_lot::Mutex;

use crate::memory::MemoryMailbox;
use crate::ports::{Clock, PortError};
use crate::transport::{Deliveries, Delivery, Reply, Transport};
use crate::{Ask, Ruling, Settlement};

/// How often each side checks that the other is alive.
const LIVENESS: Duration = Duration::from_millis(250);
/// The inbox is listed this often even if nothing wakes it.
const LISTING: Duration = Duration::from_secs(2);

/// The asking side of a mailbox. An address is the id of the session that serves it.
#[deprecated(note = "implement `transport::Transport`")]
pub trait Outbox: Send + Sync {
    /// Whether someone is serving `address` now.
    fn is_served(&self, address: &str) -> bool;

    /// Leaves `ask` there. The stream yields whenever the answer may have come.
    fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError>;

    /// The answer, if it has come.
    fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError>;

    /// Removes the ask and any answer.
    fn retract(&self, address: &str, id: &str);
}

/// The serving side of a mailbox.
#[deprecated(note = "implement `transport::Transport`")]
pub trait Inbox: Send + Sync {
    /// Starts serving `address`. The stream yields whenever an ask may have come or gone.
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError>;

    /// Stops serving `address`.
    fn close(&self, address: &str);

    /// The ids of the asks that wait there. It is called at least every few seconds while the address is
    /// open.
    fn waiting(&self, address: &str) -> Vec<String>;

    /// Takes an ask, unless another server has it or it is gone. One that is malformed is dropped, with an
    /// error.
    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError>;

    /// Whether a claimed ask's sender is still alive and waiting.
    fn is_wanted(&self, address: &str, id: &str) -> bool;

    /// Answers a claimed ask. On an error the ask stays.
    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError>;

    /// Gives up a claim, so that another server can take the ask if it is still there.
    fn release(&self, address: &str, id: &str);
}

/// A mailbox as a transport. It carries rulings without their evidence.
pub(super) struct Bridge {
    pub outbox: Option<Arc<dyn Outbox>>,
    pub inbox: Option<Arc<dyn Inbox>>,
    pub clock: Arc<dyn Clock>,
    /// Whether an address is closed when its deliveries are dropped. If not, the caller closes it.
    pub closes: bool,
}

#[async_trait]
impl Transport for Bridge {
    async fn has_server(&self, address: &str) -> bool {
        self.outbox.as_ref().is_some_and(|outbox| outbox.is_served(address))
    }

    async fn send(&self, address: &str, ask: &Ask) -> Result<Settlement, PortError> {
        let outbox = self.outbox.as_ref().ok_or_else(|| PortError::new("there is no outbox"))?;
        scopeguard::defer!(outbox.retract(address, &ask.id));
        let mut changes = outbox.post(address, ask)?.chain(futures::stream::pending());
        let mut next_check = self.clock.now() + LIVENESS;
        loop {
            // Liveness is looked at first, so that a server's last answer before it left is not missed.
            let mut is_alive = true;
            if self.clock.now() >= next_check {
                is_alive = outbox.is_served(address);
                next_check = self.clock.now() + LIVENESS;
            }
            match outbox.collect(address, &ask.id)? {
                Some(ruling) => return Ok(ruling.into()),
                None if !is_alive => return Err(PortError::new("it stopped serving while the ask waited")),
                None => {
                    async { changes.next().await.unwrap_or_default() }
                        .or(self.clock.sleep_until(next_check))
                        .await
                }
            }
        }
    }

    async fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        let inbox = self.inbox.clone().ok_or_else(|| PortError::new("there is no inbox"))?;
        let wakes = inbox.open(address)?.chain(futures::stream::pending()).boxed();
        let opened = Opened {
            inbox,
            address: address.to_owned(),
            clock: Arc::clone(&self.clock),
            closes: self.closes,
            claimed: Mutex::default(),
            listed: Event::new(),
        };
        let mut listing = Listing { opened: Arc::new(opened), wakes, found: VecDeque::new() };
        listing.list();
        Ok(futures::stream::unfold(listing, Listing::next).boxed())
    }
}

struct Opened {
    inbox: Arc<dyn Inbox>,
    address: String,
    clock: Arc<dyn Clock>,
    closes: bool,
    claimed: Mutex<HashSet<String>>,
    listed: Event,
}

impl Drop for Opened {
    fn drop(&mut self) {
        if self.closes {
            self.inbox.close(&self.address);
        }
    }
}

struct Listing {
    opened: Arc<Opened>,
    wakes: BoxStream<'static, ()>,
    found: VecDeque<String>,
}

impl Listing {
    fn list(&mut self) {
        self.found = self.opened.inbox.waiting(&self.opened.address).into();
        self.opened.listed.notify(usize::MAX);
    }

    async fn next(mut self) -> Option<(Result<Delivery, PortError>, Self)> {
        let opened = Arc::clone(&self.opened);
        loop {
            let Some(id) = self.found.pop_front() else {
                let later = opened.clock.sleep_until(opened.clock.now() + LISTING);
                async { self.wakes.next().await.unwrap_or_default() }.or(later).await;
                self.list();
                continue;
            };
            if !opened.claimed.lock().contains(&id)
                && let Some(claimed) = opened.inbox.claim(&opened.address, &id).transpose()
            {
                let deliver = |ask| {
                    opened.claimed.lock().insert(id.clone());
                    Delivery::new(ask, Claim { opened: Arc::clone(&opened), id })
                };
                return Some((claimed.map(deliver), self));
            }
        }
    }
}

struct Claim {
    opened: Arc<Opened>,
    id: String,
}

#[async_trait]
impl Reply for Claim {
    async fn answer(&self, settlement: &Settlement) -> Result<(), PortError> {
        self.opened.inbox.answer(&self.opened.address, &self.id, &settlement.ruling)
    }

    async fn withdrawn(&self) {
        let Opened { inbox, address, clock, listed, .. } = &*self.opened;
        while inbox.is_wanted(address, &self.id) {
            listed.listen().or(clock.sleep_until(clock.now() + LIVENESS)).await;
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.opened.claimed.lock().remove(&self.id);
        self.opened.inbox.release(&self.opened.address, &self.id);
    }
}

impl Outbox for MemoryMailbox {
    fn is_served(&self, address: &str) -> bool {
        self.at(address, |hole| hole.is_served())
    }

    fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError> {
        Ok(self.at(address, |hole| hole.post(ask)).boxed())
    }

    fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError> {
        Ok(self.at(address, |hole| hole.settlement(id)).map(|settlement| settlement.ruling))
    }

    fn retract(&self, address: &str, id: &str) {
        self.at(address, |hole| hole.retract(id));
    }
}

impl Inbox for MemoryMailbox {
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError> {
        Ok(self.at(address, |hole| hole.open()).boxed())
    }

    fn close(&self, address: &str) {
        self.at(address, |hole| hole.close());
    }

    fn waiting(&self, address: &str) -> Vec<String> {
        self.at(address, |hole| hole.waiting().map(|ask| ask.id.clone()).collect())
    }

    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError> {
        Ok(self.at(address, |hole| hole.claim(id)).map(|(ask, _)| ask))
    }

    fn is_wanted(&self, address: &str, id: &str) -> bool {
        self.at(address, |hole| hole.is_wanted(id))
    }

    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError> {
        self.at(address, |hole| hole.answer(id, ruling.clone().into()));
        Ok(())
    }

    fn release(&self, address: &str, id: &str) {
        self.at(address, |hole| hole.release(id));
    }
}
