//! What makes a session a subagent, and who its parent is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::extensions::Extensions;
use crate::family::Family;
use crate::ports::Variables;
use crate::restrictions::Heritage;
use crate::service::PermissionService;
use crate::vocabulary::Lineage;

const PARENT_VARIABLES: [&str; 3] =
    ["SAYSO_PARENT_SESSION", "PI_AGENT_ROUTER_PARENT_SESSION_ID", "PI_SUBAGENT_PARENT_SESSION"];

const HINT_VARIABLES: [&str; 11] = [
    "PI_IS_SUBAGENT",
    "PI_SUBAGENT_SESSION_ID",
    "PI_AGENT_ROUTER_SUBAGENT",
    "PI_SUBAGENT_CHILD",
    "PI_SUBAGENT_RUN_ID",
    "PI_SUBAGENT_CHILD_AGENT",
    "PI_SUBAGENT_DEPTH",
    "PI_SUBAGENT_NAME",
    "PI_SUBAGENT_ID",
    "PI_SUBAGENT_SESSION",
    "PI_SUBAGENT_ACTIVITY_FILE",
];

/// Tells whether a session is a subagent.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait SubagentDetector: Send + Sync {
    /// The place of `session`.
    fn lineage(&self, session: &str) -> Lineage;
}

/// Tells whether a session is a child in this same process.
#[cfg_attr(feature = "mocks", mockall::automock)]
pub trait RegisteredChildDetector: Send + Sync {
    /// Whether `session` is in the registry.
    fn is_registered_child(&self, session: &str) -> bool;
}

/// What the sessions of one process know of each other.
#[derive(Default)]
pub struct SessionRegistry {
    /// Each child's parent.
    children: Mutex<HashMap<String, Option<String>>>,
    published: Mutex<Option<(String, PermissionService)>>,
    pub(crate) extensions: Family<Extensions>,
    pub(crate) heritages: Family<Heritage>,
}

impl SessionRegistry {
    /// Records that `child` runs in this process, under `parent`.
    pub fn register_child(&self, child: impl Into<String>, parent: Option<String>) {
        self.children.lock().insert(child.into(), parent);
    }

    /// Forgets `child`, and no other session.
    pub fn unregister_child(&self, child: &str) {
        self.children.lock().remove(child);
    }

    /// The service of the latest session to start that is no registered child.
    pub fn service(&self) -> Option<PermissionService> {
        self.published.lock().as_ref().map(|(_, service)| service.clone())
    }

    pub(crate) fn publish(&self, session: &str, service: PermissionService) {
        *self.published.lock() = Some((session.to_owned(), service));
    }

    pub(crate) fn unpublish(&self, session: &str) {
        self.published.lock().take_if(|(owner, _)| owner == session);
    }
}

impl RegisteredChildDetector for SessionRegistry {
    fn is_registered_child(&self, session: &str) -> bool {
        self.children.lock().contains_key(session)
    }
}

/// Looks in the registry, then at the environment, then at the session's folder.
pub struct SubagentDetection {
    registry: Arc<SessionRegistry>,
    variables: Arc<dyn Variables>,
    in_subagent_folder: bool,
}

impl SubagentDetection {
    /// Detects by the registry and the environment.
    pub fn new(registry: Arc<SessionRegistry>, variables: Arc<dyn Variables>) -> Self {
        Self { registry, variables, in_subagent_folder: false }
    }

    /// Also counts a session whose `folder` lies among the subagent sessions of Pi's `agent_folder`.
    #[must_use]
    pub fn with_session_folder(self, folder: &Path, agent_folder: &Path) -> Self {
        let subagents: PathBuf = agent_folder.join("subagent-sessions");
        Self { in_subagent_folder: folder.starts_with(subagents), ..self }
    }
}

impl SubagentDetector for SubagentDetection {
    fn lineage(&self, session: &str) -> Lineage {
        let registered = self.registry.children.lock().get(session).cloned();
        let from_variables = PARENT_VARIABLES.iter().filter_map(|name| self.variables.variable(name));
        let mut parents =
            registered.clone().flatten().into_iter().chain(from_variables).map(|id| id.trim().to_owned());
        let hinted = || HINT_VARIABLES.iter().any(|name| self.variables.variable(name).is_some());
        match parents.find(|id| !id.is_empty() && id != "unknown") {
            Some(parent) if parent == session => Lineage::Root,
            Some(parent) => Lineage::Child(parent),
            None if registered.is_some() || hinted() || self.in_subagent_folder => Lineage::Orphan(format!(
                "it is a subagent, but none of {} names its parent",
                PARENT_VARIABLES.join(", ")
            )),
            None => Lineage::Root,
        }
    }
}

impl RegisteredChildDetector for SubagentDetection {
    fn is_registered_child(&self, session: &str) -> bool {
        self.registry.is_registered_child(session)
    }
}
