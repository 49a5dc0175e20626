//! The one handle through which other code queries the policy and extends a session.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use futures::FutureExt;
use parking_lot::Mutex;
use sayso_domain::{Access, Decision, Target, ToolCall};
use serde_json::Value;

use crate::ports::PortError;
use crate::{Authorizer, LoadedPolicy, SessionJudge, SessionRegistry};

/// Finds the files in the input of a tool that does not call them `path`.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait PathExtractor: Send + Sync {
    /// The paths that the call would use. An error blocks the call.
    async fn paths(&self, input: &Value) -> Result<Vec<String>, PortError>;
}

/// Describes a tool's input for a prompt.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait InputFormatter: Send + Sync {
    /// The description, or `None` to show the input as JSON.
    async fn format(&self, input: &Value) -> Option<String>;
}

/// That name is taken.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("something is already registered for `{name}`")]
pub struct AlreadyRegistered {
    name: String,
}

type Named<T> = Arc<Mutex<HashMap<String, Arc<T>>>>;

/// A session's registered links, extractors and formatters.
#[derive(Default)]
pub struct Extensions {
    links: Named<dyn Authorizer>,
    extractors: Named<dyn PathExtractor>,
    formatters: Named<dyn InputFormatter>,
    parent: Option<Parent>,
}

/// A parent in this process, whose tools a subagent shares. It may be built after its child.
struct Parent {
    id: String,
    registry: Arc<SessionRegistry>,
    found: OnceLock<Arc<Extensions>>,
}

/// An extractor's failure, which blocks the call.
#[derive(Debug, thiserror::Error)]
#[error("the paths of `{tool}` are not known: {cause}")]
pub(crate) struct UnknownPaths {
    tool: String,
    cause: PortError,
}

/// Sessions may name each other as parents, so the way up must end somewhere.
const MOST_GENERATIONS: usize = 64;

impl Extensions {
    pub(crate) fn under(parent: &str, registry: Arc<SessionRegistry>) -> Self {
        let parent = Parent { id: parent.to_owned(), registry, found: OnceLock::new() };
        Self { parent: Some(parent), ..Self::default() }
    }

    fn parent(&self) -> Option<&Self> {
        let Parent { id, registry, found } = self.parent.as_ref()?;
        if let Some(known) = found.get() {
            return Some(known);
        }
        let extensions = registry.extensions_of(id)?;
        Some(found.get_or_init(|| extensions))
    }

    /// These, and then each ancestor's.
    fn upwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |extensions| extensions.parent()).take(MOST_GENERATIONS)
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

    fn extractor(&self, tool: &str) -> Option<Arc<dyn PathExtractor>> {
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

fn register<T: ?Sized + Send + Sync + 'static>(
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

/// Queries a session's policy, and registers what extends it. Clones share the session.
#[derive(Clone)]
pub struct PermissionService {
    judge: Arc<SessionJudge>,
    extensions: Arc<Extensions>,
}

impl PermissionService {
    /// The service of the session that has these parts.
    pub fn new(judge: Arc<SessionJudge>, extensions: Arc<Extensions>) -> Self {
        Self { judge, extensions }
    }

    /// The policy as it stands now, for the session's agent.
    pub fn policy(&self) -> Arc<LoadedPolicy> {
        self.judge.own_policy()
    }

    /// What the rules and grants say about `call`. Nobody is asked, and nothing is logged.
    ///
    /// If the tool's extractor has to wait, its paths count as unreadable: use
    /// [`check_async`](Self::check_async).
    pub fn check(&self, call: &ToolCall) -> Decision {
        self.check_as(self.judge.agent(), std::slice::from_ref(call))
    }

    /// As [`check`](Self::check), for any agent and for calls that run together.
    pub fn check_as(&self, agent: Option<String>, calls: &[ToolCall]) -> Decision {
        if calls.iter().all(|call| self.extensions.extractor(&call.tool).is_none()) {
            return self.check_as_given(agent, calls);
        }
        self.check_extracted(agent.clone(), calls.to_vec()).now_or_never().unwrap_or_else(|| {
            let why = "its paths are not known without waiting, as `check_async` does".to_owned();
            let unknown = Target::Unreadable { text: calls[0].tool.clone(), why };
            let mut accesses = self.check_as_given(agent.clone(), calls).accesses().to_vec();
            accesses.push(Arc::new(Access::new(unknown, None)));
            self.judge.policy(agent).policy.judge(&accesses, self.judge.probe(), &[])
        })
    }

    /// As [`check`](Self::check), and waits for the tool's extractor.
    pub async fn check_async(&self, call: &ToolCall) -> Decision {
        self.check_extracted(self.judge.agent(), vec![call.clone()]).await
    }

    async fn check_extracted(&self, agent: Option<String>, mut calls: Vec<ToolCall>) -> Decision {
        for call in &mut calls {
            if let Err(error) = self.extensions.extract_paths(call).await {
                return Decision::refusal(error.to_string());
            }
        }
        self.check_as_given(agent, &calls)
    }

    /// As [`check`](Self::check), for a call that names all of its paths, so that no extractor is asked.
    pub fn check_without_extractor(&self, call: &ToolCall) -> Decision {
        self.check_as_given(self.judge.agent(), std::slice::from_ref(call))
    }

    fn check_as_given(&self, agent: Option<String>, calls: &[ToolCall]) -> Decision {
        if calls.is_empty() {
            return Decision::refusal("there is no call");
        }
        self.judge.open_case(self.judge.policy(agent), calls).into_decision()
    }

    /// Adds a link. It is asked only if `authorizerChain` names it.
    pub fn register_link(
        &self,
        name: impl Into<String>,
        link: Arc<dyn Authorizer>,
    ) -> Result<Registration, AlreadyRegistered> {
        register(&self.extensions.links, name.into(), link)
    }

    /// Says where `tool` keeps its paths, here and in the subagents that run in this process.
    pub fn register_extractor(
        &self,
        tool: impl Into<String>,
        extractor: Arc<dyn PathExtractor>,
    ) -> Result<Registration, AlreadyRegistered> {
        register(&self.extensions.extractors, tool.into(), extractor)
    }

    /// Says how a prompt shows the input of `tool`.
    pub fn register_formatter(
        &self,
        tool: impl Into<String>,
        formatter: Arc<dyn InputFormatter>,
    ) -> Result<Registration, AlreadyRegistered> {
        register(&self.extensions.formatters, tool.into(), formatter)
    }

    pub(crate) fn judge(&self) -> &SessionJudge {
        &self.judge
    }
}
