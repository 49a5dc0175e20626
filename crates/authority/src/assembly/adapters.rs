//! The adapters that one session is given.

use std::sync::Arc;

use sayso_domain::{NoFiles, PathProbe};

use crate::detection::SessionRegistry;
use crate::memory::{MemoryGrants, MemoryMailbox};
use crate::ports::{
    AskRegister, Authorizer, Branches, Clock, FileText, GrantStore, IdSource, Observer, PolicySource,
    Prompter, ReviewLog, Snapshots, ToolRegistry, Transport,
};

/// An adapter for each port.
#[derive(Clone)]
#[non_exhaustive]
pub struct Ports {
    /// The policy.
    pub policy: Arc<dyn PolicySource>,
    /// The file system that calls are read against.
    pub probe: Arc<dyn PathProbe>,
    /// The time.
    pub clock: Arc<dyn Clock>,
    /// Names for asks. They must differ among all sessions on one transport.
    pub ids: Arc<dyn IdSource>,
    /// Where grants are kept.
    pub grants: Arc<dyn GrantStore>,
    /// The way to other sessions.
    pub transport: Arc<dyn Transport>,
    /// What the sessions of this process know of each other.
    pub registry: Arc<SessionRegistry>,
    /// The text that a write would replace.
    pub files: Arc<dyn FileText>,
    /// Which branch a folder has checked out.
    pub branches: Option<Arc<dyn Branches>>,
    /// Who answers in this session.
    pub interface: Option<Interface>,
    /// Where unanswered asks are kept.
    pub register: Option<Arc<dyn AskRegister>>,
    /// Where the project's state is kept, so that calls can be undone.
    pub snapshots: Option<Arc<dyn Snapshots>>,
    /// The review log.
    pub log: Option<Arc<dyn ReviewLog>>,
    /// Those who hear each event.
    pub observers: Vec<Arc<dyn Observer>>,
    /// The host's tools.
    pub tools: Option<Arc<dyn ToolRegistry>>,
}

impl Ports {
    /// The four that have no default, with grants and a transport in memory. Clones share them.
    pub fn new(
        policy: Arc<dyn PolicySource>,
        probe: Arc<dyn PathProbe>,
        clock: Arc<dyn Clock>,
        ids: Arc<dyn IdSource>,
    ) -> Self {
        Self {
            policy,
            probe,
            clock,
            ids,
            grants: Arc::new(MemoryGrants::default()),
            transport: Arc::new(MemoryMailbox::default()),
            registry: Arc::default(),
            files: Arc::new(NoFiles),
            branches: None,
            interface: None,
            register: None,
            snapshots: None,
            log: None,
            observers: Vec::new(),
            tools: None,
        }
    }
}

impl std::fmt::Debug for Ports {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ports").field("interface", &self.interface).finish_non_exhaustive()
    }
}

/// Who answers a session's asks.
#[derive(Clone)]
#[non_exhaustive]
pub enum Interface {
    /// A person, who is shown each ask.
    Prompter(Arc<dyn Prompter>),
    /// Something that answers with all of a person's authority.
    Authorizer(Arc<dyn Authorizer>),
}

impl std::fmt::Debug for Interface {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Prompter(_) => "Prompter",
            Self::Authorizer(_) => "Authorizer",
        })
    }
}
