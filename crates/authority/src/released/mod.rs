//! Shims for programs that wire a session by hand, or bring a mailbox of their own.
//!
//! [`Session::assemble`] and [`Transport`](crate::transport::Transport) take their place. Nothing else uses
//! them.
#![allow(deprecated, reason = "this module is where the deprecated items live")]

mod mailbox;
#[cfg(feature = "mocks")]
mod mocks;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mailbox::Bridge;
pub use mailbox::{Inbox, Outbox};
#[cfg(feature = "mocks")]
pub use mocks::{MockInbox, MockOutbox};

use crate::ports::{AskRegister, Clock, FileText, GrantStore, IdSource, Prompter};
use crate::session::Parts;
use crate::{
    AgentPrepHandler, ApprovalEscalator, ApprovalRequester, AskComposer, Authorizer, Extensions,
    ForwardedRequestServer, ForwardingManager, GrantKeeper, Lineage, LocalUserAuthorizer, ParentAuthorizer,
    PermissionGateHandler, PermissionService, Ports, RegisteredChildDetector, Reporter, Session,
    SessionJudge, SessionLifecycleHandler, SessionRegistry,
};

impl Ports {
    /// Uses a mailbox as the transport, timed by this value's clock.
    #[deprecated(note = "implement `transport::Transport`, and set `transport`")]
    pub fn use_mailbox(&mut self, outbox: Arc<dyn Outbox>, inbox: Arc<dyn Inbox>) {
        let clock = Arc::clone(&self.clock);
        self.transport = Arc::new(Bridge { outbox: Some(outbox), inbox: Some(inbox), clock, closes: true });
    }
}

impl Session {
    /// Joins the parts.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        id: String,
        service: PermissionService,
        gate: PermissionGateHandler,
        prep: Arc<AgentPrepHandler>,
        lifecycle: SessionLifecycleHandler,
    ) -> Self {
        Self { inner: Arc::new(Parts { id, lineage: Lineage::Root, service, gate, prep, lifecycle }) }
    }
}

impl GrantKeeper {
    /// A keeper for the session that `reporter` reports on.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(store: Arc<dyn GrantStore>, clock: Arc<dyn Clock>, reporter: Arc<Reporter>) -> Self {
        Self { store, clock, reporter, prompter: OnceLock::new() }
    }
}

impl LocalUserAuthorizer {
    /// Asks through `prompter`. `judge` supplies the preferences and keeps the grants.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        prompter: Arc<dyn Prompter>,
        judge: Arc<SessionJudge>,
        clock: Arc<dyn Clock>,
        reporter: Arc<Reporter>,
    ) -> Self {
        judge.grants().prompter.get_or_init(|| Arc::clone(&prompter));
        Self { prompter, judge, clock, reporter }
    }
}

impl ParentAuthorizer {
    /// Forwards to `address`. `judge` supplies the timeout.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        address: impl Into<String>,
        outbox: Arc<dyn Outbox>,
        judge: Arc<SessionJudge>,
        clock: Arc<dyn Clock>,
        reporter: Arc<Reporter>,
    ) -> Self {
        let bridge = Bridge { outbox: Some(outbox), inbox: None, clock: Arc::clone(&clock), closes: false };
        Self {
            address: address.into(),
            transport: Arc::new(bridge),
            judge,
            clock,
            reporter,
            grace: Duration::ZERO,
            longest_wait: Duration::MAX,
        }
    }
}

impl ApprovalEscalator {
    /// `extensions` holds the links, and `judge` says which of them the policy names.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        parent: Option<Arc<dyn Authorizer>>,
        fallbacks: Vec<Arc<dyn Authorizer>>,
        extensions: Arc<Extensions>,
        judge: Arc<SessionJudge>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { parent, fallbacks, extensions, judge, reporter, unattended: false }
    }
}

impl ForwardedRequestServer {
    /// Without a `judge`, as for the general inbox, every ask goes to `requester`.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        addresses: Vec<String>,
        inbox: Arc<dyn Inbox>,
        judge: Option<Arc<SessionJudge>>,
        requester: Arc<dyn ApprovalRequester>,
        clock: Arc<dyn Clock>,
        reporter: Arc<Reporter>,
    ) -> Self {
        let bridge = Bridge {
            outbox: None,
            inbox: Some(Arc::clone(&inbox)),
            clock: Arc::clone(&clock),
            closes: false,
        };
        Self {
            addresses: addresses.into(),
            transport: Arc::new(bridge),
            applies_rules: judge.is_some(),
            judge,
            requester,
            clock,
            reporter,
            run: Arc::default(),
            close_address: Some(Arc::new(move |address| inbox.close(address))),
        }
    }
}

impl AskComposer {
    /// `files` supplies the text that a write would replace.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        ids: Arc<dyn IdSource>,
        clock: Arc<dyn Clock>,
        files: Arc<dyn FileText>,
        extensions: Arc<Extensions>,
    ) -> Self {
        Self { ids, clock, files, branches: None, extensions }
    }
}

impl PermissionGateHandler {
    /// With a `register`, an ask that is not allowed can be approved later, so that a retry passes.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        judge: Arc<SessionJudge>,
        prep: Arc<AgentPrepHandler>,
        composer: AskComposer,
        requester: Arc<dyn ApprovalRequester>,
        register: Option<Arc<dyn AskRegister>>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { judge, prep, composer, requester, register, reporter, host_flow: None, longest_wait: None }
    }
}

impl SessionLifecycleHandler {
    /// A session has a `manager` if it has a way to get its children's asks answered.
    #[deprecated(note = "use `Session::assemble`")]
    pub fn new(
        service: PermissionService,
        registry: Arc<SessionRegistry>,
        children: Arc<dyn RegisteredChildDetector>,
        manager: Option<ForwardingManager>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { service, registry, children, manager, reporter }
    }
}
