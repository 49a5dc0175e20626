//! One connection, which all of a process's asks share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, StatusCode, Subscriber};
use futures::StreamExt;
use parking_lot::Mutex;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::time::{Instant, timeout};

use super::message::{LARGEST_SETTLEMENT, Message, Request, Response};
use super::subjects;

/// After an interruption, the other side has this long to connect again too.
const RECOVERY: Duration = Duration::from_secs(5);
/// The client's queue fills while the server is away.
const QUEUE_PATIENCE: Duration = Duration::from_millis(250);
const UNREAD_REPLIES: usize = 64;

pub(super) type Warn = Box<dyn Fn(&str) + Send + Sync>;

pub(super) struct Link {
    pub client: Client,
    /// This side's name, as a token.
    pub name: String,
    reply_prefix: String,
    exchanges: Mutex<HashMap<String, Sender<Heard>>>,
    exchanges_opened: AtomicU64,
    interrupted: Mutex<Option<Instant>>,
    warn: Warn,
}

/// What comes back for a request.
pub(super) enum Heard {
    Response(Message<Response>),
    /// The server says that nobody is subscribed.
    Nobody,
}

/// Requests to one subject, and their responses. What arrives once it is dropped is late.
pub(super) struct Exchange<'a> {
    link: &'a Link,
    subject: String,
    reply: String,
    heard: Receiver<Heard>,
}

impl Link {
    pub(super) fn new(client: Client, name: &str, warn: Warn) -> Self {
        let name = subjects::token(name);
        Self {
            reply_prefix: format!("{}{}", subjects::replies(&name), unique_token(&client)),
            client,
            name,
            exchanges: Mutex::default(),
            exchanges_opened: AtomicU64::new(0),
            interrupted: Mutex::default(),
            warn,
        }
    }

    pub(super) fn warn(&self, message: &str) {
        (self.warn)(message);
    }

    pub(super) fn drop_answer(&self, cause: impl std::fmt::Display) {
        self.warn(&format!("an answer was dropped: {cause}"));
    }

    pub(super) fn reply_subject(&self, last_token: &str) -> String {
        format!("{}.{last_token}", self.reply_prefix)
    }

    pub(super) fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Whether the other side's absence means that it has gone.
    pub(super) fn is_steady(&self) -> bool {
        self.is_connected() && self.interrupted.lock().is_none_or(|time| time.elapsed() > RECOVERY)
    }

    /// How long the server has been away.
    pub(super) fn outage(&self) -> Duration {
        match *self.interrupted.lock() {
            Some(time) if !self.is_connected() => time.elapsed(),
            _ => Duration::ZERO,
        }
    }

    pub(super) fn note_interruption(&self) {
        *self.interrupted.lock() = Some(Instant::now());
    }

    pub(super) fn exchange(&self, subject: String) -> Exchange<'_> {
        let reply = self.reply_subject(&self.exchanges_opened.fetch_add(1, Ordering::Relaxed).to_string());
        let (tell, heard) = channel(UNREAD_REPLIES);
        self.exchanges.lock().insert(reply.clone(), tell);
        Exchange { link: self, subject, reply, heard }
    }

    pub(super) async fn respond(&self, subject: String, response: &Message<Response>) {
        if let Ok(bytes) = response.encode() {
            self.try_to(self.client.publish(subject, bytes.into())).await;
        }
    }

    /// A message that is not sent is as one that is lost on the way, which the next renewal makes good.
    async fn try_to(&self, publish: impl Future) {
        if self.is_connected() {
            let _ = timeout(QUEUE_PATIENCE, publish).await;
        }
    }

    /// Hands each reply to its exchange.
    pub(super) async fn route(self: Arc<Self>, mut replies: Subscriber) {
        while let Some(reply) = replies.next().await {
            let heard = match Message::decode(&reply.payload, LARGEST_SETTLEMENT) {
                _ if reply.status == Some(StatusCode::NO_RESPONDERS) => Heard::Nobody,
                Ok(response) => Heard::Response(response),
                Err(cause) => {
                    self.drop_answer(cause);
                    continue;
                }
            };
            let exchange = self.exchanges.lock().get(reply.subject.as_str()).cloned();
            let unheard = match exchange {
                Some(exchange) => exchange.try_send(heard).err().map(|error| error.into_inner()),
                None => Some(heard),
            };
            if let Some(heard) = unheard {
                self.discard(&heard);
            }
        }
    }

    /// A ruling that is sent again on request is no cause for a warning.
    fn discard(&self, heard: &Heard) {
        if let Heard::Response(Message { head: Response::Settled { again: false, .. }, .. }) = heard {
            self.drop_answer("it is late or repeated");
        }
    }
}

/// A token that no other connection or holder has. It is not a secret.
pub(super) fn unique_token(client: &Client) -> String {
    subjects::last_token(&client.new_inbox()).to_owned()
}

impl Exchange<'_> {
    pub(super) async fn say(&self, request: &Message<Request>) {
        if let Ok(bytes) = request.encode() {
            let client = &self.link.client;
            let publish = client.publish_with_reply(self.subject.clone(), self.reply.clone(), bytes.into());
            self.link.try_to(publish).await;
        }
    }

    pub(super) async fn hear(&mut self) -> Heard {
        self.heard.recv().await.unwrap_or(Heard::Nobody)
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        self.link.exchanges.lock().remove(&self.reply);
        while let Ok(heard) = self.heard.try_recv() {
            self.link.discard(&heard);
        }
    }
}
