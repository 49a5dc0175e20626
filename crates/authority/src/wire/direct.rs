//! Lets serde take asks, answers and rulings as they are, in their wire forms.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{WireAsk, WireRuling};
use crate::vocabulary::{Answer, Ask, Ruling};

/// A program may keep an ask of its own, so this has the `identity` that is never sent to another session.
#[derive(Serialize, Deserialize)]
struct WholeAsk {
    #[serde(flatten)]
    sent: WireAsk,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    identity: String,
}

impl Serialize for Ask {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WholeAsk { sent: self.into(), identity: self.identity.clone() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Ask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        WholeAsk::deserialize(deserializer)
            .map(|WholeAsk { sent, identity }| Self { identity, ..sent.into() })
    }
}

impl Serialize for Ruling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WireRuling::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Ruling {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        WireRuling::deserialize(deserializer).map(Self::from)
    }
}

/// An answer has the form of the ruling that it makes.
impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Ruling::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Answer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Ruling::deserialize(deserializer)? {
            Ruling::Allow { remember, .. } => Ok(remember.map_or(Self::Once, Self::Remember)),
            Ruling::Deny { reason, .. } => Ok(Self::Deny(reason)),
            _ => Err(serde::de::Error::custom("an answer's ruling is `allow` or `deny`")),
        }
    }
}
