//! Carries an ask to whoever can answer it.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use sayso_domain::surface;

use crate::extensions::Extensions;
use crate::judge::SessionJudge;
use crate::ports::{ApprovalRequester, Authorizer};
use crate::reporter::Reporter;
use crate::vocabulary::{Ask, Decider, Ruling};

/// Tries the parent, then the chain's links, then this session's own authorizers in order.
///
/// The order is fixed when it is made. Who is alive is found out at each ask.
#[derive(Clone)]
pub struct ApprovalEscalator {
    pub(crate) parent: Option<Arc<dyn Authorizer>>,
    pub(crate) before_own: Vec<Arc<dyn Authorizer>>,
    /// The session's own way of reaching a person.
    pub(crate) own: Option<Arc<dyn Authorizer>>,
    pub(crate) after_own: Vec<Arc<dyn Authorizer>>,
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
                    return Some(Ruling::allow_by(Decider::Link(name), None));
                }
                Ruling::Deny { reason, .. } => return Some(Ruling::deny_by(Decider::Link(name), reason)),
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

    /// The ruling, unless the next authorizer is to be tried.
    async fn attempt(&mut self, authorizer: &dyn Authorizer, ask: &Ask) -> Option<Ruling> {
        let ruling = authorizer.authorize(ask).await;
        match ruling {
            Ruling::Defer => {}
            Ruling::Unavailable(cause) => self.add(cause),
            _ => return Some(ruling),
        }
        None
    }
}

#[async_trait]
impl ApprovalRequester for ApprovalEscalator {
    async fn request(&self, ask: &Ask) -> Ruling {
        let mut ask = Cow::Borrowed(ask);
        if self.unattended {
            ask.to_mut().unattended = true;
        }
        let mut causes = Causes::default();
        if let Some(parent) = &self.parent
            && let Some(ruling) = causes.attempt(&**parent, &ask).await
        {
            return ruling;
        }
        if let Some(ruling) = self.chain(&ask).await {
            return ruling;
        }
        if ask.unattended {
            causes.add("the session runs unattended".to_owned());
        } else {
            for authorizer in self.before_own.iter().chain(&self.own).chain(&self.after_own) {
                if let Some(ruling) = causes.attempt(&**authorizer, &ask).await {
                    return ruling;
                }
            }
        }
        Ruling::unavailable(causes.0.join("; "))
    }
}
