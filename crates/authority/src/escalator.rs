//! Carries an ask to whoever can answer it.

use std::sync::Arc;

use async_trait::async_trait;
use sayso_domain::surface;

use crate::{Ask, Authorizer, Decider, Extensions, Reporter, Ruling, SessionJudge};

/// All that the gate knows about getting an answer.
#[cfg_attr(feature = "mocks", mockall::automock)]
#[async_trait]
pub trait ApprovalRequester: Send + Sync {
    /// Gets `ask` answered, or says why it cannot be. Dropping the future withdraws it.
    async fn request(&self, ask: &Ask) -> Ruling;
}

/// Tries the parent, then the chain's links, then this session's own authorizers in order.
///
/// The order is fixed when it is made. Who is alive is found out at each ask.
pub struct ApprovalEscalator {
    parent: Option<Arc<dyn Authorizer>>,
    fallbacks: Vec<Arc<dyn Authorizer>>,
    extensions: Arc<Extensions>,
    judge: Arc<SessionJudge>,
    reporter: Arc<Reporter>,
}

impl ApprovalEscalator {
    /// `extensions` holds the links, and `judge` says which of them the policy names.
    pub fn new(
        parent: Option<Arc<dyn Authorizer>>,
        fallbacks: Vec<Arc<dyn Authorizer>>,
        extensions: Arc<Extensions>,
        judge: Arc<SessionJudge>,
        reporter: Arc<Reporter>,
    ) -> Self {
        Self { parent, fallbacks, extensions, judge, reporter }
    }

    async fn chain(&self, ask: &Ask) -> Option<Ruling> {
        let on_paths = ask.parts.iter().any(|part| {
            part.surface.starts_with(surface::PATH) || part.surface.starts_with(surface::EXTERNAL)
        });
        let may_allow = !ask.person_only && !on_paths && !ask.accesses.is_empty();
        for name in self.judge.own_policy().preferences.authorizer_chain.clone() {
            let Some(link) = self.extensions.link(&name) else {
                self.reporter.warn(&format!("authorizerChain names `{name}`, which is not registered"));
                continue;
            };
            match link.authorize(ask).await {
                Ruling::Allow { .. } if may_allow => {
                    return Some(Ruling::Allow { by: Decider::Link(name), remember: None });
                }
                Ruling::Deny { reason, .. } => return Some(Ruling::Deny { by: Decider::Link(name), reason }),
                _ => {}
            }
        }
        None
    }
}

/// The ruling, unless the next authorizer is to be tried.
async fn attempt(authorizer: &dyn Authorizer, ask: &Ask, causes: &mut Vec<String>) -> Option<Ruling> {
    match authorizer.authorize(ask).await {
        Ruling::Defer => None,
        Ruling::Unavailable(cause) => {
            // A parent's cause may already say the same of its own session.
            if !causes.iter().any(|known| known.ends_with(&cause)) {
                causes.push(cause);
            }
            None
        }
        ruling => Some(ruling),
    }
}

#[async_trait]
impl ApprovalRequester for ApprovalEscalator {
    async fn request(&self, ask: &Ask) -> Ruling {
        let mut causes = Vec::new();
        if let Some(parent) = &self.parent
            && let Some(ruling) = attempt(&**parent, ask, &mut causes).await
        {
            return ruling;
        }
        if let Some(ruling) = self.chain(ask).await {
            return ruling;
        }
        for authorizer in &self.fallbacks {
            if let Some(ruling) = attempt(&**authorizer, ask, &mut causes).await {
                return ruling;
            }
        }
        Ruling::Unavailable(causes.join("; "))
    }
}
