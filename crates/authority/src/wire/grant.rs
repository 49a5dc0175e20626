//! A grant, as messages and stores hold it.

use sayso_domain::{EffectKind, Grant};
use serde::{Deserialize, Serialize};

/// The serialised form of a [`Grant`]. It takes its version from whatever holds it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WireGrant {
    surface: String,
    pattern: String,
    #[serde(default)]
    exact: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    effects: Option<Vec<String>>,
}

impl From<&Grant> for WireGrant {
    fn from(grant: &Grant) -> Self {
        Self {
            surface: grant.surface.clone(),
            pattern: grant.pattern.clone(),
            exact: grant.exact,
            effects: grant.effects.map(|effects| effects.iter().map(|effect| effect.to_string()).collect()),
        }
    }
}

impl From<WireGrant> for Grant {
    fn from(wire: WireGrant) -> Self {
        let mut grant = Self::new(wire.surface, wire.pattern);
        grant.exact = wire.exact;
        // Leaving out an effect of a later release only narrows the grant.
        grant.effects =
            wire.effects.map(|words| words.iter().filter_map(|word| EffectKind::from_word(word)).collect());
        grant
    }
}
