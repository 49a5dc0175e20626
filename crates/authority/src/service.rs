//! The one handle through which other code queries the policy and extends a session.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use sayso_domain::{Decision, ToolCall};
use serde_json::Value;

use crate::ports::PortError;
use crate::{Authorizer, LoadedPolicy, SessionJudge};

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
}

impl Extensions {
    pub(crate) fn link(&self, name: &str) -> Option<Arc<dyn Authorizer>> {
        self.links.lock().get(name).cloned()
    }

    pub(crate) fn extractor(&self, tool: &str) -> Option<Arc<dyn PathExtractor>> {
        self.extractors.lock().get(tool).cloned()
    }

    pub(crate) fn formatter(&self, tool: &str) -> Option<Arc<dyn InputFormatter>> {
        self.formatters.lock().get(tool).cloned()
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
    pub fn check(&self, call: &ToolCall) -> Decision {
        self.check_as(self.judge.agent(), std::slice::from_ref(call))
    }

    /// As [`check`](Self::check), for any agent and for calls that run together.
    pub fn check_as(&self, agent: Option<String>, calls: &[ToolCall]) -> Decision {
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

    /// Says where `tool` keeps its paths.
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
