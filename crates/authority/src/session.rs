//! One agent's session.

use std::sync::Arc;

use sayso_domain::{Decision, Diagnostic, ToolCall};

use crate::escalator::ApprovalEscalator;
use crate::handlers::{AgentPrepHandler, PermissionGateHandler, SessionLifecycleHandler, Started};
use crate::host::HostFlow;
use crate::pending::{Decided, until_it_asks};
use crate::service::PermissionService;
use crate::vocabulary::{AskSource, CallEnd, Gating, Lineage, Outcome};

/// Settles an agent's tool calls. It is `Send + Sync`, serves concurrent calls, and clones share it.
#[derive(Clone)]
pub struct Session {
    pub(crate) inner: Arc<Parts>,
}

pub(crate) struct Parts {
    pub(crate) id: String,
    pub(crate) lineage: Lineage,
    pub(crate) service: PermissionService,
    pub(crate) gate: PermissionGateHandler,
    pub(crate) escalator: Arc<ApprovalEscalator>,
    pub(crate) prep: Arc<AgentPrepHandler>,
    pub(crate) lifecycle: SessionLifecycleHandler,
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session")
            .field("id", &self.id())
            .field("lineage", self.lineage())
            .finish_non_exhaustive()
    }
}

impl Session {
    /// The id that subagents name as their parent.
    pub fn id(&self) -> &str {
        &self.inner.id
    }

    /// Its place in its tree.
    pub fn lineage(&self) -> &Lineage {
        &self.inner.lineage
    }

    /// Decides `call`, and asks if the rules say so. Dropping the future withdraws the ask.
    pub async fn gate(&self, call: &ToolCall) -> Outcome {
        self.gate_all(std::slice::from_ref(call)).await
    }

    /// As [`gate`](Self::gate), for calls that run together or not at all, such as the files of one patch.
    ///
    /// They make at most one ask.
    pub async fn gate_all(&self, calls: &[ToolCall]) -> Outcome {
        self.inner.gate.tool_calls(calls).await
    }

    /// As [`gate_all`](Self::gate_all), for an agent that prompts by itself.
    ///
    /// An ask that would go to this session's prompt is handed to the caller, who answers it later.
    pub async fn decide(&self, calls: &[ToolCall]) -> Decided {
        let calls = calls.to_vec();
        until_it_asks(|handover| {
            let own = Some(Arc::new(handover) as _);
            let requester = Arc::new(ApprovalEscalator { own, ..(*self.inner.escalator).clone() });
            let gate = PermissionGateHandler { requester, ..self.inner.gate.clone() };
            Box::pin(async move { gate.tool_calls(&calls).await })
        })
        .await
    }

    /// As [`gate`](Self::gate), blocking this thread. Do not call it from async code.
    pub fn gate_blocking(&self, call: &ToolCall) -> Outcome {
        futures_lite::future::block_on(self.gate(call))
    }

    /// Gates `calls`, which run together or not at all, in a host that has a permission `flow` of its own.
    ///
    /// A call that the host is the better judge of gets no ask and no outcome.
    pub async fn gate_in_host(&self, calls: &[ToolCall], flow: &HostFlow<'_>) -> Gating {
        self.inner.gate.gate(calls, AskSource::ToolCall, Some(flow)).await
    }

    /// What the rules and grants say about `calls`, unless they are left to the host.
    ///
    /// Nobody is asked, and nothing is logged.
    pub fn check_in_host(&self, calls: &[ToolCall], flow: &HostFlow<'_>) -> Option<Decision> {
        self.inner.gate.check(calls, flow)
    }

    /// Tells the session how `calls` ended. Give them as they were gated.
    ///
    /// If they destroyed work that they did not name, it returns a line for both the person and the model.
    pub async fn call_ended(&self, calls: &[ToolCall], end: CallEnd) -> Option<String> {
        self.inner.gate.end(calls, &end).await
    }

    /// As [`call_ended`](Self::call_ended), blocking this thread. Do not call it from async code.
    pub fn call_ended_blocking(&self, calls: &[ToolCall], end: CallEnd) -> Option<String> {
        futures_lite::future::block_on(self.call_ended(calls, end))
    }

    /// Tells the session that a confined server's port has been opened on the machine, so that the log has it.
    pub fn port_published(&self, port: u16) {
        self.inner.gate.port_published(port);
    }

    /// Tells the session what the sandbox refused to `call`, so that the log has it.
    pub fn sandbox_refused(&self, call: &ToolCall, note: &str) {
        self.inner.gate.sandbox_refused(call, note);
    }

    /// What the rules and grants say about `call`, as [`PermissionService::check`] gives it. Nobody is asked.
    pub fn check(&self, call: &ToolCall) -> Decision {
        self.inner.service.check(call)
    }

    /// What is wrong with the policy as it stands now, and which tools have been called that sayso cannot read.
    ///
    /// Show these to the user, or assert that there are none.
    pub fn notices(&self) -> Vec<Diagnostic> {
        self.inner.service.notices()
    }

    /// Starts the session. One that has subagents needs this, and must drive [`Started::serving`].
    ///
    /// If undo is on, it also starts the project's first snapshot, so that the first call need not wait.
    pub fn start(&self) -> Started {
        self.inner.lifecycle.start()
    }

    /// Stops serving, refuses the calls that still wait, and ends the session's grants. It never blocks.
    pub fn shutdown(&self) {
        self.inner.lifecycle.shutdown();
    }

    /// Sets the agent whose files apply from the next call.
    pub fn set_agent(&self, agent: Option<String>) {
        self.inner.service.judge().set_agent(agent);
    }

    /// Turns yolo on or off for this session, or with `None` leaves it to the policy.
    pub fn set_yolo(&self, yolo: Option<bool>) {
        self.inner.service.judge().set_yolo(yolo);
    }

    /// Queries the policy, and registers links, tools, extractors and formatters.
    pub fn service(&self) -> &PermissionService {
        &self.inner.service
    }

    /// The handler for `/skill:` input.
    pub fn gate_handler(&self) -> &PermissionGateHandler {
        &self.inner.gate
    }

    /// The handler that hides denied tools and skills.
    pub fn prep_handler(&self) -> &AgentPrepHandler {
        &self.inner.prep
    }

    /// The handler for start, reload and shutdown.
    pub fn lifecycle_handler(&self) -> &SessionLifecycleHandler {
        &self.inner.lifecycle
    }
}
