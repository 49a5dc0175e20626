//! Answers the asks of other sessions: by this session's rules first, then by its own authorizer.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use parking_lot::Mutex;

use super::InboxProcessor;
use crate::ports::{Clock, Inbox, PortError};
use crate::sync::{OnDrop, first};
use crate::{ApprovalRequester, Ask, Event, Reporter, Ruling, SessionJudge};

/// How often a claimed ask checks that its sender is alive, and tries again to send its answer.
const RECHECK: Duration = Duration::from_millis(250);

/// An address and an ask's id.
type Key = (String, String);

/// Serves one session's addresses.
#[derive(Clone)]
pub struct ForwardedRequestServer {
    addresses: Arc<[String]>,
    inbox: Arc<dyn Inbox>,
    judge: Option<Arc<SessionJudge>>,
    requester: Arc<dyn ApprovalRequester>,
    clock: Arc<dyn Clock>,
    reporter: Arc<Reporter>,
    /// The claimed asks. Dropping a sender withdraws its ask.
    claimed: Arc<Mutex<HashMap<Key, Option<oneshot::Sender<()>>>>>,
}

impl ForwardedRequestServer {
    /// Without a `judge`, as for the general inbox, every ask goes to `requester`.
    pub fn new(
        addresses: Vec<String>,
        inbox: Arc<dyn Inbox>,
        judge: Option<Arc<SessionJudge>>,
        requester: Arc<dyn ApprovalRequester>,
        clock: Arc<dyn Clock>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self {
            addresses: addresses.into(),
            inbox,
            judge,
            requester,
            clock,
            reporter,
            claimed: Arc::default(),
        }
    }

    fn claim(&self, key: Key) -> Option<(Duration, BoxFuture<'static, ()>)> {
        let dropped =
            |error: &PortError| self.reporter.warn(&format!("a forwarded request was dropped: {error}"));
        let ask = self.inbox.claim(&key.0, &key.1).inspect_err(dropped).ok()??;
        let (withdraw, withdrawn) = oneshot::channel();
        self.claimed.lock().insert(key.clone(), Some(withdraw));
        let (server, released) = (self.clone(), key.clone());
        let release = OnDrop::new(move || {
            server.inbox.release(&released.0, &released.1);
            server.claimed.lock().remove(&released);
        });
        let (server, created_at) = (self.clone(), ask.created_at);
        let serving = async move {
            let _release = release;
            first(first(withdrawn.map(drop), server.until_unwanted(&key)), server.answer(&key, &ask)).await;
        };
        Some((created_at, serving.boxed()))
    }

    async fn until_unwanted(&self, (address, id): &Key) {
        while self.inbox.is_wanted(address, id) {
            self.clock.sleep_until(self.clock.now() + RECHECK).await;
        }
    }

    async fn answer(&self, (address, id): &Key, ask: &Ask) {
        let ruling = AssertUnwindSafe(self.rule_on(ask)).catch_unwind().await;
        let ruling = ruling.unwrap_or_else(|_| Ruling::Unavailable("its authorizer failed".to_owned()));
        self.reporter.report(&Event::Served { ask, ruling: &ruling });
        let mut warned = false;
        while let Err(error) = self.inbox.answer(address, id, &ruling) {
            if !std::mem::replace(&mut warned, true) {
                self.reporter.warn(&format!("an answer could not be sent, and will be tried again: {error}"));
            }
            self.clock.sleep_until(self.clock.now() + RECHECK).await;
        }
    }

    async fn rule_on(&self, ask: &Ask) -> Ruling {
        if ask.forwarded_by.iter().any(|session| session == self.reporter.session()) {
            return Ruling::Unavailable(
                "the sessions name each other as parent, which is a cycle".to_owned(),
            );
        }
        match &self.judge {
            Some(judge) => {
                first(judge.grants().until(|| judge.settle(ask)), self.requester.request(ask)).await
            }
            None => self.requester.request(ask).await,
        }
    }
}

impl InboxProcessor for ForwardedRequestServer {
    fn open(&self) -> Result<BoxStream<'static, ()>, PortError> {
        let streams: Result<Vec<_>, PortError> =
            self.addresses.iter().map(|address| self.inbox.open(address)).collect();
        Ok(Box::pin(futures::stream::select_all(streams.inspect_err(|_| self.close())?)))
    }

    fn drain(&self) -> Vec<BoxFuture<'static, ()>> {
        let at = |address: &String| {
            self.inbox.waiting(address).into_iter().map(|id| (address.clone(), id)).collect::<Vec<Key>>()
        };
        let mut waiting: Vec<Key> = self.addresses.iter().flat_map(at).collect();
        {
            let mut claimed = self.claimed.lock();
            let present: HashSet<&Key> = waiting.iter().collect();
            claimed
                .iter_mut()
                .filter(|(key, _)| !present.contains(key))
                .for_each(|(_, withdraw)| *withdraw = None);
            waiting.retain(|key| !claimed.contains_key(key));
        }
        let mut new: Vec<_> = waiting.into_iter().filter_map(|key| self.claim(key)).collect();
        new.sort_by_key(|(created_at, _)| *created_at);
        new.into_iter().map(|(_, serving)| serving).collect()
    }

    fn close(&self) {
        self.addresses.iter().for_each(|address| self.inbox.close(address));
    }
}
