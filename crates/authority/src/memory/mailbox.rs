//! A mailbox for sessions in one process.

use std::collections::BTreeMap;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::BoxStream;
use parking_lot::Mutex;

use crate::ports::{Inbox, Outbox, PortError};
use crate::{Ask, Ruling};

struct Letter {
    ask: Ask,
    claimed: bool,
    ruling: Option<Ruling>,
    sender: UnboundedSender<()>,
}

#[derive(Default)]
struct Pigeonhole {
    letters: BTreeMap<String, Letter>,
    servers: usize,
    listeners: Vec<UnboundedSender<()>>,
}

impl Pigeonhole {
    fn wake(&mut self) {
        self.listeners.retain(|listener| listener.unbounded_send(()).is_ok());
    }

    fn unanswered(&mut self, id: &str) -> Option<&mut Letter> {
        self.letters.get_mut(id).filter(|letter| letter.ruling.is_none())
    }
}

/// Both sides of a mailbox. Sessions that are to reach each other share one.
#[derive(Default)]
pub struct MemoryMailbox {
    by_address: Mutex<BTreeMap<String, Pigeonhole>>,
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
}

impl Outbox for MemoryMailbox {
    fn is_served(&self, address: &str) -> bool {
        self.at(address, |hole| hole.servers > 0)
    }

    fn post(&self, address: &str, ask: &Ask) -> Result<BoxStream<'static, ()>, PortError> {
        let (sender, answered) = unbounded();
        self.at(address, |hole| {
            hole.letters
                .insert(ask.id.clone(), Letter { ask: ask.clone(), claimed: false, ruling: None, sender });
            hole.wake();
        });
        Ok(Box::pin(answered))
    }

    fn collect(&self, address: &str, id: &str) -> Result<Option<Ruling>, PortError> {
        Ok(self.at(address, |hole| hole.letters.get(id)?.ruling.clone()))
    }

    fn retract(&self, address: &str, id: &str) {
        self.at(address, |hole| {
            hole.letters.remove(id);
            hole.wake();
        });
    }
}

impl Inbox for MemoryMailbox {
    fn open(&self, address: &str) -> Result<BoxStream<'static, ()>, PortError> {
        let (listener, wakes) = unbounded();
        self.at(address, |hole| {
            hole.servers += 1;
            hole.listeners.push(listener);
        });
        Ok(Box::pin(wakes))
    }

    fn close(&self, address: &str) {
        self.at(address, |hole| hole.servers = hole.servers.saturating_sub(1));
    }

    fn waiting(&self, address: &str) -> Vec<String> {
        self.at(address, |hole| {
            hole.letters
                .iter()
                .filter(|(_, letter)| letter.ruling.is_none())
                .map(|(id, _)| id.clone())
                .collect()
        })
    }

    fn claim(&self, address: &str, id: &str) -> Result<Option<Ask>, PortError> {
        Ok(self.at(address, |hole| {
            let letter = hole.unanswered(id)?;
            (!std::mem::replace(&mut letter.claimed, true)).then(|| letter.ask.clone())
        }))
    }

    fn is_wanted(&self, address: &str, id: &str) -> bool {
        self.at(address, |hole| hole.unanswered(id).is_some_and(|letter| !letter.sender.is_closed()))
    }

    fn answer(&self, address: &str, id: &str, ruling: &Ruling) -> Result<(), PortError> {
        self.at(address, |hole| {
            if let Some(letter) = hole.unanswered(id) {
                letter.ruling = Some(ruling.clone());
                // A sender that has gone needs no waking.
                letter.sender.unbounded_send(()).ok();
            }
        });
        Ok(())
    }

    fn release(&self, address: &str, id: &str) {
        self.at(address, |hole| {
            hole.letters.retain(|_, letter| letter.ask.id != id || !letter.sender.is_closed());
            if let Some(letter) = hole.unanswered(id) {
                letter.claimed = false;
                hole.wake();
            }
        });
    }
}
