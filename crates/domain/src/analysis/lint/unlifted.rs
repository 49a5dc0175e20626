//! Allows that do not lift what they seem to, because of a lock or an effect.

use super::{Lint, LintKind, most_tried, place};
use crate::analysis::examples;
use crate::analysis::examples::commands_with;
use crate::files::PathProbe;
use crate::model::call::ToolCall;
use crate::model::decision::Finding;
use crate::model::effect::EffectKind;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::rules::scope::Scope;
use crate::text::pattern::{expand_home, pattern_matches};

pub(super) fn check(policy: &Policy, probe: &dyn PathProbe) -> Vec<Lint> {
    let rules = policy.rules();
    let has_locks = rules.iter().any(Rule::is_floor);
    let has_effects = rules.iter().any(|rule| rule.surface == surface::EFFECT);
    let mut lints = Vec::new();
    for scope in policy.scopes().iter().filter(|scope| !scope.administers) {
        let allows = scope.rules.iter().filter(|rule| rule.action == Action::Allow && !rule.is_catch_all());
        // Nobody can act on a finding in a preset.
        for allow in allows.filter(|rule| !rule.is_from_preset()).take(most_tried(policy)) {
            let locked = if has_locks { below_lock(allow, scope, policy, probe) } else { None };
            let may_meet_effect = has_effects && allow.surface == surface::BASH;
            match locked {
                None if may_meet_effect => lints.extend(below_effect(allow, policy, probe)),
                found => lints.extend(found),
            }
        }
    }
    lints
}

/// An allow of which another scope's lock refuses every example.
fn below_lock(allow: &Rule, scope: &Scope, policy: &Policy, probe: &dyn PathProbe) -> Option<Lint> {
    let pattern = expand_home(&allow.pattern, &policy.workspace().home);
    let calls = examples::calls(&allow.surface, pattern.as_ref().unwrap_or(&allow.pattern));
    let is_own = |lock: &Rule| scope.rules.iter().any(|rule| rule == lock);
    let lock_on = |call: &ToolCall| {
        let decision = policy.decide(call, probe, &[]);
        decision.deciding().filter_map(Finding::rule).find(|rule| rule.is_floor()).cloned()
    };
    let locks: Vec<Rule> = calls.iter().map(lock_on).collect::<Option<_>>()?;
    let lock = locks.first().filter(|lock| !is_own(lock))?;
    let message = format!("{allow} cannot lift {lock}{}", place(lock));
    let fix = "remove it, or make the exception in the policy that holds the lock";
    Some(Lint::new(LintKind::Unlifted, allow, message, fix))
}

/// An allow such as `git *`, which covers the text of a command that an effect's rule still stops.
fn below_effect(allow: &Rule, policy: &Policy, probe: &dyn PathProbe) -> Option<Lint> {
    let commands = EffectKind::ALL.iter().flat_map(|effect| commands_with(*effect));
    commands.filter(|command| pattern_matches(&allow.pattern, command)).find_map(|command| {
        let decision = policy.decide(&ToolCall::shell(*command), probe, &[]);
        let is_named = |finding: &Finding| {
            finding.surface == surface::BASH && finding.rule().is_some_and(|rule| !rule.is_catch_all())
        };
        // That a lock or a deny holds surprises nobody.
        if decision.action() != Action::Ask || decision.is_locked() || decision.deciding().any(is_named) {
            return None;
        }
        let asking = decision.deciding().find(|finding| finding.surface == surface::EFFECT)?.rule()?;
        let message = format!("{allow} does not lift {asking}{}, so `{command}` still asks", place(asking));
        let fix =
            format!("an allow lifts only the effects of its own words: narrow it, or add \"{command} *\"");
        Some(Lint::new(LintKind::Unlifted, allow, message, fix))
    })
}
