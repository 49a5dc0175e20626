//! One policy file's worth of rules and settings.

mod anchor;
pub(crate) mod readings;
mod restriction;

use std::sync::Arc;

use anchor::Anchors;

use super::ruleset::Ruleset;
use crate::model::rule::{Action, Rule};
use crate::model::settings::Settings;
use crate::model::surface;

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
    /// In the administrator's scope every ask and deny is locked, and the settings win over all others.
    pub administers: bool,
    /// Whether it is [a restriction](Self::into_restriction), which a session's subagents inherit.
    pub restricts: bool,
    anchors: Anchors,
    /// How many of the first rules come from what its file extends.
    extended_rules: usize,
}

impl Scope {
    /// A trusted, valid scope without settings.
    pub fn new(rules: Ruleset) -> Self {
        Self {
            rules,
            settings: Settings::default(),
            trusted: true,
            valid: true,
            administers: false,
            restricts: false,
            anchors: Anchors::default(),
            extended_rules: 0,
        }
    }

    /// This scope and then `later` as one, as when a file extends another.
    ///
    /// The rules and settings of `later` win. The whole is trusted and valid only if both are.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        self.extended_rules = self.rules.len() + later.extended_rules;
        self.rules = self.rules.then(later.rules);
        self.settings.overlay(&later.settings);
        self.trusted &= later.trusted;
        self.valid &= later.valid;
        self
    }

    /// Starts its relative patterns at the absolute `folder`, in place of the project root.
    #[must_use]
    pub fn anchored_at(mut self, folder: impl Into<String>) -> Self {
        self.anchors = Anchors { folders: vec![folder.into()], exclude_root: true };
        self
    }

    /// Starts its relative patterns at the absolute `folder` too.
    #[must_use]
    pub fn also_anchored_at(mut self, folder: impl Into<String>) -> Self {
        self.anchors.folders.push(folder.into());
        self
    }

    /// The rules as they count, in order: a directional surface follows its general one.
    ///
    /// A rule stands once for each pattern that it means, as `*.{env,pem}` means two, and with its anchors.
    pub fn ordered_rules(&self) -> Ruleset {
        self.spelled_out(self.written_rules())
    }

    /// The last of [`ordered_rules`](Self::ordered_rules): those of its own file, not of what that extends.
    pub(crate) fn own_rules(&self) -> Ruleset {
        self.spelled_out(self.written_rules().into_iter().skip(self.extended_rules).collect())
    }

    /// Each rule once, in the order in which they count.
    pub(crate) fn written_rules(&self) -> Vec<Arc<Rule>> {
        let mut rules = self.rules.in_counting_order();
        // `"mcp__docs__lookup": "allow"` at the top level is a rule about an MCP call.
        for rule in rules.iter_mut().filter(|rule| rule.surface.starts_with("mcp__") && rule.is_catch_all()) {
            let rule = Arc::make_mut(rule);
            rule.pattern = std::mem::replace(&mut rule.surface, surface::MCP.to_owned());
        }
        rules
    }

    fn spelled_out(&self, written: Vec<Arc<Rule>>) -> Ruleset {
        let mut rules = Vec::with_capacity(written.len());
        for mut rule in written {
            if self.administers && rule.action != Action::Allow {
                Arc::make_mut(&mut rule).locked = true;
            }
            let further = readings::further_patterns(&rule);
            let further: Vec<_> = further.into_iter().map(|pattern| with_pattern(&rule, pattern)).collect();
            for reading in [rule].into_iter().chain(further) {
                match self.anchors.patterns(&reading) {
                    Some(patterns) => rules.extend(patterns.into_iter().map(|it| with_pattern(&reading, it))),
                    None => rules.push(reading),
                }
            }
        }
        Ruleset::from_shared(rules)
    }

    /// The folder that its relative patterns start at, if that is not the project root.
    pub(crate) fn folder(&self) -> Option<&str> {
        self.anchors.folders.first().filter(|_| self.anchors.exclude_root).map(String::as_str)
    }

    /// The same scope on the day that it is trusted.
    pub(crate) fn as_trusted(&self) -> Self {
        Self { trusted: true, ..self.clone() }
    }

    pub(crate) fn may_loosen(&self) -> bool {
        self.trusted && self.valid
    }
}

pub(crate) fn with_pattern(rule: &Rule, pattern: String) -> Arc<Rule> {
    let (surface, reason, source) = (rule.surface.clone(), rule.reason.clone(), rule.source.clone());
    Arc::new(Rule { surface, pattern, reason, source, ..*rule })
}

impl From<Ruleset> for Scope {
    fn from(rules: Ruleset) -> Self {
        Self::new(rules)
    }
}
