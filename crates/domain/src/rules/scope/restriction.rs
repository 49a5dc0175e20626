//! Scopes that a program sets as a floor for a session and all of its subagents.

use super::Scope;
use crate::model::effect::EffectKind;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::rules::ruleset::Ruleset;

/// The effects that write files which the command need not name, as `git stash` and `cargo fmt` do.
const WRITING: [EffectKind; 7] = [
    EffectKind::Build,
    EffectKind::Record,
    EffectKind::Edit,
    EffectKind::Install,
    EffectKind::Discard,
    EffectKind::System,
    EffectKind::Destroy,
];

impl Scope {
    /// Makes it a floor: its asks and denies hold whatever follows, and its allows are only exceptions to them.
    ///
    /// If it refuses to write any file, it refuses the effects that write in the same way.
    #[must_use]
    pub fn into_restriction(mut self) -> Self {
        let written = self.ordered_rules();
        let lock = |rule: Rule| if rule.action == Action::Allow { rule } else { rule.locked() };
        // These come first, so that the scope's own rules can make exceptions to them.
        let rules: Ruleset = effects_of_ban(&written).chain(written.iter().cloned()).map(lock).collect();
        let refuses = rules.iter().any(|rule| rule.action != Action::Allow);
        self.rules = if refuses { rules } else { Ruleset::default() };
        self.trusted = false;
        self.restricts = true;
        self
    }
}

fn effects_of_ban(rules: &Ruleset) -> impl Iterator<Item = Rule> {
    let is_on_all_writes = |rule: &&Rule| {
        rule.is_catch_all() && !rule.is_fallback() && surface::applies(&rule.surface, surface::PATH_WRITE)
    };
    let ban = rules.iter().rfind(is_on_all_writes).filter(|rule| rule.action != Action::Allow);
    ban.into_iter().flat_map(|ban| {
        WRITING.map(|effect| Rule {
            surface: surface::EFFECT.to_owned(),
            pattern: effect.as_str().to_owned(),
            reason: ban.reason.clone().or_else(|| Some("this session may not write files".to_owned())),
            ..ban.clone()
        })
    })
}
