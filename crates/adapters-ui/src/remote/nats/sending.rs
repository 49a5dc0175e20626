//! The sender's side: finds a holder, and renews the ask with it until it is settled.

use std::pin::pin;
use std::time::Duration;

use sayso_authority::ports::PortError;
use sayso_authority::{Ask, Ruling, wire};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, sleep};

use super::link::{Exchange, Heard, Link};
use super::message::{Claim, Message, Request, Response};
use super::subjects;

/// With nobody there, an ask is refused within two seconds.
const SEARCH_PATIENCE: Duration = Duration::from_millis(1500);
/// A search reaches one holder, which may be asleep, so it is repeated.
const SEARCH_PAUSE: Duration = Duration::from_millis(200);
/// Two renewals that reach nobody show that the holder has left, again within two seconds.
pub(super) const RENEWAL: Duration = Duration::from_millis(750);
/// 21 seconds, which is longer than it takes to notice that this side's own connection has died.
const MOST_SILENT_RENEWALS: u32 = 28;
/// A minute.
const MOST_RENEWALS_UNCONNECTED: u32 = 80;
/// Keeps a holder that drops every ask from being flooded.
const HANDOVER_PAUSE: Duration = Duration::from_millis(50);
/// Room for the first line of an offer.
const OFFER_HEAD: usize = 64;

/// Why an ask got no ruling. The agent reads this.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("no inbox is connected to the NATS server")]
    NoHolder,
    #[error("no inbox responds through the NATS server")]
    NoResponse,
    #[error("the NATS server cannot be reached")]
    NoServer,
    #[error("the ask has {size} bytes, and the NATS server takes {limit}")]
    TooLarge { size: usize, limit: usize },
    #[error("the inbox did not take the ask: {0}")]
    Refused(String),
    #[error("{0}")]
    Unwritable(#[from] wire::WireError),
    #[error("the ask was withdrawn")]
    Withdrawn,
}

impl From<Failure> for PortError {
    fn from(failure: Failure) -> Self {
        Self::new(failure)
    }
}

/// Ticks that a stalled or suspended process does not catch up on, so that they count the time it listened.
pub(super) fn ticks(first: Duration, period: Duration) -> Interval {
    let mut ticks = interval_at(Instant::now() + first, period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    ticks
}

/// The name of a holder that listens on `subject`.
pub(super) async fn find(link: &Link, subject: String, patience: Duration) -> Result<String, Failure> {
    let mut exchange = link.exchange(subject);
    let mut searches = ticks(Duration::ZERO, SEARCH_PAUSE);
    // Only a server that has just gone is worth waiting for.
    let mut expired = pin!(sleep(patience.saturating_sub(link.outage())));
    let mut failure = Failure::NoResponse;
    loop {
        tokio::select! {
            biased;
            heard = exchange.hear() => match heard {
                Heard::Response(Message { head: Response::Found { holder }, .. }) => return Ok(holder),
                Heard::Response(_) => link.drop_answer("no ask was offered"),
                Heard::Nobody if link.is_steady() => return Err(Failure::NoHolder),
                Heard::Nobody => failure = Failure::NoHolder,
            },
            () = &mut expired => return Err(if link.is_connected() { failure } else { Failure::NoServer }),
            _ = searches.tick() => exchange.say(&Request::Find.into()).await,
        }
    }
}

/// Sees `ask` to its ruling, unless `withdrawn` ends first.
pub(super) async fn send(
    link: &Link,
    address: &str,
    ask: &Ask,
    withdrawn: impl Future<Output = ()>,
) -> Result<Ruling, Failure> {
    let body = wire::encode_ask(ask)?;
    let limit = link.client.max_payload().saturating_sub(OFFER_HEAD);
    if body.len() > limit {
        return Err(Failure::TooLarge { size: body.len(), limit });
    }
    let claim = Claim::new(&ask.id, &link.name, &body);
    let offer = Offer { link, claim, message: Message { head: Request::Offer, body } };
    let mut withdrawn = pin!(withdrawn);
    loop {
        let holder = tokio::select! {
            found = find(link, subjects::find(address, &link.name), SEARCH_PATIENCE) => found?,
            () = &mut withdrawn => return Err(Failure::Withdrawn),
        };
        let mut exchange = link.exchange(subjects::hold(&holder, &link.name));
        let ending = tokio::select! {
            ending = offer.keep_with_holder(&mut exchange) => ending,
            () = &mut withdrawn => Err(Failure::Withdrawn),
        };
        exchange.say(&Request::End(offer.claim.clone()).into()).await;
        if let Ending::Settled(ruling) = ending? {
            return Ok(ruling);
        }
        sleep(HANDOVER_PAUSE).await;
    }
}

struct Offer<'a> {
    link: &'a Link,
    claim: Claim,
    message: Message<Request>,
}

enum Ending {
    Settled(Ruling),
    HolderLeft,
}

impl Offer<'_> {
    /// The ask stays with one holder through an interruption, so that no second person is shown it.
    async fn keep_with_holder(&self, exchange: &mut Exchange<'_>) -> Result<Ending, Failure> {
        let mut renewals = ticks(RENEWAL, RENEWAL);
        let mut silent_renewals = 0;
        let mut renewals_unconnected = 0;
        let mut was_missed = false;
        exchange.say(&self.message).await;
        loop {
            let heard = tokio::select! {
                heard = exchange.hear() => Some(heard),
                _ = renewals.tick() => None,
            };
            match heard {
                Some(Heard::Response(response)) => {
                    silent_renewals = 0;
                    was_missed = false;
                    if let Some(ending) = self.take(response, exchange).await? {
                        return Ok(ending);
                    }
                }
                Some(Heard::Nobody) if was_missed && self.link.is_steady() => return Ok(Ending::HolderLeft),
                Some(Heard::Nobody) => was_missed = true,
                None if !self.link.is_connected() => {
                    silent_renewals = 0;
                    renewals_unconnected += 1;
                    if renewals_unconnected > MOST_RENEWALS_UNCONNECTED {
                        return Err(Failure::NoServer);
                    }
                }
                None if silent_renewals >= MOST_SILENT_RENEWALS => return Ok(Ending::HolderLeft),
                None => {
                    silent_renewals += 1;
                    renewals_unconnected = 0;
                    exchange.say(&Request::Renew(self.claim.clone()).into()).await;
                }
            }
        }
    }

    async fn take(
        &self,
        response: Message<Response>,
        exchange: &Exchange<'_>,
    ) -> Result<Option<Ending>, Failure> {
        match response.head {
            Response::Held | Response::Found { .. } => {}
            Response::Unknown => exchange.say(&self.message).await,
            Response::Released => return Ok(Some(Ending::HolderLeft)),
            Response::Settled { digest, .. } | Response::Refused { digest, .. }
                if digest != self.claim.digest =>
            {
                self.link.drop_answer("it is for another ask");
            }
            Response::Refused { reason, .. } => return Err(Failure::Refused(reason)),
            Response::Settled { .. } => match wire::decode_ruling(&response.body) {
                Ok(ruling) => return Ok(Some(Ending::Settled(ruling))),
                Err(error) => self.link.drop_answer(error),
            },
        }
        Ok(None)
    }
}
