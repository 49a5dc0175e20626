//! What every [`Transport`] must do, as checks that run under any executor.
//!
//! ```
//! use sayso_authority::memory::MemoryMailbox;
//! use sayso_authority::transport::contract;
//!
//! let mailbox = MemoryMailbox::default();
//! futures::executor::block_on(contract::check(&mailbox, [&mailbox, &mailbox]))?;
//! # Ok::<(), contract::Breach>(())
//! ```

use std::pin::pin;
use std::sync::Arc;

use futures::StreamExt;
use futures::future::{join, join_all};
use futures_lite::FutureExt;
use sayso_domain::{Action, EffectKind, Grant, NoFiles, Policy, Rule, Ruleset, ToolCall, Workspace};

use super::{Deliveries, Delivery, Transport};
use crate::assembly::{Description, Ports};
use crate::memory::{CountingIds, VirtualClock};
use crate::ports::PortError;
use crate::session::Session;
use crate::vocabulary::{Ask, Decider, Lifetime, LoadedPolicy, Preview, Remember, Ruling};

/// A promise of the port that an adapter has broken.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Breach {
    /// It did not do this.
    #[error("the transport breaks this promise: {0}")]
    Promise(&'static str),
    /// It failed where it should have worked.
    #[error("the transport failed: {0}")]
    Failure(#[from] PortError),
}

/// Checks that `sender` and two `servers`, which reach each other, keep the contract. All three may be one
/// value.
///
/// A broken adapter can make this wait for ever, so the caller sets a timeout.
pub async fn check(sender: &dyn Transport, servers: [&dyn Transport; 2]) -> Result<(), Breach> {
    let ask = sample_ask().await?;
    carries_everything(sender, servers[0], &ask).await?;
    withdraws(sender, servers[0], &ask).await?;
    notices_a_server_leave(sender, servers[0], &ask).await?;
    passes_on_a_dropped_ask(sender, servers, &ask).await?;
    answers_each_ask_once(sender, servers, &ask).await
}

fn promise(holds: bool, what: &'static str) -> Result<(), Breach> {
    if holds { Ok(()) } else { Err(Breach::Promise(what)) }
}

/// An ask with every kind of access in it, as it is when it is sent.
async fn sample_ask() -> Result<Ask, Breach> {
    let rules = Ruleset::from_iter([Rule::new("bash", "cp *", Action::Ask).with_reason("it copies")]);
    let policy = LoadedPolicy::new(Policy::compose(vec![rules.into()], Workspace::new("/project")));
    let ports = Ports::new(
        Arc::new(Arc::new(policy)),
        Arc::new(NoFiles),
        Arc::new(VirtualClock::default()),
        Arc::new(CountingIds::default()),
    );
    let description = Description { host: Some("a host".to_owned()), ..Description::new("child") };
    let call = ToolCall::shell("A=1 timeout 5 cp *.rs \"$d\" /etc | tail; $EDITOR");
    let outcome = Session::assemble(description, ports).gate(&call).await;
    let mut ask = outcome.ask().ok_or(Breach::Promise("the sample call asks"))?.clone();
    ask.identity.clear();
    ask.forwarded_by.push("child".to_owned());
    ask.preview = Some(Preview::Change { before: "a\n".to_owned(), after: "b\u{1b}".to_owned() });
    Ok(ask)
}

fn numbered(ask: &Ask, number: usize) -> Ask {
    Ask { id: format!("{}-{number}", ask.id), ..ask.clone() }
}

async fn next(deliveries: &mut Deliveries) -> Result<Delivery, Breach> {
    Ok(deliveries.next().await.ok_or(Breach::Promise("the stream of deliveries never ends"))??)
}

/// Runs `work` while `deliveries` is polled, as a server does. Nothing may arrive meanwhile.
async fn serving<T>(deliveries: &mut Deliveries, work: impl Future<Output = T>) -> Result<T, Breach> {
    let stray =
        async { next(deliveries).await.and(Err(Breach::Promise("one server at a time holds an ask"))) };
    async { Ok(work.await) }.or(stray).await
}

/// Drives `sending` until its ask has reached `deliveries`.
async fn arrival(
    sending: impl Future<Output = Result<Ruling, PortError>>,
    deliveries: &mut Deliveries,
) -> Result<Delivery, Breach> {
    let early = async { Err(sending.await.map_or_else(Breach::from, |_| Breach::Promise("an ask waits"))) };
    early.or(next(deliveries)).await
}

async fn carries_everything(sender: &dyn Transport, server: &dyn Transport, ask: &Ask) -> Result<(), Breach> {
    let address = "a parent/../é.*>";
    promise(!sender.has_server(address).await, "an address that nobody serves has no server")?;
    let mut deliveries = server.serve(address).await?;
    promise(serving(&mut deliveries, sender.has_server(address)).await?, "a served address has a server")?;
    promise(!serving(&mut deliveries, sender.has_server("other")).await?, "addresses are kept apart")?;

    let grants = vec![
        Grant::exact("bash", "rm *"),
        Grant::new("bash", "git *").with_effects(EffectKind::Record.into()),
    ];
    let remember = Some(Remember::new(Lifetime::Project, grants));
    let rulings = [
        Ruling::allow_by(Decider::Person, remember),
        Ruling::allow_by(Decider::Yolo, None),
        Ruling::deny_by(Decider::Link("judge".to_owned()), Some("no".to_owned())),
        Ruling::deny_by(Decider::Person, None),
        Ruling::Unavailable("nobody".to_owned()),
        Ruling::TimedOut,
    ];
    for (number, mut ruling) in rulings.into_iter().enumerate() {
        let ask = numbered(ask, number);
        ruling.sign("parent", Some("ada"), &ask);
        let mut sending = pin!(sender.send(address, &ask));
        let delivery = arrival(&mut sending, &mut deliveries).await?;
        promise(delivery.ask == ask, "an ask arrives whole")?;
        let answer_twice = async {
            delivery.reply.answer(&ruling).await?;
            delivery.reply.answer(&Ruling::allow()).await
        };
        let (answered, received) = serving(&mut deliveries, join(answer_twice, sending)).await?;
        answered?;
        promise(received? == ruling, "the first ruling comes back whole")?;
    }
    Ok(())
}

async fn withdraws(sender: &dyn Transport, server: &dyn Transport, ask: &Ask) -> Result<(), Breach> {
    let mut deliveries = server.serve("withdrawing").await?;
    let delivery = arrival(sender.send("withdrawing", ask), &mut deliveries).await?;
    serving(&mut deliveries, delivery.reply.withdrawn()).await?;
    Ok(delivery.reply.answer(&Ruling::allow()).await?)
}

async fn notices_a_server_leave(
    sender: &dyn Transport,
    server: &dyn Transport,
    ask: &Ask,
) -> Result<(), Breach> {
    for answers in [true, false] {
        let ask = numbered(ask, answers.into());
        let mut deliveries = server.serve("leaving").await?;
        let mut sending = pin!(sender.send("leaving", &ask));
        let delivery = arrival(&mut sending, &mut deliveries).await?;
        drop(deliveries);
        let leave =
            async move { if answers { delivery.reply.answer(&Ruling::allow()).await } else { Ok(()) } };
        let (received, left) = join(sending, leave).await;
        left?;
        promise(received.is_ok() == answers, "a server that leaves gives its last answer, or an error")?;
    }
    Ok(())
}

async fn passes_on_a_dropped_ask(
    sender: &dyn Transport,
    servers: [&dyn Transport; 2],
    ask: &Ask,
) -> Result<(), Breach> {
    let mut first = servers[0].serve("passing").await?;
    let mut sending = pin!(sender.send("passing", ask));
    let held = arrival(&mut sending, &mut first).await?;
    let mut second = servers[1].serve("passing").await?;
    drop(first);
    drop(held);
    let delivery = arrival(&mut sending, &mut second).await?;
    let allow = Ruling::allow();
    let (answered, received) = serving(&mut second, join(delivery.reply.answer(&allow), sending)).await?;
    answered?;
    promise(received? == allow, "an ask that one server drops is answered by another")
}

async fn answers_each_ask_once(
    sender: &dyn Transport,
    servers: [&dyn Transport; 2],
    ask: &Ask,
) -> Result<(), Breach> {
    let asks: Vec<Ask> = (0..40).map(|number| numbered(ask, number)).collect();
    let both = [servers[0].serve("shared").await?, servers[1].serve("shared").await?];
    let mut deliveries = futures::stream::select_all(both).boxed();
    let mut seen = Vec::new();
    let answer_all = async {
        loop {
            let Delivery { ask, reply } = next(&mut deliveries).await?;
            promise(!seen.contains(&ask.id), "an ask is delivered once")?;
            reply.answer(&Ruling::deny(&ask.id)).await?;
            seen.push(ask.id);
        }
    };
    let send_all =
        async { Ok::<_, Breach>(join_all(asks.iter().map(|ask| sender.send("shared", ask))).await) };
    for (ask, received) in asks.iter().zip(send_all.or(answer_all).await?) {
        promise(received? == Ruling::deny(&ask.id), "each ask gets its own answer")?;
    }
    Ok(())
}
