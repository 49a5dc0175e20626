//! How a session finds a part of its parent, when both run in one process.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

/// One part of each living session, by the session's id.
pub(crate) struct Family<T>(Arc<Mutex<HashMap<String, Weak<T>>>>);

impl<T> Default for Family<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Family<T> {
    pub(crate) fn join(&self, session: &str, part: &Arc<T>) {
        let mut members = self.0.lock();
        members.retain(|_, member| member.strong_count() > 0);
        members.insert(session.to_owned(), Arc::downgrade(part));
    }

    /// The session `id` as a parent. It may be built after its child, or never in this process.
    pub(crate) fn parent(&self, id: &str) -> Parent<T> {
        let parent = Parent { id: id.to_owned(), family: Self(Arc::clone(&self.0)), found: OnceLock::new() };
        parent.get();
        parent
    }
}

/// A part of a session's parent. Once found it is kept, so it outlives the parent.
pub(crate) struct Parent<T> {
    id: String,
    family: Family<T>,
    found: OnceLock<Arc<T>>,
}

impl<T> Parent<T> {
    pub(crate) fn get(&self) -> Option<&T> {
        if let Some(known) = self.found.get() {
            return Some(known);
        }
        let part = self.family.0.lock().get(&self.id)?.upgrade()?;
        Some(self.found.get_or_init(|| part))
    }
}
