//! The mailbox behind the deprecated `Outbox` and `Inbox`, whose callers name things by id instead of holding
//! them.
#![allow(deprecated, reason = "this module implements the deprecated ports")]

use std::collections::HashMap;

use futures::stream::BoxStream;
use parking_lot::Mutex;
use sayso_authority::ports::{Inbox, Outbox, PortError};
use sayso_authority::{Ask, Ruling};

use super::FileMailbox;
use super::claim::Claim;
use super::sending::Sent;
use super::serving::Server;

/// An address and an ask's id.
type Key = (String, String);

fn key(address: &str, id: &str) -> Key {
    (address.to_owned(), id.to_owned())
}

#[derive(Default)]
pub(super) struct Held {
    sent: Mutex<HashMap<Key, Sent>>,
    claims: Mutex<HashMap<Key, Claim>>,
    servers: Mutex<HashMap<String, Vec<Server>>>,
}

impl Outbox for FileMailbox {
    fn is_served(&self, address: &str) -> bool {
        Self::is_served(self, address)
    }

    fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError> {
        self.retract(address, &ask.id);
        let sent = self.leave(address, ask)?;
        let changes = sent.changes();
        self.held.sent.lock().insert(key(address, &ask.id), sent);
        Ok(changes)
    }

    fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError> {
        let settlement = self.held.sent.lock().get(&key(address, id)).map_or(Ok(None), Sent::collect)?;
        Ok(settlement.map(|settlement| settlement.ruling))
    }

    fn retract(&self, address: &str, id: &str) {
        self.held.sent.lock().remove(&key(address, id));
    }
}

impl Inbox for FileMailbox {
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError> {
        let server = Server::open(self.own_layouts(address))?;
        let changes = server.changes();
        self.held.servers.lock().entry(address.to_owned()).or_default().push(server);
        Ok(changes)
    }

    fn close(&self, address: &str) {
        self.held.servers.lock().get_mut(address).and_then(Vec::pop);
    }

    fn waiting(&self, address: &str) -> Vec<String> {
        self.held.servers.lock().get(address).into_iter().flatten().for_each(Server::keep_alive);
        self.own_layouts(address).flat_map(|layout| layout.waiting().unwrap_or_default()).collect()
    }

    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError> {
        let taken = self.own_layouts(address).find_map(|layout| Claim::take(&layout, id).transpose());
        let Some((ask, claim)) = taken.transpose()? else { return Ok(None) };
        self.held.claims.lock().insert(key(address, id), claim);
        Ok(Some(ask))
    }

    fn is_wanted(&self, address: &str, id: &str) -> bool {
        self.held.claims.lock().get(&key(address, id)).is_some_and(Claim::is_wanted)
    }

    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError> {
        let claims = self.held.claims.lock();
        claims.get(&key(address, id)).map_or(Ok(()), |claim| claim.answer(&ruling.clone().into()))
    }

    fn release(&self, address: &str, id: &str) {
        self.held.claims.lock().remove(&key(address, id));
    }
}
