//! The one handle through which other code queries the policy and extends a session.

use std::sync::Arc;

use futures::FutureExt;
use sayso_domain::{Access, Decision, Target, ToolCall};

use crate::case::Case;
use crate::extensions::{AlreadyRegistered, Extensions, Registration, register};
use crate::judge::SessionJudge;
use crate::ports::{Authorizer, InputFormatter, PathExtractor};
use crate::vocabulary::LoadedPolicy;

/// Queries a session's policy, and registers what extends it. Clones share the session.
#[derive(Clone)]
pub struct PermissionService {
    judge: Arc<SessionJudge>,
    extensions: Arc<Extensions>,
}

impl PermissionService {
    pub(crate) fn new(judge: Arc<SessionJudge>, extensions: Arc<Extensions>) -> Self {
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
        Case::open(&self.judge, self.judge.policy(agent), calls).into_decision()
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
