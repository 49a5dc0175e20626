//! The links, tools, extractors and formatters that a program has registered with a session.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use sayso_domain::{Diagnostic, Policy, Severity, ToolCall};

use crate::family::Parent;
use crate::ports::{Authorizer, InputFormatter, PathExtractor};
use crate::tools::{BadArguments, ToolKind};

/// That name is taken.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("something is already registered for `{name}`")]
pub struct AlreadyRegistered {
    name: String,
}

type Named<T> = Arc<Mutex<HashMap<String, Arc<T>>>>;

/// A session's registered links, tools, extractors and formatters.
#[derive(Default)]
pub(crate) struct Extensions {
    pub links: Named<dyn Authorizer>,
    pub tools: Named<ToolKind>,
    pub extractors: Named<dyn PathExtractor>,
    pub formatters: Named<dyn InputFormatter>,
    parent: Option<Parent<Self>>,
    /// Those that have been called. It is `None` in a host, whose user could not declare them.
    opaque_tools: Option<Mutex<BTreeSet<String>>>,
}

/// Sessions may name each other as parents, so the way up must end somewhere.
const MOST_GENERATIONS: usize = 1024;

/// A model can make up any number of tools.
const MOST_NOTICES: usize = 100;

fn opaque_notice(tool: &str) -> Diagnostic {
    let message = format!(
        "sayso cannot read the arguments of `{tool:.100}`, so rules on commands and files may miss it"
    );
    let fix = "say what the tool is with `SessionBuilder::tool`, such as `ToolKind::shell(\"command\")`";
    Diagnostic::new(Severity::Warning, message, None).with_fix(fix)
}

impl Extensions {
    /// A subagent shares the tools, extractors and formatters of its `parent`.
    pub(crate) fn new(parent: Option<Parent<Self>>, advises_author: bool) -> Self {
        Self { parent, opaque_tools: advises_author.then(Mutex::default), ..Self::default() }
    }

    /// These, and then each ancestor's.
    fn upwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |extensions| extensions.parent.as_ref()?.get())
            .take(MOST_GENERATIONS)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<Arc<ToolKind>> {
        self.upwards().find_map(|extensions| extensions.tools.lock().get(name).cloned())
    }

    /// `calls`, with those of declared tools in sayso's own words. Translating them again changes nothing.
    pub(crate) fn translate(&self, calls: &[ToolCall]) -> Result<Vec<ToolCall>, BadArguments> {
        let mut translated = Vec::with_capacity(calls.len());
        for call in calls {
            match self.tool(&call.tool).filter(|_| call.host_name.is_none()) {
                Some(kind) => translated.extend(kind.translate(call)?),
                None => translated.push(call.clone()),
            }
        }
        Ok(translated)
    }

    /// Whether nothing says what the arguments of `call` mean.
    pub(crate) fn is_opaque(&self, call: &ToolCall, policy: &Policy) -> bool {
        !policy.can_read(call) && call.paths.is_empty() && self.extractor(&call.tool).is_none()
    }

    /// Notes the opaque tools among `calls`, and gives a notice for each that is new.
    pub(crate) fn note_opaque(&self, calls: &[ToolCall], policy: &Policy) -> Vec<Diagnostic> {
        let Some(seen) = &self.opaque_tools else { return Vec::new() };
        let opaque = calls.iter().filter(|call| self.is_opaque(call, policy));
        let is_new = |call: &&ToolCall| {
            let mut seen = seen.lock();
            seen.len() < MOST_NOTICES && seen.insert(call.tool.clone())
        };
        opaque.filter(is_new).map(|call| opaque_notice(&call.tool)).collect()
    }

    /// A notice for each opaque tool that has been called.
    pub(crate) fn notices(&self) -> Vec<Diagnostic> {
        let seen = self.opaque_tools.as_ref().map(|seen| seen.lock().clone()).unwrap_or_default();
        seen.iter().map(|tool| opaque_notice(tool)).collect()
    }

    /// Adds to `call` the paths that its tool's extractor finds.
    pub(crate) async fn extract_paths(&self, call: &mut ToolCall) -> Result<(), BadArguments> {
        let Some(extractor) = self.extractor(&call.tool) else { return Ok(()) };
        let paths = extractor.paths(&call.input).await;
        call.paths
            .extend(paths.map_err(|cause| BadArguments::UnknownFiles { tool: call.tool.clone(), cause })?);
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
