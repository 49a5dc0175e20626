//! Answers the asks of other sessions: by this session's rules first, then by its own authorizers.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::{BoxFuture, Shared};
use futures::stream::{BoxStream, SelectAll};
use futures::{FutureExt, StreamExt, TryFutureExt};
use futures_lite::future::or;
use parking_lot::Mutex;

use super::InboxProcessor;
use crate::book::{Attendance, Origin};
use crate::case::Case;
use crate::ports::{Clock, PortError};
use crate::transport::{Deliveries, Delivery, Reply, Transport};
use crate::{ApprovalRequester, Ask, Event, Reporter, SessionJudge, Settlement};

/// How soon an answer that could not be sent is tried again.
const RETRY: Duration = Duration::from_millis(250);

type CloseAddress = Arc<dyn Fn(&str) + Send + Sync>;

/// Serves one session's addresses.
#[derive(Clone)]
pub struct ForwardedRequestServer {
    pub(crate) addresses: Arc<[String]>,
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) judge: Option<Arc<SessionJudge>>,
    /// An inbox for every project has no rules of its own.
    pub(crate) applies_rules: bool,
    pub(crate) requester: Arc<dyn ApprovalRequester>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) run: Arc<Mutex<Option<Run>>>,
    /// For a mailbox that stays open until it is told to close.
    pub(crate) close_address: Option<CloseAddress>,
}

/// The serving between one `open` and its `close`.
pub(crate) struct Run {
    deliveries: SelectAll<Deliveries>,
    arrived: Vec<Result<Delivery, PortError>>,
    /// Ends when `_running` is dropped.
    stopped: Shared<oneshot::Receiver<()>>,
    _running: oneshot::Sender<()>,
}

impl Run {
    fn receive(&mut self, context: &mut Context<'_>) {
        while let Poll::Ready(Some(arrival)) = self.deliveries.poll_next_unpin(context) {
            self.arrived.push(arrival);
        }
    }
}

impl ForwardedRequestServer {
    /// A transport that cannot start at once, as over a network, reports its failure through the stream.
    fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        let transport = Arc::clone(&self.transport);
        let address = address.to_owned();
        let mut starting = async move { transport.serve(&address).await }.boxed();
        (&mut starting).now_or_never().unwrap_or_else(|| Ok(starting.try_flatten_stream().boxed()))
    }

    async fn answer(self, Delivery { ask, reply }: Delivery, stopped: Shared<oneshot::Receiver<()>>) {
        let gone = || or(stopped.clone().map(drop), reply.withdrawn());
        let settled = AssertUnwindSafe(self.settle(&ask, gone())).catch_unwind().await;
        let settled = settled.unwrap_or_else(|_| Some(Settlement::unavailable("its authorizer failed")));
        let Some(settlement) = settled else { return };
        self.reporter.report(&Event::Served {
            ask: &ask,
            ruling: &settlement.ruling,
            settlement: &settlement,
        });
        if let Err(error) = reply.answer(&settlement).await {
            self.reporter.warn(&format!("an answer could not be sent, and will be tried again: {error}"));
            or(gone(), self.keep_answering(&*reply, &settlement)).await;
        }
    }

    async fn keep_answering(&self, reply: &dyn Reply, settlement: &Settlement) {
        loop {
            self.clock.sleep_until(self.clock.now() + RETRY).await;
            if reply.answer(settlement).await.is_ok() {
                return;
            }
        }
    }

    async fn settle(&self, ask: &Ask, gone: impl Future<Output = ()>) -> Option<Settlement> {
        if ask.forwarded_by.iter().any(|session| session == self.reporter.session()) {
            return Some(Settlement::unavailable("the sessions name each other as parent, which is a cycle"));
        }
        let Some(judge) = &self.judge else {
            return or(self.requester.settle(ask).map(Some), gone.map(|()| None)).await;
        };
        let case = if self.applies_rules { Case::of_forwarded(judge, ask) } else { None };
        let attendance =
            Attendance { judge, requester: &*self.requester, ask, case, origin: Origin::Forwarded };
        Some(attendance.run(gone).await?.settlement)
    }
}

impl InboxProcessor for ForwardedRequestServer {
    fn open(&self) -> Result<BoxStream<'static, ()>, PortError> {
        let deliveries: Result<_, _> = self.addresses.iter().map(|address| self.serve(address)).collect();
        let deliveries = deliveries.inspect_err(|_| self.close())?;
        let (running, stopped) = oneshot::channel();
        *self.run.lock() =
            Some(Run { deliveries, arrived: Vec::new(), stopped: stopped.shared(), _running: running });
        let run = Arc::clone(&self.run);
        let arrivals = futures::stream::poll_fn(move |context| {
            let mut run = run.lock();
            let Some(run) = run.as_mut() else { return Poll::Ready(None) };
            let before = run.arrived.len();
            run.receive(context);
            if run.arrived.len() > before { Poll::Ready(Some(())) } else { Poll::Pending }
        });
        Ok(arrivals.boxed())
    }

    fn drain(&self) -> Vec<BoxFuture<'static, ()>> {
        let taken = self.run.lock().as_mut().map(|run| {
            run.receive(&mut Context::from_waker(Waker::noop()));
            (std::mem::take(&mut run.arrived), run.stopped.clone())
        });
        let Some((arrived, stopped)) = taken else { return Vec::new() };
        let warn =
            |error: &PortError| self.reporter.warn(&format!("a forwarded request was dropped: {error}"));
        let mut deliveries: Vec<Delivery> =
            arrived.into_iter().filter_map(|arrival| arrival.inspect_err(warn).ok()).collect();
        deliveries.sort_by_key(|delivery| delivery.ask.created_at);
        deliveries
            .into_iter()
            .map(|delivery| self.clone().answer(delivery, stopped.clone()).boxed())
            .collect()
    }

    fn close(&self) {
        let run = self.run.lock().take();
        drop(run);
        if let Some(close_address) = &self.close_address {
            self.addresses.iter().for_each(|address| close_address(address));
        }
    }

    fn winds_down(&self) -> bool {
        true
    }
}
