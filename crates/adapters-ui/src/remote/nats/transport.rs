//! The transport, and the thread on which its connection lives.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use sayso_authority::ports::PortError;
use sayso_authority::transport::{Deliveries, Transport};
use sayso_authority::{Ask, Ruling};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::connect::{Connected, connect};
use super::holding::Holder;
use super::link::{Link, Warn};
use super::{Error, Settings, outgoing, sending, subjects};

/// A session looks for two inboxes in turn, and must know within two seconds.
const PRESENCE_PATIENCE: Duration = Duration::from_millis(900);
const CLOSING_PATIENCE: Duration = Duration::from_millis(500);

/// A [`Transport`] through a NATS server. It has a thread of its own, and so works under any executor.
///
/// It masks an ask's secrets, and connects again by itself. Dropping it ends its asks and its serving.
pub struct Nats {
    link: Arc<Link>,
    runtime: Handle,
    can_answer: bool,
    includes_guarded: bool,
    notes_senders: bool,
    running: Mutex<Option<Running>>,
}

struct Running {
    /// Each task has a clone. The thread ends soon after this one is dropped.
    busy: mpsc::Sender<()>,
    _stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl Nats {
    /// Blocks until the server has accepted the account. `warn` is told of interruptions and dropped answers.
    pub fn connect(settings: &Settings, warn: impl Fn(&str) + Send + Sync + 'static) -> Result<Self, Error> {
        let (report, connected) = std::sync::mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        let (busy, idle) = mpsc::channel(1);
        let own_settings = settings.clone();
        let thread = std::thread::Builder::new().name("sayso-nats".to_owned()).spawn(move || {
            // The caller waits for one report, so sending it cannot fail.
            match start(&own_settings, Box::new(warn)) {
                Ok((runtime, connected)) => {
                    let link = Arc::clone(&connected.link);
                    let _ = report.send(Ok((runtime.handle().clone(), connected)));
                    runtime.block_on(run_until(stopped, idle, &link));
                    // A look-up of the server's name may still be blocking.
                    runtime.shutdown_background();
                }
                Err(error) => drop(report.send(Err(error))),
            }
        })?;
        let (runtime, Connected { link, can_answer }) = connected.recv().map_err(std::io::Error::other)??;
        Ok(Self {
            link,
            runtime,
            can_answer,
            includes_guarded: settings.include_guarded,
            notes_senders: settings.note_senders,
            running: Mutex::new(Some(Running { busy, _stop: stop, thread })),
        })
    }

    /// Whether the server lets this account answer its own asks. An agent's account should not be able to.
    pub fn can_answer(&self) -> bool {
        self.can_answer
    }

    /// Sends the last answers and withdrawals, and disconnects. It blocks for a second at most.
    pub fn close(&self) {
        let thread = self.running.lock().take().map(|running| running.thread);
        if let Some(thread) = thread {
            // A thread that failed has nothing left to send.
            let _ = thread.join();
        }
    }

    /// Runs a task on the connection's thread, and waits for what it reports.
    async fn perform<T, Task>(&self, task: impl FnOnce(oneshot::Sender<T>) -> Task) -> Result<T, PortError>
    where
        Task: Future<Output = ()> + Send + 'static,
    {
        let closed = || PortError::new("the connection to NATS is closed");
        let busy = self.running.lock().as_ref().map(|running| running.busy.clone()).ok_or_else(closed)?;
        let (report, reported) = oneshot::channel();
        let task = task(report);
        self.runtime.spawn(async move {
            task.await;
            drop(busy);
        });
        reported.await.map_err(|_| closed())
    }
}

fn start(settings: &Settings, warn: Warn) -> Result<(Runtime, Connected), Error> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let connected = runtime.block_on(connect(settings, warn))?;
    Ok((runtime, connected))
}

async fn run_until(stopped: oneshot::Receiver<()>, mut idle: mpsc::Receiver<()>, link: &Link) {
    // Each of these ends one way or another, and what is left unsaid then runs out at the other side.
    let _ = stopped.await;
    let _ = timeout(CLOSING_PATIENCE, idle.recv()).await;
    let _ = timeout(CLOSING_PATIENCE, link.client.flush()).await;
}

impl std::fmt::Debug for Nats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Nats").field("name", &self.link.name).finish_non_exhaustive()
    }
}

// A report fails only if the caller has stopped waiting for it.
#[async_trait]
impl Transport for Nats {
    async fn has_server(&self, address: &str) -> bool {
        let link = Arc::clone(&self.link);
        let subject = subjects::find(address, &link.name);
        let found = self.perform(|report| async move {
            let _ = report.send(sending::find(&link, subject, PRESENCE_PATIENCE).await.is_ok());
        });
        found.await.unwrap_or(false)
    }

    async fn send(&self, address: &str, ask: &Ask) -> Result<Ruling, PortError> {
        if ask.person_only && !self.includes_guarded {
            return Err(PortError::new("a guarded or locked ask is answered on its own machine only"));
        }
        let link = Arc::clone(&self.link);
        let address = address.to_owned();
        let ask = outgoing::without_secrets(ask);
        let sent = self.perform(|mut report| async move {
            let result = sending::send(&link, &address, &ask, report.closed()).await;
            let _ = report.send(result);
        });
        Ok(sent.await??)
    }

    async fn serve(&self, address: &str) -> Result<Deliveries, PortError> {
        let (holder, deliveries) = Holder::new(Arc::clone(&self.link), self.notes_senders);
        let address = address.to_owned();
        let started = self.perform(|report| async move {
            holder.run(&address, |result| drop(report.send(result))).await;
        });
        started.await??;
        Ok(deliveries)
    }
}
