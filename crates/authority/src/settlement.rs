//! How an ask ended, with who ended it and why.

use sayso_domain::{Basis, Decision, Finding, Source};

use crate::{Ask, AskingPart, Decider, Lifetime, Ruling};

/// A script can have thousands of parts, and evidence is sent and logged whole.
const MOST_GROUNDS: usize = 8;
const LONGEST_SUBJECT: usize = 200;

/// A ruling with its evidence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settlement {
    /// What was said, and by what kind of authority.
    pub ruling: Ruling,
    /// Who said it, on what, and for how long.
    pub evidence: Evidence,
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

impl From<Ruling> for Settlement {
    fn from(ruling: Ruling) -> Self {
        let lifetime = ruling.remember().map(|remember| remember.lifetime);
        Self { ruling, evidence: Evidence { lifetime, ..Evidence::default() } }
    }
}

impl Settlement {
    /// Names the person who answered.
    #[must_use]
    pub fn by_person(mut self, name: impl Into<String>) -> Self {
        self.evidence.person = Some(name.into());
        self
    }

    pub(crate) fn unavailable(cause: impl Into<String>) -> Self {
        Ruling::Unavailable(cause.into()).into()
    }

    /// Completes an answer that `session` got from its own person or links.
    pub(crate) fn sign(&mut self, session: &str, person: Option<&str>, ask: &Ask) {
        let evidence = &mut self.evidence;
        let Some(decider) = self.ruling.decider().filter(|_| evidence.session.is_none()) else { return };
        evidence.session = Some(session.to_owned());
        if *decider == Decider::Person && evidence.person.is_none() {
            evidence.person = person.map(str::to_owned);
        }
        if evidence.grounds.is_empty() {
            evidence.grounds = ask.parts.iter().take(MOST_GROUNDS).map(Ground::of_part).collect();
        }
    }

    /// Makes an allow count for this call alone.
    pub(crate) fn forget(&mut self) {
        if let Ruling::Allow { remember, .. } = &mut self.ruling
            && remember.take().is_some()
        {
            self.evidence.lifetime = None;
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
