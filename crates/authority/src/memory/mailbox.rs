//! A transport for sessions in one process.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::channel::oneshot;
use futures::future::Shared;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;

use crate::ports::PortError;
use crate::ports::{Deliveries, Delivery, Reply, Transport};
use crate::vocabulary::{Ask, Ruling};

struct Letter {
    ask: Ask,
    /// Present while a server holds it. Dropping it tells that server that the ask is withdrawn.
    claim: Option<oneshot::Sender<()>>,
    ruling: Option<Ruling>,
    sender: UnboundedSender<()>,
}

/// The asks and the servers of one address.
#[derive(Default)]
struct Pigeonhole {
    letters: BTreeMap<String, Letter>,
    servers: usize,
    listeners: Vec<UnboundedSender<()>>,
}

impl Pigeonhole {
    fn wake_servers(&mut self) {
        self.listeners.retain(|listener| listener.unbounded_send(()).is_ok());
    }

    fn unanswered(&mut self, id: &str) -> Option<&mut Letter> {
        self.letters.get_mut(id).filter(|letter| letter.ruling.is_none())
    }

    fn is_served(&self) -> bool {
        self.servers > 0
    }

    /// The stream yields when the answer has come, or a server has left.
    fn post(&mut self, ask: &Ask) -> UnboundedReceiver<()> {
        let (sender, changes) = unbounded();
        self.letters.insert(ask.id.clone(), Letter { ask: ask.clone(), claim: None, ruling: None, sender });
        self.wake_servers();
        changes
    }

    fn ruling(&self, id: &str) -> Option<Ruling> {
        self.letters.get(id)?.ruling.clone()
    }

    fn retract(&mut self, id: &str) {
        self.letters.remove(id);
        self.wake_servers();
    }

    /// The stream yields when an ask has come or gone.
    fn open(&mut self) -> UnboundedReceiver<()> {
        let (listener, changes) = unbounded();
        self.servers += 1;
        self.listeners.push(listener);
        changes
    }

    fn close(&mut self) {
        self.servers = self.servers.saturating_sub(1);
        for letter in self.letters.values() {
            letter.sender.unbounded_send(()).ok();
        }
    }

    /// The ask, and what ends when it is withdrawn.
    fn claim(&mut self, id: &str) -> Option<(Ask, oneshot::Receiver<()>)> {
        let letter = self.unanswered(id).filter(|letter| letter.claim.is_none())?;
        let (claim, withdrawn) = oneshot::channel();
        letter.claim = Some(claim);
        Some((letter.ask.clone(), withdrawn))
    }

    fn claim_oldest(&mut self) -> Option<(Ask, oneshot::Receiver<()>)> {
        let free = self.letters.values().filter(|letter| letter.claim.is_none() && letter.ruling.is_none());
        let id = free.min_by_key(|letter| letter.ask.created_at)?.ask.id.clone();
        self.claim(&id)
    }

    fn answer(&mut self, id: &str, ruling: Ruling) {
        if let Some(letter) = self.unanswered(id) {
            letter.ruling = Some(ruling);
            // A sender that has gone needs no waking.
            letter.sender.unbounded_send(()).ok();
        }
    }

    fn release(&mut self, id: &str) {
        if self.letters.get(id).is_some_and(|letter| letter.sender.is_closed()) {
            self.letters.remove(id);
        } else if let Some(letter) = self.unanswered(id) {
            letter.claim = None;
            self.wake_servers();
        }
    }
}

/// A transport in memory. Sessions that are to reach each other share one.
#[derive(Default)]
pub struct MemoryMailbox {
    by_address: Arc<Mutex<BTreeMap<String, Pigeonhole>>>,
}

impl MemoryMailbox {
    fn at<T>(&self, address: &str, visit: impl FnOnce(&mut Pigeonhole) -> T) -> T {
        let mut by_address = self.by_address.lock();
        let pigeonhole = by_address.entry(address.to_owned()).or_default();
        let result = visit(pigeonhole);
        if pigeonhole.servers == 0 && pigeonhole.letters.is_empty() {
            by_address.remove(address);
        }
        result
    }

    /// Whether no ask waits at any address.
    pub fn is_idle(&self) -> bool {
        self.by_address.lock().values().all(|pigeonhole| pigeonhole.letters.is_empty())
    }
}

#[async_trait]
impl Transport for MemoryMailbox {
    async fn has_server(&self, address: &str) -> bool {
        self.at(address, |hole| hole.is_served())
    }

    async fn send(&self, address: &str, ask: &Ask) -> Result<Ruling, PortError> {
        let mut changes = self.at(address, |hole| hole.post(ask));
        scopeguard::defer!(self.at(address, |hole| hole.retract(&ask.id)));
        loop {
            match self.at(address, |hole| (hole.ruling(&ask.id), hole.is_served())) {
                (Some(ruling), _) => return Ok(ruling),
                (None, true) if changes.next().await.is_some() => {}
                (None, _) => return Err(PortError::new("it stopped serving while the ask waited")),
            }
        }
    }

    async fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        let changes = self.at(address, Pigeonhole::open);
        let mailbox = Self { by_address: Arc::clone(&self.by_address) };
        let server = Arc::new(Server { mailbox, address: address.to_owned() });
        let next = |(server, mut changes): (Arc<Server>, UnboundedReceiver<()>)| async move {
            loop {
                if let Some((ask, withdrawn)) = server.at(Pigeonhole::claim_oldest) {
                    let id = ask.id.clone();
                    let claim = Claim { server: Arc::clone(&server), id, withdrawn: withdrawn.shared() };
                    return Some((Ok(Delivery::new(ask, claim)), (server, changes)));
                }
                changes.next().await?;
            }
        };
        Ok(futures::stream::unfold((server, changes), next).boxed())
    }
}

/// Serves an address for as long as it lives.
struct Server {
    mailbox: MemoryMailbox,
    address: String,
}

impl Server {
    fn at<T>(&self, visit: impl FnOnce(&mut Pigeonhole) -> T) -> T {
        self.mailbox.at(&self.address, visit)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.at(Pigeonhole::close);
    }
}

struct Claim {
    server: Arc<Server>,
    id: String,
    withdrawn: Shared<oneshot::Receiver<()>>,
}

#[async_trait]
impl Reply for Claim {
    async fn answer(&self, ruling: &Ruling) -> Result<(), PortError> {
        self.server.at(|hole| hole.answer(&self.id, ruling.clone()));
        Ok(())
    }

    async fn withdrawn(&self) {
        self.withdrawn.clone().await.ok();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.server.at(|hole| hole.release(&self.id));
    }
}
