//! How an ask ended, with who ended it and why.

use sayso_domain::{Basis, Decision, Finding, Source};

use super::{Answer, Ask, AskingPart, Lifetime, Remember};

/// A script can have thousands of parts, and evidence is sent and logged whole.
const MOST_GROUNDS: usize = 8;
const LONGEST_SUBJECT: usize = 200;

/// What an authorizer says.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ruling {
    /// The call may run.
    Allow {
        /// Who said so.
        by: Decider,
        /// What to remember.
        remember: Option<Remember>,
        /// What stands behind it.
        evidence: Evidence,
    },
    /// The call may not run.
    Deny {
        /// Who said so.
        by: Decider,
        /// What the agent is told.
        reason: Option<String>,
        /// What stands behind it.
        evidence: Evidence,
    },
    /// No opinion: the next authorizer is asked.
    Defer,
    /// Nobody could be asked this way, for the given cause. The next authorizer is asked.
    Unavailable(String),
    /// Somebody was asked, and did not answer in time.
    TimedOut,
    /// The host will show the ask to its user, in its own prompt.
    ShownByHost,
}

/// Who gave a ruling.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decider {
    /// A person.
    Person,
    /// The link of this name.
    Link(String),
    /// A session's rules.
    Policy,
    /// A grant.
    Grant,
    /// A session's yolo.
    Yolo,
}

/// What stands behind a ruling. A session fills in what an authorizer leaves out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The session or inbox whose person, link, rule or grant gave the ruling.
    pub session: Option<String>,
    /// The name of the person who answered, if it is known.
    pub person: Option<String>,
    /// How long the grant lasts that the answer made, or that settled the ask.
    pub lifetime: Option<Lifetime>,
    /// The findings that settled the ask, or that were put to a person or a link.
    pub grounds: Vec<Ground>,
}

/// One finding behind a ruling.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// The surface that it was judged on.
    pub surface: String,
    /// The start of the command, path or name.
    pub subject: String,
    /// The pattern of the rule or the grant.
    pub pattern: Option<String>,
    /// Where the rule is written, if a rule settled the ask.
    pub source: Option<Source>,
    /// The same in words.
    pub explanation: String,
}

impl From<Answer> for Ruling {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Once => Self::allow(),
            Answer::Remember(remember) => Self::allow_by(Decider::Person, Some(remember)),
            Answer::Deny(reason) => Self::deny_by(Decider::Person, reason.filter(|it| !it.trim().is_empty())),
        }
    }
}

impl Ruling {
    /// Allows once.
    pub fn allow() -> Self {
        Self::allow_by(Decider::Person, None)
    }

    /// Denies, with a reason for the agent.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::deny_by(Decider::Person, Some(reason.into()))
    }

    /// An allow from any kind of authority.
    pub fn allow_by(by: Decider, remember: Option<Remember>) -> Self {
        let evidence = Evidence { lifetime: remember.as_ref().map(|it| it.lifetime), ..Evidence::default() };
        Self::Allow { by, remember, evidence }
    }

    /// A denial from any kind of authority.
    pub fn deny_by(by: Decider, reason: Option<String>) -> Self {
        Self::Deny { by, reason, evidence: Evidence::default() }
    }

    /// Names the person who allowed or denied.
    #[must_use]
    pub fn by_person(mut self, name: impl Into<String>) -> Self {
        if let Some(evidence) = self.evidence_mut() {
            evidence.person = Some(name.into());
        }
        self
    }

    /// Whether the call may run.
    pub fn allows(&self) -> bool {
        matches!(self, Self::Allow { .. })
    }

    /// What stands behind an allow or a denial.
    pub fn evidence(&self) -> Option<&Evidence> {
        match self {
            Self::Allow { evidence, .. } | Self::Deny { evidence, .. } => Some(evidence),
            _ => None,
        }
    }

    pub(crate) fn evidence_mut(&mut self) -> Option<&mut Evidence> {
        match self {
            Self::Allow { evidence, .. } | Self::Deny { evidence, .. } => Some(evidence),
            _ => None,
        }
    }

    pub(crate) fn unavailable(cause: impl Into<String>) -> Self {
        Self::Unavailable(cause.into())
    }

    /// Who allowed or denied, if anyone did.
    pub(crate) fn decider(&self) -> Option<&Decider> {
        match self {
            Self::Allow { by, .. } | Self::Deny { by, .. } => Some(by),
            _ => None,
        }
    }

    pub(crate) fn remember(&self) -> Option<&Remember> {
        match self {
            Self::Allow { remember, .. } => remember.as_ref(),
            _ => None,
        }
    }

    /// Completes a ruling that `session` got from its own person or links.
    pub(crate) fn sign(&mut self, session: &str, person: Option<&str>, ask: &Ask) {
        let is_by_person = self.decider() == Some(&Decider::Person);
        let Some(evidence) = self.evidence_mut().filter(|evidence| evidence.session.is_none()) else {
            return;
        };
        evidence.session = Some(session.to_owned());
        if is_by_person && evidence.person.is_none() {
            evidence.person = person.map(str::to_owned);
        }
        if evidence.grounds.is_empty() {
            evidence.grounds = ask.parts.iter().take(MOST_GROUNDS).map(Ground::of_part).collect();
        }
    }

    /// Makes an allow count for this call alone.
    pub(crate) fn forget(&mut self) {
        if let Self::Allow { remember, evidence, .. } = self
            && remember.take().is_some()
        {
            evidence.lifetime = None;
        }
    }
}

impl Evidence {
    /// The grounds on one line.
    pub(crate) fn summary(&self) -> String {
        let line = |ground: &Ground| format!("`{}`: {}", ground.subject, ground.explanation);
        let mut lines: Vec<String> = self.grounds.iter().map(line).collect();
        lines.dedup();
        lines.join("; ")
    }
}

impl Ground {
    /// The findings that give `decision` its verdict, the most telling first.
    pub(crate) fn of_decision(decision: &Decision) -> Vec<Self> {
        let mut deciding: Vec<&Finding> = decision.deciding().collect();
        deciding.sort_by_key(|finding| match finding.basis {
            Basis::Grant(_) => 0,
            Basis::Exempt => 2,
            _ => 1,
        });
        deciding.into_iter().take(MOST_GROUNDS).map(Self::of_finding).collect()
    }

    fn of_finding(finding: &Finding) -> Self {
        Self {
            surface: finding.surface.clone(),
            subject: format!("{:.LONGEST_SUBJECT$}", finding.access.subject()),
            pattern: match &finding.basis {
                Basis::Grant(grant) => Some(grant.pattern.clone()),
                _ => finding.rule().map(|rule| rule.pattern.clone()),
            },
            source: finding.rule().and_then(|rule| rule.source.clone()),
            explanation: finding.explanation(),
        }
    }

    fn of_part(part: &AskingPart) -> Self {
        Self {
            surface: part.surface.clone(),
            subject: format!("{:.LONGEST_SUBJECT$}", part.subject),
            pattern: part.pattern.clone(),
            source: None,
            explanation: part.explanation.clone(),
        }
    }
}
