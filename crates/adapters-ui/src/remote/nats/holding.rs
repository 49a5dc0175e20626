//! The holder's side: takes offers, delivers each ask once, and sends its ruling back.

use std::sync::Arc;
use std::time::Duration;

use async_nats::Subscriber;
use async_trait::async_trait;
use futures::StreamExt;
use sayso_authority::ports::PortError;
use sayso_authority::transport::{Deliveries, Delivery, Reply};
use sayso_authority::{Ruling, wire};
use sayso_domain::limits::MAX_PAYLOAD_BYTES;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, WeakUnboundedSender, unbounded_channel};
use tokio::sync::watch;

use super::ledger::{Ledger, Offered, Ticket};
use super::link::{Link, unique_token};
use super::message::{Claim, LARGEST_SETTLEMENT, Message, Request, Response};
use super::sending::{self, RENEWAL};
use super::subjects::{self, ANYONE, QUEUE};

const START_PATIENCE: Duration = Duration::from_secs(10);
/// An id is repeated in the first line of each renewal.
const LONGEST_ID: usize = 256;

/// What became of a delivery.
enum Outcome {
    Settled(Ticket, Vec<u8>),
    Dropped(Ticket),
}

pub(super) struct Holder {
    link: Arc<Link>,
    name: String,
    notes_senders: bool,
    ledger: Ledger,
    deliveries: UnboundedSender<Result<Delivery, PortError>>,
    /// Weak, so that the holder ends with the stream and the last of its deliveries.
    report: WeakUnboundedSender<Outcome>,
    outcomes: UnboundedReceiver<Outcome>,
}

impl Holder {
    pub(super) fn new(link: Arc<Link>, notes_senders: bool) -> (Self, Deliveries) {
        let (deliveries, mut delivered) = unbounded_channel();
        let (report, outcomes) = unbounded_channel();
        let holder = Self {
            name: unique_token(&link.client),
            link,
            notes_senders,
            ledger: Ledger::default(),
            deliveries,
            report: report.downgrade(),
            outcomes,
        };
        let stream = futures::stream::poll_fn(move |context| {
            let _keeps_holder = &report;
            delivered.poll_recv(context)
        });
        (holder, stream.boxed())
    }

    /// Serves `address`. `started` is called once the server has the subscriptions, or has refused them.
    pub(super) async fn run(self, address: &str, started: impl FnOnce(Result<(), PortError>)) {
        let link = Arc::clone(&self.link);
        let searches = link.client.queue_subscribe(subjects::find(address, ANYONE), QUEUE.to_owned()).await;
        let requests = link.client.subscribe(subjects::hold(&self.name, ANYONE)).await;
        let (Ok(searches), Ok(requests)) = (searches, requests) else {
            return started(Err(PortError::new("the connection to NATS is closed")));
        };
        // The server takes a connection's messages in order, so this one proves the subscriptions.
        let finding_itself = sending::find(&link, subjects::hold(&self.name, &link.name), START_PATIENCE);
        let confirm = async {
            let found = finding_itself.await.map(drop);
            started(found.map_err(|_| PortError::new("the NATS server passes no asks to this account")));
        };
        tokio::join!(self.serve(searches, requests), confirm);
    }

    async fn serve(mut self, searches: Subscriber, mut requests: Subscriber) {
        let mut searches = searches.boxed();
        let mut takes_more = true;
        let mut sweeps = sending::ticks(RENEWAL, RENEWAL);
        loop {
            tokio::select! {
                Some(message) = searches.next() => self.receive(&message).await,
                Some(message) = requests.next() => self.receive(&message).await,
                outcome = self.outcomes.recv() => match outcome {
                    Some(outcome) => self.conclude(outcome).await,
                    None => return,
                },
                () = self.deliveries.closed(), if takes_more => {
                    takes_more = false;
                    searches = futures::stream::pending().boxed();
                }
                _ = sweeps.tick() => if self.link.is_steady() {
                    self.ledger.sweep();
                },
            }
        }
    }

    async fn receive(&mut self, message: &async_nats::Message) {
        let sender = subjects::last_token(&message.subject);
        // A server does not check where a publisher asks to be answered.
        let own_subjects = subjects::replies(sender);
        let Some(reply) = message.reply.as_ref().filter(|reply| reply.starts_with(&own_subjects)) else {
            return self.drop_request(sender, "it asks to be answered on a subject that is not its own");
        };
        let request = match Message::<Request>::decode(&message.payload, MAX_PAYLOAD_BYTES) {
            Ok(request) => request,
            Err(cause) => return self.drop_request(sender, cause),
        };
        let response = match request.head {
            Request::Find => Response::Found { holder: self.name.clone() }.into(),
            Request::Offer => self.take_offer(sender, reply, &request.body),
            Request::Renew(claim) => self.ledger.renew(&claim, reply),
            Request::End(claim) => return self.ledger.end(&claim),
        };
        self.link.respond(reply.to_string(), &response).await;
    }

    fn take_offer(&mut self, sender: &str, reply: &str, encoded: &[u8]) -> Message<Response> {
        let mut ask = match wire::decode_ask(encoded) {
            Ok(ask) if ask.id.len() <= LONGEST_ID => ask,
            Ok(_) => return self.refuse(sender, encoded, "its id is too long"),
            Err(error) => return self.refuse(sender, encoded, &format!("{:.200}", error.to_string())),
        };
        let Some(report) = self.report.upgrade() else { return Response::Released.into() };
        match self.ledger.offer(Claim::new(&ask.id, sender, encoded), reply) {
            Offered::Answered(response) => response,
            Offered::New { ticket, withdrawn } => {
                if self.notes_senders {
                    ask.notes.insert(0, format!("Sent by {sender}, through NATS"));
                }
                // If the stream has gone, the delivery is dropped, which releases the ask.
                let _ = self.deliveries.send(Ok(Delivery::new(ask, WayBack { ticket, report, withdrawn })));
                Response::Held.into()
            }
        }
    }

    fn refuse(&self, sender: &str, encoded: &[u8], reason: &str) -> Message<Response> {
        self.drop_request(sender, reason);
        Response::Refused { digest: Claim::new("", sender, encoded).digest, reason: reason.to_owned() }.into()
    }

    fn drop_request(&self, sender: &str, cause: impl std::fmt::Display) {
        // A stream that has gone has nobody to tell.
        let _ = self.deliveries.send(Err(PortError::new(format!("from {sender:.64}: {cause}"))));
    }

    async fn conclude(&mut self, outcome: Outcome) {
        let notice = match outcome {
            Outcome::Settled(ticket, ruling) => {
                let notice = self.ledger.settle(&ticket, ruling);
                if notice.is_none() {
                    self.link.drop_answer("it is late or repeated");
                }
                notice
            }
            Outcome::Dropped(ticket) => self.ledger.release(&ticket),
        };
        if let Some(notice) = notice {
            self.link.respond(notice.reply, &notice.response).await;
        }
    }
}

struct WayBack {
    ticket: Ticket,
    report: UnboundedSender<Outcome>,
    withdrawn: watch::Receiver<()>,
}

#[async_trait]
impl Reply for WayBack {
    async fn answer(&self, ruling: &Ruling) -> Result<(), PortError> {
        let mut encoded = wire::encode_ruling(ruling).map_err(PortError::new)?;
        if encoded.len() > LARGEST_SETTLEMENT {
            // Trying again would not help, and the sender must not be left waiting.
            let refusal = Ruling::Unavailable("the answer is too large to send".to_owned());
            encoded = wire::encode_ruling(&refusal).map_err(PortError::new)?;
        }
        let reported = self.report.send(Outcome::Settled(self.ticket.clone(), encoded));
        reported.map_err(|_| PortError::new("the connection to NATS is closed"))
    }

    async fn withdrawn(&self) {
        // Nothing is ever sent, so this ends when the ledger lets go.
        let _ = self.withdrawn.clone().changed().await;
    }
}

impl Drop for WayBack {
    fn drop(&mut self) {
        // A holder that has ended holds nothing.
        let _ = self.report.send(Outcome::Dropped(self.ticket.clone()));
    }
}
