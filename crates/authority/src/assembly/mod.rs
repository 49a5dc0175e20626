//! The one place where a session is put together, and where its authorizers are selected.

mod adapters;
mod description;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

pub use adapters::{Interface, Ports};
pub use description::{Description, Role};

use crate::authorizer::{DenyingAuthorizer, LocalUserAuthorizer, ParentAuthorizer};
use crate::escalator::ApprovalEscalator;
use crate::extensions::Extensions;
use crate::forwarding::{ForwardedRequestServer, ForwardingManager};
use crate::grants::GrantKeeper;
use crate::handlers::{
    AgentPrepHandler, AskComposer, PermissionGateHandler, Recorder, SessionLifecycleHandler,
};
use crate::judge::SessionJudge;
use crate::ports::Authorizer;
use crate::reporter::Reporter;
use crate::restrictions::Heritage;
use crate::service::PermissionService;
use crate::session::{Parts, Session};
use crate::vocabulary::{Ask, GENERAL_INBOX, Lineage, PRIORITY_INBOX, Ruling};

/// A session with nobody else to ask gives a parent that is still starting this long.
const PARENT_GRACE: Duration = Duration::from_secs(1);

impl Session {
    /// The session that `description` describes, on the given adapters. None of them is called yet.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use sayso_authority::memory::{CountingIds, VirtualClock};
    /// use sayso_authority::{Description, LoadedPolicy, Ports, Resolution, Session};
    /// use sayso_domain::{NoFiles, Policy, ToolCall, Workspace};
    ///
    /// let policy = Arc::new(LoadedPolicy::new(Policy::compose(Vec::new(), Workspace::new("/project"))));
    /// let clock = Arc::new(VirtualClock::default());
    /// let ports = Ports::new(Arc::new(policy), Arc::new(NoFiles), clock, Arc::new(CountingIds::default()));
    ///
    /// let session = Session::assemble(Description::new("main"), ports);
    /// assert_eq!(session.gate_blocking(&ToolCall::shell("make")).resolution(), Resolution::Unavailable);
    /// ```
    pub fn assemble(mut description: Description, ports: Ports) -> Self {
        if description.id == GENERAL_INBOX {
            description.lineage = Lineage::Root;
        }
        let reporter = Arc::new(Reporter::new(&description.id, ports.log.clone(), ports.observers.clone()));
        let grants = GrantKeeper {
            store: Arc::clone(&ports.grants),
            reporter: Arc::clone(&reporter),
            prompter: match &ports.interface {
                Some(Interface::Prompter(prompter)) => Some(Arc::clone(prompter)),
                _ => None,
            },
        };
        let parent = match &description.lineage {
            Lineage::Child(parent) => Some(parent.as_str()),
            Lineage::Root | Lineage::Orphan(_) => None,
        };
        let family = &ports.registry.heritages;
        let heritage =
            Heritage::new(&description.id, description.agent.clone(), ports.policy.clone(), parent, family);
        let judge = SessionJudge::new(
            ports.policy.clone(),
            heritage,
            ports.probe.clone(),
            ports.clock.clone(),
            grants,
        );
        let judge = Arc::new(judge.named(description.host.clone(), description.person.clone()));
        judge.set_agent(description.agent.clone());
        let inherited = parent.map(|id| ports.registry.extensions.parent(id));
        let extensions = Arc::new(Extensions::new(inherited, description.advises_author));
        ports.registry.extensions.join(&description.id, &extensions);
        Assembly { description, ports, judge, reporter, extensions }.finish()
    }
}

struct Assembly {
    description: Description,
    ports: Ports,
    judge: Arc<SessionJudge>,
    reporter: Arc<Reporter>,
    extensions: Arc<Extensions>,
}

impl Assembly {
    fn finish(self) -> Session {
        let escalator = Arc::new(self.escalator());
        let manager = self.manager(&escalator);
        let Self { description, ports, judge, reporter, extensions } = self;
        let service = PermissionService::new(Arc::clone(&judge), Arc::clone(&extensions));
        let prep = Arc::new(AgentPrepHandler::new(service.clone(), ports.tools));
        let Ports { ids, clock, files, branches, .. } = ports;
        let recorder = Recorder { snapshots: ports.snapshots, reporter: Arc::clone(&reporter) };
        let gate = PermissionGateHandler {
            judge,
            prep: Arc::clone(&prep),
            composer: AskComposer { ids, clock, files, branches, extensions },
            requester: escalator.clone(),
            register: ports.register,
            recorder: recorder.clone(),
            reporter: Arc::clone(&reporter),
            host_shows_asks: description.host_shows_asks,
            longest_wait: description.longest_wait,
        };
        let lifecycle = SessionLifecycleHandler {
            service: service.clone(),
            children: ports.registry.clone(),
            registry: ports.registry,
            manager,
            recorder,
            reporter,
        };
        let Description { id, lineage, .. } = description;
        Session { inner: Arc::new(Parts { id, lineage, service, gate, escalator, prep, lifecycle }) }
    }

    /// The parent, the links, an inbox for all, the session's own prompt, the general inbox, and then nobody.
    fn escalator(&self) -> ApprovalEscalator {
        let own = self.own_authorizer();
        let parent = match &self.description.lineage {
            Lineage::Child(parent) if own.is_none() => Some(self.forward_to(parent, PARENT_GRACE)),
            Lineage::Child(parent) => Some(self.forward_to(parent, Duration::ZERO)),
            Lineage::Root | Lineage::Orphan(_) => None,
        };
        let inbox = |address| match self.description.role {
            Role::Agent => Some(self.forward_to(address, Duration::ZERO)),
            Role::Inbox | Role::PriorityInbox => None,
        };
        ApprovalEscalator {
            parent,
            before_own: Vec::from_iter(inbox(PRIORITY_INBOX)),
            own,
            after_own: inbox(GENERAL_INBOX).into_iter().chain([self.last_resort()]).collect(),
            extensions: Arc::clone(&self.extensions),
            judge: Arc::clone(&self.judge),
            reporter: Arc::clone(&self.reporter),
            unattended: self.description.unattended,
        }
    }

    fn own_authorizer(&self) -> Option<Arc<dyn Authorizer>> {
        match self.ports.interface.clone() {
            Some(Interface::Authorizer(authorizer)) => Some(authorizer),
            Some(Interface::Prompter(prompter)) => Some(Arc::new(LocalUserAuthorizer {
                prompter,
                judge: Arc::clone(&self.judge),
                clock: Arc::clone(&self.ports.clock),
                reporter: Arc::clone(&self.reporter),
            })),
            None if self.description.host_shows_asks => Some(Arc::new(HostPrompt)),
            None => None,
        }
    }

    fn forward_to(&self, address: &str, grace: Duration) -> Arc<dyn Authorizer> {
        Arc::new(ParentAuthorizer {
            address: address.to_owned(),
            transport: Arc::clone(&self.ports.transport),
            judge: Arc::clone(&self.judge),
            clock: Arc::clone(&self.ports.clock),
            reporter: Arc::clone(&self.reporter),
            grace,
        })
    }

    fn last_resort(&self) -> Arc<dyn Authorizer> {
        const NOBODY: &str = "this session has no prompt, and no `sayso inbox` is running";
        Arc::new(match &self.description.lineage {
            Lineage::Orphan(cause) => DenyingAuthorizer::new(format!("{cause}; {NOBODY}")),
            Lineage::Root | Lineage::Child(_) => DenyingAuthorizer::new(NOBODY),
        })
    }

    fn manager(&self, escalator: &Arc<ApprovalEscalator>) -> ForwardingManager {
        let Description { id, role, .. } = &self.description;
        let requester = if self.ports.interface.is_none() && escalator.parent.is_none() {
            // Its rules, yolo and links have their say. What they leave open goes back, since the subagent may
            // have a prompt, and can reach the inboxes as well as this session can.
            let after_own = vec![Arc::new(DenyingAuthorizer::new("it has no prompt")) as _];
            Arc::new(ApprovalEscalator {
                before_own: Vec::new(),
                own: None,
                after_own,
                ..(**escalator).clone()
            })
        } else {
            Arc::clone(escalator)
        };
        let mut addresses = vec![id.clone()];
        if *role == Role::PriorityInbox {
            addresses.push(PRIORITY_INBOX.to_owned());
        }
        let server = ForwardedRequestServer {
            addresses,
            transport: Arc::clone(&self.ports.transport),
            judge: Arc::clone(&self.judge),
            applies_rules: id != GENERAL_INBOX,
            requester,
            clock: Arc::clone(&self.ports.clock),
            reporter: Arc::clone(&self.reporter),
        };
        ForwardingManager::new(server)
    }
}

/// Stands for the host's own prompt.
struct HostPrompt;

#[async_trait]
impl Authorizer for HostPrompt {
    async fn authorize(&self, _ask: &Ask) -> Ruling {
        Ruling::ShownByHost
    }
}
