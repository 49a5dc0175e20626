//! A decision with its findings.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{deserialize_versioned, forms, serialize_versioned};
use crate::model::assessment::{Assessment, Host};
use crate::model::needs::{GitUse, Needs};
use crate::{Access, Action, Basis, Decision, EffectKind, EffectSet, Finding, Grant, Rule};

forms!(Finding as FindingForm, Basis as BasisForm, Assessment as AssessmentForm, Host as HostForm);

#[derive(Serialize, Deserialize)]
struct DecisionForm {
    action: Action,
    accesses: Vec<Access>,
    #[serde(default)]
    assessments: Vec<Assessment>,
    findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    confinement: Option<NeedsForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Finding")]
struct FindingForm {
    #[serde(with = "super::shared")]
    access: Arc<Access>,
    surface: String,
    action: Action,
    basis: Basis,
    effect: Option<EffectKind>,
    #[serde(default, rename = "runsOutside", skip_serializing_if = "std::ops::Not::not")]
    runs_outside: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Basis", tag = "kind", rename_all = "lowercase")]
enum BasisForm {
    Rule(#[serde(with = "super::shared")] Arc<Rule>),
    Grant(Grant),
    Exempt,
    Infrastructure,
    Guard,
    Refusal,
    Confined,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Assessment", rename_all = "camelCase")]
struct AssessmentForm {
    effects: EffectSet,
    possible: EffectSet,
    is_open: bool,
    hosts: Vec<Host>,
    launched: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Host", tag = "kind", rename_all = "lowercase")]
enum HostForm {
    Known { name: String, port: Option<u16> },
    Unknown,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct NeedsForm {
    git: String,
    only_looks: bool,
    read: Vec<String>,
    write: Vec<String>,
    /// The rest of [`Needs::pairs`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more: Vec<(String, String)>,
}

impl From<Needs> for NeedsForm {
    fn from(needs: Needs) -> Self {
        let mut more = needs.pairs();
        more.retain(|(name, _)| !["git", "only", "read", "write"].contains(&name.as_str()));
        let Needs { git, only_looks, read, write, .. } = needs;
        Self { git: git.as_str().to_owned(), only_looks, read, write, more }
    }
}

impl From<NeedsForm> for Needs {
    fn from(NeedsForm { git, only_looks, read, write, more }: NeedsForm) -> Self {
        let git = GitUse::from_word(&git).unwrap_or_default();
        let mut needs = Self { git, only_looks, read, write, ..Self::default() };
        for (name, value) in &more {
            // A need of a later release is left out, which only opens less.
            needs.add(name, value);
        }
        needs
    }
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let accesses = self.accesses().iter().map(|access| Access::clone(access)).collect();
        let assessments = self.assessments().to_vec();
        let findings = self.findings().to_vec();
        let confinement = self.confinement().cloned().map(NeedsForm::from);
        serialize_versioned(
            DecisionForm { action: self.action(), accesses, assessments, findings, confinement },
            serializer,
        )
    }
}

impl<'de> Deserialize<'de> for Decision {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let DecisionForm { action, accesses, mut assessments, mut findings, confinement } =
            deserialize_versioned(deserializer)?;
        let accesses: Vec<Arc<Access>> = accesses.into_iter().map(Arc::new).collect();
        // A finding shares its access with the decision.
        let shared: HashSet<&Arc<Access>> = accesses.iter().collect();
        for finding in &mut findings {
            if let Some(access) = shared.get(&finding.access) {
                finding.access = Arc::clone(access);
            }
        }
        // A decision that 0.1 stored has none.
        assessments.resize(accesses.len(), Assessment::unknown());
        let decision = Self::new(accesses, assessments, findings);
        if decision.action() != action {
            return Err(serde::de::Error::custom("the action is not the strictest of the findings"));
        }
        Ok(match confinement {
            Some(needs) if action != Action::Deny => decision.confined(needs.into()),
            _ => decision,
        })
    }
}
