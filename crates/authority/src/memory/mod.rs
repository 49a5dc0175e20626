//! Adapters that keep everything in memory: for subagents in one process, and for tests.

mod clock;
mod mailbox;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::BoxStream;
use parking_lot::Mutex;
use sayso_domain::Grant;

pub use clock::VirtualClock;
pub use mailbox::MemoryMailbox;

use crate::ports::{FileText, GrantQuery, GrantStore, IdSource, PolicySource, PortError, Variables};
use crate::vocabulary::{LoadedPolicy, Owner};

/// Grants that last as long as this value.
#[derive(Debug, Default)]
pub struct MemoryGrants {
    by_owner: Mutex<BTreeMap<Owner, Vec<Grant>>>,
    watchers: Mutex<Vec<UnboundedSender<()>>>,
}

#[async_trait]
impl GrantStore for MemoryGrants {
    fn grants(&self, query: GrantQuery<'_>) -> Result<Vec<Grant>, PortError> {
        Ok(self.by_owner.lock().get(query.owner).cloned().unwrap_or_default())
    }

    async fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError> {
        let mut by_owner = self.by_owner.lock();
        let held = by_owner.entry(owner.clone()).or_default();
        for grant in grants {
            if let Err(at) = held.binary_search_by_key(&(grant, grant.effects), |it| (it, it.effects)) {
                held.insert(at, grant.clone());
            }
        }
        drop(by_owner);
        self.watchers.lock().retain(|watcher| watcher.unbounded_send(()).is_ok());
        Ok(())
    }

    async fn clear(&self, owner: &Owner) -> Result<(), PortError> {
        self.by_owner.lock().remove(owner);
        Ok(())
    }

    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        let (watcher, changes) = unbounded();
        let mut watchers = self.watchers.lock();
        watchers.retain(|watcher| !watcher.is_closed());
        watchers.push(watcher);
        Some(changes.boxed())
    }
}

/// A policy that never changes, and is the same for every agent.
impl PolicySource for Arc<LoadedPolicy> {
    fn current(&self, _agent: Option<String>) -> Arc<LoadedPolicy> {
        Arc::clone(self)
    }

    fn changes(&self, _agent: Option<String>) -> Option<BoxStream<'static, ()>> {
        Some(futures::stream::empty().boxed())
    }
}

impl Variables for BTreeMap<String, String> {
    fn variable(&self, name: &str) -> Option<String> {
        self.get(name).filter(|value| !value.trim().is_empty()).cloned()
    }
}

impl FileText for sayso_domain::NoFiles {
    fn text(&self, _path: &str) -> Option<String> {
        None
    }
}

/// Names asks `ask-1`, `ask-2` and so on. Sessions that share a mailbox must share this too.
#[derive(Debug, Default)]
pub struct CountingIds(AtomicU64);

impl IdSource for CountingIds {
    fn next_id(&self) -> String {
        format!("ask-{}", self.0.fetch_add(1, Ordering::Relaxed) + 1)
    }
}
