//! Rules, and the words in them.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{deserialize_versioned, forms, serialize_versioned, versioned_form};
use crate::{Action, EffectKind, EffectSet, Origin, Rule, Ruleset, Source};

forms!(Action as ActionForm, Origin as OriginForm, Source as SourceForm);
versioned_form!(Rule as "RuleForm");

#[derive(Serialize, Deserialize)]
#[serde(remote = "Action", rename_all = "lowercase")]
enum ActionForm {
    Allow,
    Ask,
    Deny,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Origin", rename_all = "kebab-case")]
enum OriginForm {
    Builtin,
    Baseline,
    Global,
    Project,
    Agent,
    ProjectAgent,
    Yolo,
    FailClosed,
    Admin,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Source")]
struct SourceForm {
    #[serde(with = "super::shared")]
    file: Arc<str>,
    line: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Rule")]
struct RuleForm {
    surface: String,
    pattern: String,
    action: Action,
    reason: Option<String>,
    #[serde(default)]
    origin: Origin,
    source: Option<Source>,
    #[serde(default)]
    locked: bool,
    #[serde(default, rename = "defer")]
    defers: bool,
}

/// The rules of each part that [`Ruleset::then`] joined.
#[derive(Serialize, Deserialize)]
struct RulesetForm {
    parts: Vec<Vec<Rule>>,
}

impl Serialize for Ruleset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parts = self.parts().map(|part| part.iter().map(|rule| Rule::clone(rule)).collect()).collect();
        serialize_versioned(RulesetForm { parts }, serializer)
    }
}

impl<'de> Deserialize<'de> for Ruleset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let RulesetForm { parts } = deserialize_versioned(deserializer)?;
        Ok(parts.into_iter().map(Self::from_iter).reduce(Self::then).unwrap_or_default())
    }
}

impl Serialize for EffectKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for EffectKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Serialize for EffectSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.iter()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EffectSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<EffectKind>::deserialize(deserializer).map(Self::from_iter)
    }
}
