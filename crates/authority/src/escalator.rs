//! Carries an ask to whoever can answer it.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use sayso_domain::surface;

use crate::{Ask, Authorizer, Decider, Extensions, Reporter, Ruling, SessionJudge, Settlement};

/// All that the gate knows about getting an answer.
#[async_trait]
pub trait ApprovalRequester: Send + Sync {
    /// Gets `ask` answered, or says why it cannot be. Dropping the future withdraws it.
    async fn request(&self, ask: &Ask) -> Ruling;

    /// As [`request`](Self::request), with the evidence. This is the one that a session calls.
    async fn settle(&self, ask: &Ask) -> Settlement {
        self.request(ask).await.into()
    }
}

/// Tries the parent, then the chain's links, then this session's own authorizers in order.
///
/// The order is fixed when it is made. Who is alive is found out at each ask.
pub struct ApprovalEscalator {
    pub(crate) parent: Option<Arc<dyn Authorizer>>,
    pub(crate) fallbacks: Vec<Arc<dyn Authorizer>>,
    pub(crate) extensions: Arc<Extensions>,
    pub(crate) judge: Arc<SessionJudge>,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) unattended: bool,
}

impl ApprovalEscalator {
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

/// Why each authorizer so far could not ask anyone.
#[derive(Default)]
struct Causes(Vec<String>);

impl Causes {
    fn add(&mut self, cause: String) {
        // A parent's cause may already say the same of its own session.
        if !self.0.iter().any(|known| known.ends_with(&cause)) {
            self.0.push(cause);
        }
    }

    /// The settlement, unless the next authorizer is to be tried.
    async fn attempt(&mut self, authorizer: &dyn Authorizer, ask: &Ask) -> Option<Settlement> {
        let settlement = authorizer.settle(ask).await;
        match settlement.ruling {
            Ruling::Defer => {}
            Ruling::Unavailable(cause) => self.add(cause),
            _ => return Some(settlement),
        }
        None
    }
}

#[async_trait]
impl ApprovalRequester for ApprovalEscalator {
    async fn request(&self, ask: &Ask) -> Ruling {
        self.settle(ask).await.ruling
    }

    async fn settle(&self, ask: &Ask) -> Settlement {
        let mut ask = Cow::Borrowed(ask);
        if self.unattended {
            ask.to_mut().unattended = true;
        }
        let mut causes = Causes::default();
        if let Some(parent) = &self.parent
            && let Some(settlement) = causes.attempt(&**parent, &ask).await
        {
            return settlement;
        }
        if let Some(ruling) = self.chain(&ask).await {
            return ruling.into();
        }
        if ask.unattended {
            causes.add("the session runs unattended".to_owned());
        } else {
            for authorizer in &self.fallbacks {
                if let Some(settlement) = causes.attempt(&**authorizer, &ask).await {
                    return settlement;
                }
            }
        }
        Settlement::unavailable(causes.0.join("; "))
    }
}
