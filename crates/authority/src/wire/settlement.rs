//! A settlement, as it travels back and as logs show it.

use sayso_domain::{Grant, Source};
use serde::{Deserialize, Serialize};

use super::{Version, WireGrant, words};
use crate::{Decider, Evidence, Ground, Lifetime, Remember, Ruling, Settlement};

words!(WireLifetime for Lifetime in "kebab-case": Session, WholeSession, Project, Always);

/// The serialised form of a [`Settlement`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WireSettlement {
    version: Version,
    ruling: WireRuling,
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
enum WireRuling {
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

impl From<&Settlement> for WireSettlement {
    fn from(Settlement { ruling, evidence }: &Settlement) -> Self {
        let (kind, decider, reason) = match ruling {
            Ruling::Allow { by, .. } => (WireRuling::Allow, Some(by), None),
            Ruling::Deny { by, reason } => (WireRuling::Deny, Some(by), reason.clone()),
            Ruling::Defer => (WireRuling::Defer, None, None),
            Ruling::Unavailable(cause) => (WireRuling::Unavailable, None, Some(cause.clone())),
            Ruling::TimedOut => (WireRuling::TimedOut, None, None),
            Ruling::LeftToHost => (WireRuling::LeftToHost, None, None),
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
                _ => evidence.person.clone(),
            },
            session: evidence.session.clone(),
            reason,
            lifetime: remember.map(|it| it.lifetime).or(evidence.lifetime).map(WireLifetime::from),
            grants: remember.iter().flat_map(|it| &it.grants).map(WireGrant::from).collect(),
            findings: evidence.grounds.iter().cloned().map(WireGround::from).collect(),
        }
    }
}

impl From<WireSettlement> for Settlement {
    fn from(mut wire: WireSettlement) -> Self {
        let by = match wire.by {
            Some(WireDecider::Person) => Decider::Person,
            Some(WireDecider::Link) => Decider::Link(wire.name.take().unwrap_or_default()),
            Some(WireDecider::Grant) => Decider::Grant,
            Some(WireDecider::Yolo) => Decider::Yolo,
            Some(WireDecider::Rule) | None => Decider::Policy,
        };
        let lifetime = wire.lifetime.and_then(WireLifetime::known);
        let grants: Vec<Grant> = wire.grants.into_iter().map(Grant::from).collect();
        let ruling = match (wire.ruling, lifetime) {
            (WireRuling::Allow, Some(lifetime)) if !grants.is_empty() => {
                Ruling::Allow { by, remember: Some(Remember::new(lifetime, grants)) }
            }
            (WireRuling::Allow, _) => Ruling::Allow { by, remember: None },
            (WireRuling::Deny, _) => Ruling::Deny { by, reason: wire.reason },
            (WireRuling::Defer, _) => Ruling::Defer,
            (WireRuling::TimedOut, _) => Ruling::TimedOut,
            (WireRuling::LeftToHost, _) => Ruling::LeftToHost,
            (WireRuling::Unavailable, _) => Ruling::Unavailable(wire.reason.unwrap_or_default()),
        };
        let grounds = wire.findings.into_iter().map(Ground::from).collect();
        Self { ruling, evidence: Evidence { session: wire.session, person: wire.name, lifetime, grounds } }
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
