//! Starting and stopping, and the single drain in flight.

use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::BoxFuture;
use futures::stream::{BoxStream, FuturesUnordered};
use futures::{FutureExt, StreamExt};
use futures_lite::future::{or, yield_now};
use parking_lot::Mutex;

use crate::ports::{Clock, PortError};

/// The inbox is drained this often even if nothing wakes it.
const POLL: Duration = Duration::from_secs(2);

/// All that the manager knows about an inbox.
pub trait InboxProcessor: Send + Sync {
    /// Starts serving. The stream yields whenever a drain may find something.
    fn open(&self) -> Result<BoxStream<'static, ()>, PortError>;

    /// Takes the asks that are new, and returns a future for each that sees it answered.
    fn drain(&self) -> Vec<BoxFuture<'static, ()>>;

    /// Stops serving.
    fn close(&self);

    /// Whether those futures end soon after [`close`](Self::close), having sent any answer that was already
    /// given. If not, they are dropped.
    fn winds_down(&self) -> bool {
        false
    }
}

/// The latest run.
#[derive(Default)]
struct Current {
    number: u64,
    /// Present while it runs. Dropping it stops the run.
    running: Option<oneshot::Sender<()>>,
}

struct Runs {
    processor: Arc<dyn InboxProcessor>,
    clock: Arc<dyn Clock>,
    current: Mutex<Current>,
    /// An earlier run holds this until it has let go of its asks.
    turn: futures::lock::Mutex<()>,
}

/// Owns the serving of one inbox.
pub struct ForwardingManager {
    runs: Arc<Runs>,
}

impl ForwardingManager {
    /// A manager that has not started.
    pub fn new(processor: Arc<dyn InboxProcessor>, clock: Arc<dyn Clock>) -> Self {
        let runs = Runs { processor, clock, current: Mutex::default(), turn: futures::lock::Mutex::new(()) };
        Self { runs: Arc::new(runs) }
    }

    /// Opens the inbox, and returns the future that serves it until [`stop`](Self::stop), or until it is
    /// dropped.
    ///
    /// If it is serving already, the future ends at once.
    pub fn start(&self) -> Result<BoxFuture<'static, ()>, PortError> {
        let mut current = self.runs.current.lock();
        if current.running.is_some() {
            return Ok(std::future::ready(()).boxed());
        }
        let wakes = self.runs.processor.open()?;
        let (running, stopped) = oneshot::channel();
        let number = current.number + 1;
        *current = Current { number, running: Some(running) };
        let runs = scopeguard::guard(Arc::clone(&self.runs), move |runs| runs.close(Some(number)));
        Ok(async move { runs.serve(wakes, stopped).await }.boxed())
    }

    /// Stops serving. Answers that have been given are still sent, and the other asks stay in the inbox.
    pub fn stop(&self) {
        self.runs.close(None);
    }
}

impl Drop for ForwardingManager {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Runs {
    fn close(&self, only: Option<u64>) {
        let mut current = self.current.lock();
        if only.is_none_or(|number| number == current.number) && current.running.take().is_some() {
            self.processor.close();
        }
    }

    async fn serve(&self, wakes: BoxStream<'static, ()>, stopped: oneshot::Receiver<()>) {
        // Wake-ups that come together need one drain.
        let mut wakes = wakes.chain(futures::stream::pending()).ready_chunks(1024);
        let mut answering = FuturesUnordered::new();
        let mut turn = None;
        let serving = async {
            turn = Some(self.turn.lock().await);
            loop {
                answering.extend(self.processor.drain());
                let answer_all = async {
                    while answering.next().await.is_some() {}
                    std::future::pending().await
                };
                let later = self.clock.sleep_until(self.clock.now() + POLL);
                or(answer_all, or(wakes.next().map(drop), later)).await;
                // A flood of asks must leave the executor time for other tasks.
                yield_now().await;
            }
        };
        or(stopped.map(drop), serving).await;
        if self.processor.winds_down() {
            while answering.next().await.is_some() {}
        }
        drop(answering);
    }
}
