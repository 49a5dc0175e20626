//! Answers the asks of other sessions: by this session's rules first, then by its own authorizers.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::Shared;
use futures::stream::SelectAll;
use futures::{FutureExt, StreamExt, TryFutureExt};
use futures_lite::future::or;

use crate::case::Case;
use crate::judge::SessionJudge;
use crate::ports::{ApprovalRequester, Clock, Deliveries, Delivery, PortError, Reply, Transport};
use crate::reporter::Reporter;
use crate::vocabulary::{Ask, Event, Ruling};
use crate::waiting::{Origin, WaitingAsk};

/// How soon an answer that could not be sent is tried again.
const RETRY: Duration = Duration::from_millis(250);

/// Serves one session's addresses.
pub struct ForwardedRequestServer {
    pub(crate) addresses: Vec<String>,
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) judge: Arc<SessionJudge>,
    /// An inbox for every project has no rules of its own.
    pub(crate) applies_rules: bool,
    pub(crate) requester: Arc<dyn ApprovalRequester>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
}

impl ForwardedRequestServer {
    /// The asks for all of its addresses, which are served for as long as the stream lives.
    pub(super) fn open(&self) -> Result<SelectAll<Deliveries>, PortError> {
        self.addresses.iter().map(|address| self.serve(address)).collect()
    }

    /// The asks among `arrived`. What could not be read is reported.
    pub(super) fn oldest_first(&self, arrived: Vec<Result<Delivery, PortError>>) -> Vec<Delivery> {
        let warn =
            |error: &PortError| self.reporter.warn(&format!("a forwarded request was dropped: {error}"));
        let mut deliveries: Vec<Delivery> =
            arrived.into_iter().filter_map(|arrival| arrival.inspect_err(warn).ok()).collect();
        deliveries.sort_by_key(|delivery| delivery.ask.created_at);
        deliveries
    }

    /// A transport that cannot start at once, as over a network, reports its failure through the stream.
    fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        let transport = Arc::clone(&self.transport);
        let address = address.to_owned();
        let mut starting = async move { transport.serve(&address).await }.boxed();
        (&mut starting).now_or_never().unwrap_or_else(|| Ok(starting.try_flatten_stream().boxed()))
    }

    pub(super) async fn answer(
        &self,
        Delivery { ask, reply }: Delivery,
        stopped: Shared<oneshot::Receiver<()>>,
    ) {
        let gone = || or(stopped.clone().map(drop), reply.withdrawn());
        let settled = AssertUnwindSafe(self.settle(&ask, gone())).catch_unwind().await;
        let settled = settled.unwrap_or_else(|_| Some(Ruling::unavailable("its authorizer failed")));
        let Some(ruling) = settled else { return };
        self.reporter.report(&Event::Served { ask: &ask, ruling: &ruling });
        if let Err(error) = reply.answer(&ruling).await {
            self.reporter.warn(&format!("an answer could not be sent, and will be tried again: {error}"));
            or(gone(), self.keep_answering(&*reply, &ruling)).await;
        }
    }

    async fn keep_answering(&self, reply: &dyn Reply, ruling: &Ruling) {
        loop {
            self.clock.sleep_until(self.clock.now() + RETRY).await;
            if reply.answer(ruling).await.is_ok() {
                return;
            }
        }
    }

    async fn settle(&self, ask: &Ask, gone: impl Future<Output = ()>) -> Option<Ruling> {
        if ask.forwarded_by.iter().any(|session| session == self.reporter.session()) {
            return Some(Ruling::unavailable("the sessions name each other as parent, which is a cycle"));
        }
        let judge = &*self.judge;
        let case = if self.applies_rules { Case::of_forwarded(judge, ask) } else { None };
        let waiting = WaitingAsk { judge, requester: &*self.requester, ask, case, origin: Origin::Forwarded };
        waiting.run(gone).await.map(|(ruling, _)| ruling)
    }
}
