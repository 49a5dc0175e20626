//! Adapters that keep everything in memory: for subagents in one process, and for tests.

mod clock;
mod mailbox;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use sayso_domain::Grant;

pub use clock::VirtualClock;
pub use mailbox::MemoryMailbox;

use crate::ports::{FileText, GrantStore, IdSource, PolicySource, PortError, Variables};
use crate::{LoadedPolicy, Owner};

/// Grants that last as long as this value.
#[derive(Debug, Default)]
pub struct MemoryGrants {
    by_owner: Mutex<BTreeMap<Owner, BTreeSet<Grant>>>,
}

impl GrantStore for MemoryGrants {
    fn grants(&self, owners: &[Owner]) -> Result<Vec<Grant>, PortError> {
        Ok(self
            .by_owner
            .lock()
            .iter()
            .filter(|(owner, _)| owners.contains(owner))
            .flat_map(|(_, grants)| grants.iter().cloned())
            .collect())
    }

    fn save(&self, owner: &Owner, grants: &[Grant]) -> Result<(), PortError> {
        self.by_owner.lock().entry(owner.clone()).or_default().extend(grants.iter().cloned());
        Ok(())
    }

    fn clear(&self, owner: &Owner) -> Result<(), PortError> {
        self.by_owner.lock().remove(owner);
        Ok(())
    }
}

/// A policy that never changes, and is the same for every agent.
impl PolicySource for Arc<LoadedPolicy> {
    fn current(&self, _agent: Option<String>) -> Arc<LoadedPolicy> {
        Arc::clone(self)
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
