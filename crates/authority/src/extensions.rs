//! The links, extractors and formatters that a program has registered with a session.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_domain::ToolCall;

use crate::family::{MOST_GENERATIONS, Parent};
use crate::ports::{Authorizer, InputFormatter, PathExtractor, PortError};

/// That name is taken.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("something is already registered for `{name}`")]
pub struct AlreadyRegistered {
    name: String,
}

type Named<T> = Arc<Mutex<HashMap<String, Arc<T>>>>;

/// A session's registered links, extractors and formatters.
#[derive(Default)]
pub(crate) struct Extensions {
    pub links: Named<dyn Authorizer>,
    pub extractors: Named<dyn PathExtractor>,
    pub formatters: Named<dyn InputFormatter>,
    parent: Option<Parent<Self>>,
}

/// An extractor's failure, which blocks the call.
#[derive(Debug, thiserror::Error)]
#[error("the paths of `{tool}` are not known: {cause}")]
pub(crate) struct UnknownPaths {
    tool: String,
    cause: PortError,
}

impl Extensions {
    /// A subagent shares the extractors and formatters of its `parent`.
    pub(crate) fn new(parent: Option<Parent<Self>>) -> Self {
        Self { parent, ..Self::default() }
    }

    /// These, and then each ancestor's.
    fn upwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |extensions| extensions.parent.as_ref()?.get())
            .take(MOST_GENERATIONS)
    }

    /// Adds to `call` the paths that its tool's extractor finds.
    pub(crate) async fn extract_paths(&self, call: &mut ToolCall) -> Result<(), UnknownPaths> {
        let Some(extractor) = self.extractor(&call.tool) else { return Ok(()) };
        let paths = extractor.paths(&call.input).await;
        call.paths.extend(paths.map_err(|cause| UnknownPaths { tool: call.tool.clone(), cause })?);
        Ok(())
    }

    pub(crate) fn link(&self, name: &str) -> Option<Arc<dyn Authorizer>> {
        self.links.lock().get(name).cloned()
    }

    pub(crate) fn extractor(&self, tool: &str) -> Option<Arc<dyn PathExtractor>> {
        self.upwards().find_map(|extensions| extensions.extractors.lock().get(tool).cloned())
    }

    pub(crate) fn formatter(&self, tool: &str) -> Option<Arc<dyn InputFormatter>> {
        self.upwards().find_map(|extensions| extensions.formatters.lock().get(tool).cloned())
    }
}

/// Something registered. It stays so when this is dropped.
pub struct Registration {
    remove: Box<dyn FnOnce() + Send + Sync>,
}

impl Registration {
    /// Takes it out again.
    pub fn remove(self) {
        (self.remove)();
    }
}

pub(crate) fn register<T: ?Sized + Send + Sync + 'static>(
    map: &Named<T>,
    name: String,
    value: Arc<T>,
) -> Result<Registration, AlreadyRegistered> {
    match map.lock().entry(name.clone()) {
        std::collections::hash_map::Entry::Occupied(_) => return Err(AlreadyRegistered { name }),
        std::collections::hash_map::Entry::Vacant(free) => free.insert(value),
    };
    let map = Arc::clone(map);
    Ok(Registration { remove: Box::new(move || drop(map.lock().remove(&name))) })
}
