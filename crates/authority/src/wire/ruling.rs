//! A ruling, as it travels back and as logs show it.

use sayso_domain::{Grant, Source};
use serde::{Deserialize, Serialize};

use super::{Version, WireGrant, words};
use crate::vocabulary::{Decider, Evidence, Ground, Lifetime, Remember, Ruling};

words!(WireLifetime for Lifetime in "kebab-case": Session, WholeSession, Project, Always);

/// The serialised form of a [`Ruling`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WireRuling {
    version: Version,
    ruling: WireKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<WireDecider>,
    /// The person's or the link's.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    lifetime: Option<WireLifetime>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    grants: Vec<WireGrant>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<WireGround>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum WireKind {
    Allow,
    Deny,
    Defer,
    TimedOut,
    LeftToHost,
    #[serde(other)]
    Unavailable,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WireDecider {
    Person,
    Link,
    Grant,
    Yolo,
    /// Whatever is not known is not taken for a person.
    #[serde(other)]
    Rule,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct WireGround {
    surface: String,
    subject: String,
    pattern: Option<String>,
    file: Option<String>,
    line: Option<usize>,
    explanation: String,
}

impl From<&Ruling> for WireRuling {
    fn from(ruling: &Ruling) -> Self {
        let evidence = ruling.evidence().cloned().unwrap_or_default();
        let (kind, decider, reason) = match ruling {
            Ruling::Allow { by, .. } => (WireKind::Allow, Some(by), None),
            Ruling::Deny { by, reason, .. } => (WireKind::Deny, Some(by), reason.clone()),
            Ruling::Defer => (WireKind::Defer, None, None),
            Ruling::Unavailable(cause) => (WireKind::Unavailable, None, Some(cause.clone())),
            Ruling::TimedOut => (WireKind::TimedOut, None, None),
            Ruling::ShownByHost => (WireKind::LeftToHost, None, None),
        };
        let remember = ruling.remember();
        Self {
            version: Version,
            ruling: kind,
            by: decider.map(|decider| match decider {
                Decider::Person => WireDecider::Person,
                Decider::Link(_) => WireDecider::Link,
                Decider::Policy => WireDecider::Rule,
                Decider::Grant => WireDecider::Grant,
                Decider::Yolo => WireDecider::Yolo,
            }),
            name: match decider {
                Some(Decider::Link(name)) => Some(name.clone()),
                _ => evidence.person,
            },
            session: evidence.session,
            reason,
            lifetime: remember.map(|it| it.lifetime).or(evidence.lifetime).map(WireLifetime::from),
            grants: remember.iter().flat_map(|it| &it.grants).map(WireGrant::from).collect(),
            findings: evidence.grounds.into_iter().map(WireGround::from).collect(),
        }
    }
}

impl From<WireRuling> for Ruling {
    fn from(mut wire: WireRuling) -> Self {
        let by = match wire.by {
            Some(WireDecider::Person) => Decider::Person,
            Some(WireDecider::Link) => Decider::Link(wire.name.take().unwrap_or_default()),
            Some(WireDecider::Grant) => Decider::Grant,
            Some(WireDecider::Yolo) => Decider::Yolo,
            Some(WireDecider::Rule) | None => Decider::Policy,
        };
        let lifetime = wire.lifetime.and_then(WireLifetime::known);
        let grants: Vec<Grant> = wire.grants.into_iter().map(Grant::from).collect();
        let grounds = wire.findings.into_iter().map(Ground::from).collect();
        let evidence = Evidence { session: wire.session, person: wire.name, lifetime, grounds };
        match wire.ruling {
            WireKind::Allow => {
                let remember = lifetime.filter(|_| !grants.is_empty()).map(|it| Remember::new(it, grants));
                Self::Allow { by, remember, evidence }
            }
            WireKind::Deny => Self::Deny { by, reason: wire.reason, evidence },
            WireKind::Defer => Self::Defer,
            WireKind::TimedOut => Self::TimedOut,
            WireKind::LeftToHost => Self::ShownByHost,
            WireKind::Unavailable => Self::Unavailable(wire.reason.unwrap_or_default()),
        }
    }
}

impl From<Ground> for WireGround {
    fn from(Ground { surface, subject, pattern, source, explanation }: Ground) -> Self {
        let file = source.as_ref().map(|source| source.file.to_string());
        let line = source.map(|source| source.line);
        Self { surface, subject, pattern, file, line, explanation }
    }
}

impl From<WireGround> for Ground {
    fn from(WireGround { surface, subject, pattern, file, line, explanation }: WireGround) -> Self {
        let source = file.zip(line).map(|(file, line)| Source::new(file, line));
        Self { surface, subject, pattern, source, explanation }
    }
}
