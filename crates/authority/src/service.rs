//! The one handle through which other code queries the policy and extends a session.

use std::sync::Arc;

use futures::FutureExt;
use sayso_domain::{Access, Decision, Diagnostic, Policy, Target, ToolCall};

use crate::case::Case;
use crate::extensions::{AlreadyRegistered, Extensions, Registration, register};
use crate::judge::SessionJudge;
use crate::ports::{Authorizer, InputFormatter, PathExtractor};
use crate::tools::ToolKind;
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

    fn check_as(&self, agent: Option<String>, calls: &[ToolCall]) -> Decision {
        let calls = &match self.extensions.translate(calls) {
            Ok(calls) => calls,
            Err(bad) => return Decision::refusal(bad.to_string()),
        };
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
        match self.extensions.translate(std::slice::from_ref(call)) {
            Ok(calls) => self.check_extracted(self.judge.agent(), calls).await,
            Err(bad) => Decision::refusal(bad.to_string()),
        }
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
        let loaded = self.judge.policy(agent);
        self.note_opaque(calls, &loaded.policy);
        Case::open(&self.judge, loaded, calls).into_decision()
    }

    /// Adds a link. It is asked only if `authorizerChain` names it.
    pub fn register_link(
        &self,
        name: impl Into<String>,
        link: Arc<dyn Authorizer>,
    ) -> Result<Registration, AlreadyRegistered> {
        register(&self.extensions.links, name.into(), link)
    }

    /// Says what `tool` is, here and in the subagents that run in this process.
    pub fn register_tool(
        &self,
        tool: impl Into<String>,
        kind: ToolKind,
    ) -> Result<Registration, AlreadyRegistered> {
        register(&self.extensions.tools, tool.into(), Arc::new(kind))
    }

    /// `call` as the session judges it: a call of sayso's own tool, if its tool was declared to be one.
    ///
    /// A call that does not fit its declaration, or that becomes several, is given back as it is.
    pub fn translated(&self, call: &ToolCall) -> ToolCall {
        let translated = self.extensions.translate(std::slice::from_ref(call)).unwrap_or_default();
        <[ToolCall; 1]>::try_from(translated).map_or_else(|_| call.clone(), |[translated]| translated)
    }

    /// What is wrong with the policy, and which of the tools that have been called sayso cannot read.
    pub(crate) fn notices(&self) -> Vec<Diagnostic> {
        [self.policy().notices(), self.extensions.notices()].concat()
    }

    fn note_opaque(&self, calls: &[ToolCall], policy: &Policy) {
        for notice in self.extensions.note_opaque(calls, policy) {
            self.judge.reporter().warn(&notice.to_string());
        }
    }

    /// Whether no call of `tool` could be allowed or asked about.
    pub(crate) fn denies_tool(&self, tool: &str, policy: &Policy) -> bool {
        match self.extensions.tool(tool) {
            Some(kind) => kind.common_name().is_some_and(|common| policy.denies_tool(&common)),
            None => policy.denies_tool(tool),
        }
    }

    /// Says where `tool` keeps its paths, here and in the subagents that run in this process.
    ///
    /// It is for paths that take a wait to find. Each counts as both read and written, where
    /// [`ToolKind::files`] gives each a direction.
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
