//! Locked rules, which nothing outside their own scope can weaken.

use super::indexed::IndexedRules;
use super::{Call, Judge, Part};
use crate::model::decision::Finding;
use crate::model::rule::{Action, Rule};
use crate::model::settings::Settings;
use crate::model::workspace::Workspace;
use crate::rules::ruleset::Ruleset;

/// The locked rules of one scope.
#[derive(Debug)]
pub(crate) struct Floor {
    locked: IndexedRules,
    /// The scope by itself, which may make exceptions to its own locked rules.
    scope: IndexedRules,
    /// The scope's settings, if calls must be read under them too.
    pub own_settings: Option<Settings>,
}

impl Floor {
    /// The floor that a scope's `rules` make. `defaults` are the built-in rules.
    pub(crate) fn of(rules: &Ruleset, defaults: &Ruleset, workspace: &Workspace) -> Self {
        let locked = rules.shared().iter().filter(|rule| rule.is_floor()).cloned().collect();
        let index = |rules: Ruleset| IndexedRules::new(defaults.clone().then(rules), workspace);
        Self { locked: index(Ruleset::from_shared(locked)), scope: index(rules.clone()), own_settings: None }
    }

    /// Whether `test` holds of the locked rules, and the scope makes no exception.
    pub(crate) fn ensures(&self, test: impl Fn(&IndexedRules) -> bool) -> bool {
        test(&self.locked) && test(&self.scope)
    }

    /// Makes the findings about `part`, which are those from `start` on, at least as strict as the floor.
    pub(super) fn raise(&self, call: &Call<'_>, part: &Part<'_>, findings: &mut Vec<Finding>, start: usize) {
        let call = &Call { grants: &[], ..*call };
        let mut floors = Vec::new();
        Judge { rules: &self.locked, call }.judge(part, &mut floors);
        floors.retain(|finding| finding.rule().is_some_and(Rule::is_floor));
        if floors.is_empty() {
            return;
        }
        let mut own = Vec::new();
        Judge { rules: &self.scope, call }.judge(part, &mut own);
        for mut floor in floors {
            floor.action = floor.action.min(own_verdict(&floor, &own));
            if floor.action == Action::Allow {
                continue;
            }
            let is_superseded =
                |finding: &mut Finding| is_about_the_same(finding, &floor) && finding.action <= floor.action;
            findings.extract_if(start.., is_superseded).for_each(drop);
            findings.push(floor);
        }
    }
}

/// What the scope itself says of the matter on which it has set `floor`.
///
/// It may refuse the part for another reason that hides this one, and that is no exception.
fn own_verdict(floor: &Finding, own: &[Finding]) -> Action {
    let same = own.iter().find(|finding| is_about_the_same(finding, floor));
    let strictest = || own.iter().map(|finding| finding.action).max().unwrap_or(Action::Allow);
    same.map_or_else(strictest, |finding| finding.action)
}

fn is_about_the_same(left: &Finding, right: &Finding) -> bool {
    left.surface == right.surface && left.effect == right.effect && left.access == right.access
}
