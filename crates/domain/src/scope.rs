//! One policy file's worth of rules and settings.

use std::sync::Arc;

use crate::ruleset::Ruleset;
use crate::settings::Settings;
use crate::surface;

/// The rules and settings of one source, and how far it is believed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scope {
    /// Its rules, as written.
    pub rules: Ruleset,
    /// Its settings.
    pub settings: Settings,
    /// An untrusted scope can only tighten: its settings are ignored, and its rules count where stricter.
    pub trusted: bool,
    /// An invalid scope can only tighten too, and turns every allow of the policy into an ask.
    pub valid: bool,
}

impl Scope {
    /// A trusted, valid scope without settings.
    pub fn new(rules: Ruleset) -> Self {
        Self { rules, settings: Settings::default(), trusted: true, valid: true }
    }

    /// The rules in the order in which they count: a directional surface follows its general one.
    pub fn ordered_rules(&self) -> Ruleset {
        let mut rules = self.rules.in_counting_order();
        // `"mcp__docs__lookup": "allow"` at the top level is a rule about an MCP call.
        for rule in rules.iter_mut().filter(|rule| rule.surface.starts_with("mcp__") && rule.is_catch_all()) {
            let rule = Arc::make_mut(rule);
            rule.pattern = std::mem::replace(&mut rule.surface, surface::MCP.to_owned());
        }
        Ruleset::from_shared(rules)
    }

    pub(crate) fn may_loosen(&self) -> bool {
        self.trusted && self.valid
    }
}

impl From<Ruleset> for Scope {
    fn from(rules: Ruleset) -> Self {
        Self::new(rules)
    }
}
