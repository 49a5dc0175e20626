//! How a call ended.

use sayso_domain::{Action, Basis, Decision, printable};

use super::{Ask, Decider, Lifetime, Ruling};

/// Whether a call may run, and why. Only a session can make one.
#[derive(Debug, Clone)]
#[must_use = "a call may run only if its outcome allows it"]
pub struct Outcome {
    pub(super) decision: Decision,
    resolution: Resolution,
    pub(super) detail: Option<String>,
    lifetime: Option<Lifetime>,
    pub(super) asked: Option<Box<Asked>>,
}

/// The ask that a call raised, and how it ended.
#[derive(Debug, Clone)]
pub(super) struct Asked {
    pub ask: Ask,
    pub ruling: Ruling,
    is_kept: bool,
}

/// What settled a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolution {
    /// Rules allowed it: this session's, or a parent's.
    PolicyAllowed,
    /// It reads only files that the host needs.
    Infrastructure,
    /// A grant allowed it.
    Granted,
    /// Yolo allowed it.
    AutoApproved,
    /// A person allowed it once.
    Approved,
    /// A person allowed it and its like.
    ApprovedWithGrant,
    /// A link of the chain allowed it.
    LinkAllowed,
    /// Rules denied it: this session's, or a parent's.
    PolicyDenied,
    /// A person denied it.
    Denied,
    /// A link of the chain denied it.
    LinkDenied,
    /// There was no one to ask.
    Unavailable,
    /// Nobody answered in time.
    TimedOut,
    /// The host shows the ask in its own prompt, so it is not allowed yet.
    ShownByHost,
    /// The call could not be read, or the gate failed.
    Error,
}

impl Resolution {
    /// Whether the call may run.
    pub fn allows(self) -> bool {
        use Resolution::{
            Approved, ApprovedWithGrant, AutoApproved, Granted, Infrastructure, LinkAllowed, PolicyAllowed,
        };
        matches!(
            self,
            PolicyAllowed
                | Infrastructure
                | Granted
                | AutoApproved
                | Approved
                | ApprovedWithGrant
                | LinkAllowed
        )
    }

    /// The name used in events and JSON output.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PolicyAllowed => "policy_allow",
            Self::Infrastructure => "infrastructure_auto_allowed",
            Self::Granted => "session_approved",
            Self::AutoApproved => "auto_approved",
            Self::Approved => "user_approved",
            Self::ApprovedWithGrant => "user_approved_for_session",
            Self::LinkAllowed => "authorizer_allowed",
            Self::PolicyDenied => "policy_deny",
            Self::Denied => "user_denied",
            Self::LinkDenied => "authorizer_denied",
            Self::Unavailable => "confirmation_unavailable",
            Self::TimedOut => "prompt_unanswered",
            Self::ShownByHost => "left_to_host",
            Self::Error => "gate_error",
        }
    }
}

impl std::fmt::Display for Resolution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}

impl Outcome {
    /// The outcome of a decision that needed nobody.
    pub(crate) fn decided(decision: Decision, granted_for: Option<Lifetime>) -> Self {
        let any = |test: fn(&Basis) -> bool| decision.findings().iter().any(|finding| test(&finding.basis));
        let resolution = match decision.action() {
            _ if decision.error().is_some() => Resolution::Error,
            Action::Deny => Resolution::PolicyDenied,
            Action::Ask => Resolution::Unavailable,
            Action::Allow if decision.used_yolo() => Resolution::AutoApproved,
            Action::Allow if any(|basis| matches!(basis, Basis::Grant(_))) => Resolution::Granted,
            Action::Allow if any(|basis| *basis == Basis::Infrastructure) => Resolution::Infrastructure,
            Action::Allow => Resolution::PolicyAllowed,
        };
        let lifetime = if resolution.allows() { granted_for } else { None };
        Self { decision, resolution, detail: None, lifetime, asked: None }
    }

    pub(crate) fn ruled(decision: Decision, ask: Ask, ruling: Ruling, is_kept: bool) -> Self {
        let lifetime = ruling.evidence().filter(|_| ruling.allows()).and_then(|evidence| evidence.lifetime);
        let (resolution, detail) = match ruling.clone() {
            Ruling::Allow { by: Decider::Policy, .. } => (Resolution::PolicyAllowed, None),
            Ruling::Allow { by: Decider::Grant, .. } => (Resolution::Granted, None),
            Ruling::Allow { by: Decider::Yolo, .. } => (Resolution::AutoApproved, None),
            Ruling::Allow { by: Decider::Link(name), .. } => (Resolution::LinkAllowed, Some(name)),
            Ruling::Allow { remember: None, .. } => (Resolution::Approved, None),
            Ruling::Allow { .. } => (Resolution::ApprovedWithGrant, None),
            Ruling::Deny { by: Decider::Person, reason, .. } => (Resolution::Denied, reason),
            Ruling::Deny { by: Decider::Link(name), reason, .. } => (
                Resolution::LinkDenied,
                Some(reason.map_or_else(|| name.clone(), |reason| format!("{name}: {reason}"))),
            ),
            Ruling::Deny { reason, .. } => (Resolution::PolicyDenied, reason),
            Ruling::TimedOut => (Resolution::TimedOut, None),
            Ruling::ShownByHost => (Resolution::ShownByHost, None),
            Ruling::Unavailable(cause) => (Resolution::Unavailable, Some(cause)),
            Ruling::Defer => (Resolution::Unavailable, None),
        };
        let asked = Some(Box::new(Asked { ask, ruling, is_kept }));
        Self { decision, resolution, detail, lifetime, asked }
    }

    /// Whether the call may run.
    pub fn is_allowed(&self) -> bool {
        self.resolution.allows()
    }

    /// What settled it.
    pub fn resolution(&self) -> Resolution {
        self.resolution
    }

    /// What this session's rules said.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// The ask that it raised, if it did.
    pub fn ask(&self) -> Option<&Ask> {
        self.asked.as_ref().map(|asked| &asked.ask)
    }

    /// How that ask ended: who answered, in which session, and on which findings.
    pub fn ruling(&self) -> Option<&Ruling> {
        self.asked.as_ref().map(|asked| &asked.ruling)
    }

    /// Whether nobody has answered the ask, and it is kept so that a person can approve a retry.
    pub fn is_kept(&self) -> bool {
        self.asked.as_ref().is_some_and(|asked| asked.is_kept)
    }

    /// How long the grant lasts that allowed the call, or that its answer made.
    pub fn lifetime(&self) -> Option<Lifetime> {
        self.lifetime
    }

    /// The reason that a person or a link gave, or why nobody could be asked.
    pub fn detail(&self) -> Option<&str> {
        self.detail.as_deref()
    }

    /// Why it ended so, in words that a model can act on.
    pub fn reason(&self) -> String {
        let summary = self.ask().map_or_else(|| self.decision.summary(), Ask::summary);
        let detail = self.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        let reason = match self.resolution {
            Resolution::PolicyDenied if self.asked.is_some() => format!("Denied by policy{detail}"),
            Resolution::PolicyDenied => format!("Denied by policy: {summary}"),
            Resolution::Error => format!("Blocked: {summary}"),
            Resolution::Denied => format!("The user denied this call{detail}"),
            Resolution::LinkDenied => format!("Denied by an automatic reviewer{detail}"),
            Resolution::Unavailable => {
                format!("Needs approval: {summary}. But there is no one to ask{detail}")
            }
            Resolution::TimedOut => {
                format!("Needs approval: {summary}. But the ask timed out")
            }
            Resolution::ShownByHost => format!("Needs approval: {summary}"),
            Resolution::Approved | Resolution::ApprovedWithGrant => "Approved by the user".to_owned(),
            Resolution::LinkAllowed => format!("Approved by an automatic reviewer{detail}"),
            _ => self.asked.as_ref().map_or_else(|| format!("Allowed: {summary}"), |asked| asked.allowance()),
        };
        printable(&reason).into_owned()
    }
}

impl Asked {
    /// Which session's rules or grants allowed the call, as far as that session has said.
    fn allowance(&self) -> String {
        let Some(evidence) = self.ruling.evidence() else { return "Allowed".to_owned() };
        let mut words = match &evidence.session {
            Some(session) if *session != self.ask.requester.session => {
                format!("Allowed by the parent session `{session}`")
            }
            _ => "Allowed".to_owned(),
        };
        if !evidence.grounds.is_empty() {
            words += &format!(": {}", evidence.summary());
        }
        words
    }
}
