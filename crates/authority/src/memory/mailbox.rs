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
use crate::transport::{Deliveries, Delivery, Reply, Transport};
use crate::{Ask, Settlement};

struct Letter {
    ask: Ask,
    /// Present while a server holds it. Dropping it tells that server that the ask is withdrawn.
    claim: Option<oneshot::Sender<()>>,
    settlement: Option<Settlement>,
    sender: UnboundedSender<()>,
}

/// The asks and the servers of one address.
#[derive(Default)]
pub(crate) struct Pigeonhole {
    letters: BTreeMap<String, Letter>,
    servers: usize,
    listeners: Vec<UnboundedSender<()>>,
}

impl Pigeonhole {
    fn wake_servers(&mut self) {
        self.listeners.retain(|listener| listener.unbounded_send(()).is_ok());
    }

    fn unanswered(&mut self, id: &str) -> Option<&mut Letter> {
        self.letters.get_mut(id).filter(|letter| letter.settlement.is_none())
    }

    pub(crate) fn is_served(&self) -> bool {
        self.servers > 0
    }

    /// The stream yields when the answer has come, or a server has left.
    pub(crate) fn post(&mut self, ask: &Ask) -> UnboundedReceiver<()> {
        let (sender, changes) = unbounded();
        self.letters
            .insert(ask.id.clone(), Letter { ask: ask.clone(), claim: None, settlement: None, sender });
        self.wake_servers();
        changes
    }

    pub(crate) fn settlement(&self, id: &str) -> Option<Settlement> {
        self.letters.get(id)?.settlement.clone()
    }

    pub(crate) fn retract(&mut self, id: &str) {
        self.letters.remove(id);
        self.wake_servers();
    }

    /// The stream yields when an ask has come or gone.
    pub(crate) fn open(&mut self) -> UnboundedReceiver<()> {
        let (listener, changes) = unbounded();
        self.servers += 1;
        self.listeners.push(listener);
        changes
    }

    pub(crate) fn close(&mut self) {
        self.servers = self.servers.saturating_sub(1);
        for letter in self.letters.values() {
            letter.sender.unbounded_send(()).ok();
        }
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = &Ask> {
        self.letters.values().filter(|letter| letter.settlement.is_none()).map(|letter| &letter.ask)
    }

    /// The ask, and what ends when it is withdrawn.
    pub(crate) fn claim(&mut self, id: &str) -> Option<(Ask, oneshot::Receiver<()>)> {
        let letter = self.unanswered(id).filter(|letter| letter.claim.is_none())?;
        let (claim, withdrawn) = oneshot::channel();
        letter.claim = Some(claim);
        Some((letter.ask.clone(), withdrawn))
    }

    fn claim_oldest(&mut self) -> Option<(Ask, oneshot::Receiver<()>)> {
        let free =
            self.letters.values().filter(|letter| letter.claim.is_none() && letter.settlement.is_none());
        let id = free.min_by_key(|letter| letter.ask.created_at)?.ask.id.clone();
        self.claim(&id)
    }

    pub(crate) fn is_wanted(&mut self, id: &str) -> bool {
        self.unanswered(id).is_some_and(|letter| !letter.sender.is_closed())
    }

    pub(crate) fn answer(&mut self, id: &str, settlement: Settlement) {
        if let Some(letter) = self.unanswered(id) {
            letter.settlement = Some(settlement);
            // A sender that has gone needs no waking.
            letter.sender.unbounded_send(()).ok();
        }
    }

    pub(crate) fn release(&mut self, id: &str) {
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
    pub(crate) fn at<T>(&self, address: &str, visit: impl FnOnce(&mut Pigeonhole) -> T) -> T {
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

    async fn send(&self, address: &str, ask: &Ask) -> Result<Settlement, PortError> {
        let mut changes = self.at(address, |hole| hole.post(ask));
        scopeguard::defer!(self.at(address, |hole| hole.retract(&ask.id)));
        loop {
            match self.at(address, |hole| (hole.settlement(&ask.id), hole.is_served())) {
                (Some(settlement), _) => return Ok(settlement),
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
    async fn answer(&self, settlement: &Settlement) -> Result<(), PortError> {
        self.server.at(|hole| hole.answer(&self.id, settlement.clone()));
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
