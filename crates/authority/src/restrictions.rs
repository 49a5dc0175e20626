//! A subagent inherits the restrictions of every session above it in this process.

use std::sync::{Arc, LazyLock};

use sayso_domain::Policy;

use crate::family::{Family, Parent};
use crate::ports::PolicySource;
use crate::vocabulary::LoadedPolicy;

/// A child may come from another builder than its parent, and so have another registry.
static IN_PROCESS: LazyLock<Family<Heritage>> = LazyLock::new(Family::default);

/// What a session hands down: the source of its restrictions, and the way to those that it inherits.
pub(crate) struct Heritage {
    source: Arc<dyn PolicySource>,
    agent: Option<String>,
    /// The parent as the session's registry knows it, and as the process does.
    parent: Option<[Parent<Self>; 2]>,
}

impl Heritage {
    pub(crate) fn new(
        session: &str,
        agent: Option<String>,
        source: Arc<dyn PolicySource>,
        parent: Option<&str>,
        family: &Family<Self>,
    ) -> Arc<Self> {
        let parent = parent.map(|id| [family.parent(id), IN_PROCESS.parent(id)]);
        let heritage = Arc::new(Self { source, agent, parent });
        family.join(session, &heritage);
        IN_PROCESS.join(session, &heritage);
        heritage
    }

    fn parent(&self) -> Option<&Self> {
        self.parent.as_ref()?.iter().find_map(Parent::get)
    }

    /// The policies above this session that have restrictions, as they stand now.
    pub(crate) fn restricted_ancestors(&self) -> Vec<Arc<LoadedPolicy>> {
        let ancestors = std::iter::successors(self.parent(), |ancestor| ancestor.parent());
        let mut seen: Vec<*const Self> = vec![self];
        let until_a_circle = ancestors.take_while(|ancestor| {
            let is_new = !seen.contains(&std::ptr::from_ref(*ancestor));
            seen.push(*ancestor);
            is_new
        });
        let policies = until_a_circle.map(|ancestor| ancestor.source.current(ancestor.agent.clone()));
        policies.filter(|loaded| loaded.policy.scopes().iter().any(|scope| scope.restricts)).collect()
    }
}

/// `own` under the restrictions of `ancestors`, whose relative patterns hold in their projects too.
pub(crate) fn restricted(own: &Policy, ancestors: &[Arc<LoadedPolicy>]) -> Policy {
    let mut scopes = own.scopes().to_vec();
    let mut workspace = own.workspace().clone();
    let after_administrator = scopes.iter().take_while(|scope| scope.administers).count();
    for ancestor in ancestors.iter().map(|loaded| &loaded.policy) {
        let theirs = ancestor.workspace();
        for scope in ancestor.scopes().iter().filter(|scope| scope.restricts) {
            let mut scope = scope.clone();
            if theirs.root != workspace.root {
                scope = scope.also_anchored_at(&theirs.root);
            }
            if !scopes.contains(&scope) {
                scopes.insert(after_administrator, scope);
            }
        }
        // A restriction may be a file, or may speak of a home that the child was not told of.
        workspace.guarded.extend(theirs.guarded.iter().cloned());
        if workspace.home.is_empty() && !theirs.home.is_empty() {
            workspace.likely_home = Some(theirs.home.clone());
        }
    }
    workspace.guarded.sort_unstable();
    workspace.guarded.dedup();
    Policy::compose(scopes, workspace)
}
