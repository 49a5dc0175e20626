//! Starts and stops the one loop that takes asks from the transport.

use std::sync::Arc;
use std::task::Poll;

use futures::channel::oneshot;
use futures::future::{BoxFuture, Shared};
use futures::stream::{FuturesUnordered, SelectAll};
use futures::{FutureExt, StreamExt};
use futures_lite::future::{or, yield_now};
use parking_lot::Mutex;

use super::ForwardedRequestServer;
use crate::ports::{Deliveries, PortError};

/// The most asks that are taken, and put in the order of their age, in one go.
const BATCH: usize = 1024;

/// The serving between one start and its stop.
struct Run {
    number: u64,
    /// These are kept here, and not in the loop, so that a stop frees the addresses at once.
    deliveries: SelectAll<Deliveries>,
    /// Dropping it ends the loop.
    _running: oneshot::Sender<()>,
}

#[derive(Default)]
struct State {
    started: u64,
    run: Option<Run>,
}

struct Runs {
    server: ForwardedRequestServer,
    state: Mutex<State>,
    /// An earlier run holds this until it has let go of its asks.
    turn: futures::lock::Mutex<()>,
}

/// Owns the serving of one session's addresses.
pub(crate) struct ForwardingManager {
    runs: Arc<Runs>,
}

impl ForwardingManager {
    pub(crate) fn new(server: ForwardedRequestServer) -> Self {
        Self { runs: Arc::new(Runs { server, state: Mutex::default(), turn: futures::lock::Mutex::new(()) }) }
    }

    /// Opens the addresses, and returns the future that serves them until it is stopped or dropped.
    ///
    /// If it is serving already, the future ends at once.
    pub(crate) fn start(&self) -> Result<BoxFuture<'static, ()>, PortError> {
        let mut state = self.runs.state.lock();
        if state.run.is_some() {
            return Ok(std::future::ready(()).boxed());
        }
        let deliveries = self.runs.server.open()?;
        let (running, stopped) = oneshot::channel();
        state.started += 1;
        let number = state.started;
        state.run = Some(Run { number, deliveries, _running: running });
        let runs =
            scopeguard::guard(Arc::clone(&self.runs), move |runs| runs.stop(|run| run.number == number));
        Ok(async move { runs.serve(number, stopped.shared()).await }.boxed())
    }

    /// Stops serving. Answers that have been given are still sent, and the other asks go back to the transport.
    pub(crate) fn stop(&self) {
        self.runs.stop(|_| true);
    }
}

impl Drop for ForwardingManager {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Runs {
    fn stop(&self, is_meant: impl FnOnce(&mut Run) -> bool) {
        let run = self.state.lock().run.take_if(is_meant);
        drop(run);
    }

    async fn serve(&self, number: u64, stopped: Shared<oneshot::Receiver<()>>) {
        let Some(_turn) = or(stopped.clone().map(|_| None), self.turn.lock().map(Some)).await else { return };
        let arrivals = futures::stream::poll_fn(|context| match &mut self.state.lock().run {
            Some(run) if run.number == number => run.deliveries.poll_next_unpin(context),
            _ => Poll::Ready(None),
        });
        let mut arrivals = arrivals.chain(futures::stream::pending()).ready_chunks(BATCH);
        let mut answering = FuturesUnordered::new();
        loop {
            let answer_all = async {
                while answering.next().await.is_some() {}
                std::future::pending().await
            };
            let next = or(stopped.clone().map(|_| None), or(answer_all, arrivals.next()));
            let Some(arrived) = next.await else { break };
            let deliveries = self.server.oldest_first(arrived).into_iter();
            answering.extend(deliveries.map(|it| self.server.answer(it, stopped.clone()).boxed()));
            // A flood of asks must leave the executor time for other tasks.
            yield_now().await;
        }
        while answering.next().await.is_some() {}
    }
}
