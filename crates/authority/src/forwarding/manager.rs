//! Starting and stopping, and the single drain in flight.

use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::BoxFuture;
use futures::stream::{BoxStream, FuturesUnordered};
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;

use crate::ports::{Clock, PortError};
use crate::sync::{OnDrop, first, yield_now};

/// The inbox is drained this often even if nothing wakes it.
const POLL: Duration = Duration::from_secs(2);

/// All that the manager knows about an inbox.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait InboxProcessor: Send + Sync {
    /// Starts serving. The stream yields whenever a drain may find something.
    fn open(&self) -> Result<BoxStream<'static, ()>, PortError>;

    /// Takes the asks that are new, and returns a future for each that sees it answered.
    fn drain(&self) -> Vec<BoxFuture<'static, ()>>;

    /// Stops serving.
    fn close(&self);
}

/// The run in progress: its number, and what stops it when dropped.
type Current = Arc<Mutex<(u64, Option<oneshot::Sender<()>>)>>;

/// Owns the serving of one inbox.
pub struct ForwardingManager {
    processor: Arc<dyn InboxProcessor>,
    clock: Arc<dyn Clock>,
    current: Current,
    turn: Arc<async_lock::Mutex<()>>,
}

impl ForwardingManager {
    /// A manager that has not started.
    pub fn new(processor: Arc<dyn InboxProcessor>, clock: Arc<dyn Clock>) -> Self {
        Self { processor, clock, current: Arc::default(), turn: Arc::default() }
    }

    /// Opens the inbox, and returns the future that serves it until [`stop`](Self::stop), or until it is dropped.
    ///
    /// If it is serving already, the future ends at once.
    pub fn start(&self) -> Result<BoxFuture<'static, ()>, PortError> {
        let mut current = self.current.lock();
        if current.1.is_some() {
            return Ok(std::future::ready(()).boxed());
        }
        let wakes = self.processor.open()?;
        let (stop, stopped) = oneshot::channel();
        *current = (current.0 + 1, Some(stop));

        let (run, shared, processor) = (current.0, Arc::clone(&self.current), Arc::clone(&self.processor));
        let close = OnDrop::new(move || close_run(&shared, &*processor, Some(run)));
        let (processor, clock, turn) =
            (Arc::clone(&self.processor), Arc::clone(&self.clock), Arc::clone(&self.turn));
        let serving = async move {
            // An earlier run holds the turn until it has let go of its asks.
            let _turn = turn.lock().await;
            serve(&*processor, &*clock, wakes).await;
        };
        Ok(async move {
            let _close = close;
            first(stopped.map(drop), serving).await;
        }
        .boxed())
    }

    /// Stops serving. Asks that are unanswered stay in the inbox.
    pub fn stop(&self) {
        close_run(&self.current, &*self.processor, None);
    }
}

impl Drop for ForwardingManager {
    fn drop(&mut self) {
        self.stop();
    }
}

fn close_run(current: &Current, processor: &dyn InboxProcessor, only: Option<u64>) {
    let mut current = current.lock();
    if only.is_none_or(|run| run == current.0) && current.1.take().is_some() {
        processor.close();
    }
}

async fn serve(processor: &dyn InboxProcessor, clock: &dyn Clock, wakes: BoxStream<'static, ()>) {
    // Wake-ups that come together need one drain.
    let mut wakes = wakes.chain(futures::stream::pending()).ready_chunks(1024);
    let mut answering = FuturesUnordered::new();
    loop {
        answering.extend(processor.drain());
        let answer_all = async {
            while answering.next().await.is_some() {}
            std::future::pending().await
        };
        first(answer_all, first(wakes.next().map(drop), clock.sleep_until(clock.now() + POLL))).await;
        yield_now().await;
    }
}
