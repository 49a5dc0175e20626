//! What one holder knows of the asks that it was offered, as plain state.

use std::collections::HashMap;

use tokio::sync::watch;

use super::message::{Claim, Message, Response};

/// Six seconds without a renewal show that the sender has died.
const LEASE_SWEEPS: u32 = 8;
/// Ten minutes. For so long a ruling can be sent again, and an id cannot be given to another text.
const MEMORY_SWEEPS: u32 = 800;
const MOST_ENTRIES: usize = 50_000;

/// The asks by their ids.
#[derive(Default)]
pub(super) struct Ledger {
    entries: HashMap<String, Entry>,
    deliveries: u64,
}

struct Entry {
    digest: String,
    /// Where the sender last asked to be answered.
    reply: String,
    sweeps_unrenewed: u32,
    state: State,
}

enum State {
    /// Dropping `_waits` tells the delivery that the ask was withdrawn.
    Held {
        delivery: u64,
        _waits: watch::Sender<()>,
    },
    Settled(Vec<u8>),
    /// The delivery was dropped unanswered, which the sender may not have heard yet.
    Released,
    Ended,
}

/// One delivery of an ask. An answer to an earlier delivery of the same ask is late.
#[derive(Debug, Clone)]
pub(super) struct Ticket {
    id: String,
    delivery: u64,
}

pub(super) enum Offered {
    New { ticket: Ticket, withdrawn: watch::Receiver<()> },
    Answered(Message<Response>),
}

/// A response that nobody has just asked for.
pub(super) struct Notice {
    pub reply: String,
    pub response: Message<Response>,
}

impl Ledger {
    pub(super) fn offer(&mut self, claim: Claim, reply: &str) -> Offered {
        let refusal = |reason: &str| {
            let refused = Response::Refused { digest: claim.digest.clone(), reason: reason.to_owned() };
            Offered::Answered(refused.into())
        };
        match self.entries.get(&claim.id) {
            Some(entry) if entry.digest != claim.digest => return refusal("another ask has its id"),
            Some(Entry { state: State::Held { .. } | State::Settled(_), .. }) => {
                return Offered::Answered(self.renew(&claim, reply));
            }
            None if self.entries.len() >= MOST_ENTRIES => return refusal("it has too many asks"),
            _ => {}
        }
        self.deliveries += 1;
        let delivery = self.deliveries;
        let (waits, withdrawn) = watch::channel(());
        let state = State::Held { delivery, _waits: waits };
        let entry = Entry { digest: claim.digest, reply: reply.to_owned(), sweeps_unrenewed: 0, state };
        self.entries.insert(claim.id.clone(), entry);
        Offered::New { ticket: Ticket { id: claim.id, delivery }, withdrawn }
    }

    pub(super) fn renew(&mut self, claim: &Claim, reply: &str) -> Message<Response> {
        let Some(entry) = self.claimed(claim) else { return Response::Unknown.into() };
        entry.sweeps_unrenewed = 0;
        reply.clone_into(&mut entry.reply);
        match &entry.state {
            State::Held { .. } => Response::Held.into(),
            State::Settled(ruling) => Message {
                head: Response::Settled { digest: entry.digest.clone(), again: true },
                body: ruling.clone(),
            },
            State::Released => Response::Released.into(),
            State::Ended => Response::Unknown.into(),
        }
    }

    pub(super) fn end(&mut self, claim: &Claim) {
        if let Some(entry) = self.claimed(claim) {
            entry.state = State::Ended;
        }
    }

    pub(super) fn settle(&mut self, ticket: &Ticket, ruling: Vec<u8>) -> Option<Notice> {
        let entry = self.held(ticket)?;
        entry.state = State::Settled(ruling.clone());
        let head = Response::Settled { digest: entry.digest.clone(), again: false };
        Some(Notice { reply: entry.reply.clone(), response: Message { head, body: ruling } })
    }

    pub(super) fn release(&mut self, ticket: &Ticket) -> Option<Notice> {
        let entry = self.held(ticket)?;
        entry.state = State::Released;
        Some(Notice { reply: entry.reply.clone(), response: Response::Released.into() })
    }

    /// Marks the time of one renewal, during which senders could be heard.
    pub(super) fn sweep(&mut self) {
        self.entries.retain(|_, entry| {
            entry.sweeps_unrenewed += 1;
            if entry.sweeps_unrenewed > LEASE_SWEEPS && matches!(entry.state, State::Held { .. }) {
                entry.state = State::Ended;
            }
            entry.sweeps_unrenewed <= MEMORY_SWEEPS
        });
    }

    fn claimed(&mut self, claim: &Claim) -> Option<&mut Entry> {
        self.entries.get_mut(&claim.id).filter(|entry| entry.digest == claim.digest)
    }

    fn held(&mut self, ticket: &Ticket) -> Option<&mut Entry> {
        let entry = self.entries.get_mut(&ticket.id)?;
        matches!(entry.state, State::Held { delivery, .. } if delivery == ticket.delivery).then_some(entry)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(text: &str) -> Claim {
        Claim::new("id", "sender", text.as_bytes())
    }

    fn deliver(ledger: &mut Ledger) -> (Ticket, watch::Receiver<()>) {
        match ledger.offer(claim("make"), "reply") {
            Offered::New { ticket, withdrawn } => (ticket, withdrawn),
            Offered::Answered(response) => panic!("{response:?}"),
        }
    }

    fn repeat(ledger: &mut Ledger, text: &str) -> Message<Response> {
        match ledger.offer(claim(text), "reply") {
            Offered::Answered(response) => response,
            Offered::New { .. } => panic!("`{text}` was delivered"),
        }
    }

    #[test]
    fn a_repeated_offer_is_folded_and_gets_the_first_ruling() {
        let mut ledger = Ledger::default();
        let (ticket, _) = deliver(&mut ledger);
        assert_eq!(repeat(&mut ledger, "make").head, Response::Held);
        assert!(ledger.settle(&ticket, b"first".to_vec()).is_some());
        assert!(ledger.settle(&ticket, b"second".to_vec()).is_none());
        (0..MEMORY_SWEEPS).for_each(|_| ledger.sweep());
        assert_eq!(repeat(&mut ledger, "make").body, b"first");
    }

    #[test]
    fn an_id_is_not_given_to_another_text_even_after_its_ask_has_ended() {
        let mut ledger = Ledger::default();
        deliver(&mut ledger);
        assert!(matches!(repeat(&mut ledger, "rm").head, Response::Refused { .. }));
        ledger.end(&claim("rm"));
        assert_eq!(ledger.renew(&claim("make"), "reply").head, Response::Held);
        ledger.end(&claim("make"));
        assert!(matches!(repeat(&mut ledger, "rm").head, Response::Refused { .. }));
    }

    #[test]
    fn an_ask_that_is_not_renewed_is_withdrawn_and_its_answer_is_late() {
        let mut ledger = Ledger::default();
        let (first, withdrawn) = deliver(&mut ledger);
        for _ in 0..3 {
            ledger.renew(&claim("make"), "reply");
            (0..LEASE_SWEEPS).for_each(|_| ledger.sweep());
            assert!(withdrawn.has_changed().is_ok());
        }
        ledger.sweep();
        assert!(withdrawn.has_changed().is_err());

        let (second, _) = deliver(&mut ledger);
        assert!(ledger.settle(&first, Vec::new()).is_none());
        assert!(ledger.release(&first).is_none());
        assert!(ledger.settle(&second, Vec::new()).is_some());
    }

    #[test]
    fn a_full_ledger_refuses_until_it_has_forgotten() {
        let mut ledger = Ledger::default();
        for number in 0..MOST_ENTRIES {
            ledger.offer(Claim { id: number.to_string(), digest: String::new() }, "reply");
        }
        assert!(matches!(repeat(&mut ledger, "make").head, Response::Refused { .. }));
        ledger.entries.values_mut().for_each(|entry| entry.sweeps_unrenewed = MEMORY_SWEEPS);
        ledger.sweep();
        deliver(&mut ledger);
    }
}
