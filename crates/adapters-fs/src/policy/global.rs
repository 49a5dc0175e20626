//! Where the global scope, or a layer, comes from.

use std::path::PathBuf;

use sayso_domain::Ruleset;

use super::presets::Preset;

/// Where the global scope comes from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum GlobalPolicy {
    /// Pi's global file and then ours, in the user's folders.
    #[default]
    Discovered,
    /// This file alone, which is an agent file if its name ends in `.md`. It is invalid if it is missing.
    File(PathBuf),
    /// This text alone.
    Text {
        /// How rules and diagnostics name it.
        label: String,
        /// The policy, as JSON with comments.
        content: Vec<u8>,
    },
    /// This preset alone.
    Preset(Preset),
    /// These rules alone.
    Rules(Ruleset),
}

impl From<Preset> for GlobalPolicy {
    fn from(preset: Preset) -> Self {
        Self::Preset(preset)
    }
}
