//! Judges what a command does, on the surface `effect`.

use smallvec::SmallVec;

use super::facts::CommandFacts;
use super::section::{Entry, Section};
use super::{Judge, Part};
use crate::model::access::Standing;
use crate::model::assessment::Assessment;
use crate::model::decision::Finding;
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::grant::Grant;
use crate::model::rule::{Action, Origin};
use crate::model::surface;
use crate::text::pattern::has_wildcard;

/// The rules on effects that one command meets.
pub(super) struct EffectRules<'s> {
    section: &'s Section,
    met: SmallVec<[(EffectKind, &'s Entry); 4]>,
    /// Whether the command does nothing that these rules, and those on its hosts, do not speak of.
    pub speak_of_all: bool,
}

impl<'s> EffectRules<'s> {
    pub(super) fn new(section: &'s Section, assessment: &Assessment, hosts_have_rules: bool) -> Self {
        let rule_for = |effect: EffectKind| Some((effect, section.last_matching([effect.as_str()])?));
        let met: SmallVec<_> = assessment.effects.iter().filter_map(rule_for).collect();
        let each_has_rule = met.len() == assessment.effects.iter().count();
        Self { section, speak_of_all: each_has_rule && hosts_have_rules && assessment.is_complete(), met }
    }

    /// Whether their allows take the place of the `bash` catch-all, whose scope is `scope`.
    ///
    /// A later scope's catch-all cancels them as it cancels any allow, and yolo lifts no deny.
    pub(super) fn stand_in_for(&self, catch_all: Action, scope: usize) -> bool {
        let stands_in = |entry: &Entry| {
            let is_yolo_over_deny = entry.rule.origin == Origin::Yolo && catch_all == Action::Deny;
            !entry.refuses() && entry.scope >= scope && !is_yolo_over_deny
        };
        self.speak_of_all && self.met.iter().all(|(_, entry)| stands_in(entry))
    }
}

/// How the `bash` rules have dealt with a command.
#[derive(Clone, Copy)]
pub(super) struct BashVerdict<'s> {
    /// The allow that names it.
    pub allow: Option<&'s Entry>,
    /// Whether they have given no finding, so that the effects' allows are the evidence.
    pub is_silent: bool,
}

impl Judge<'_> {
    pub(super) fn effects(
        &self,
        part: &Part<'_>,
        facts: &CommandFacts<'_>,
        rules: &EffectRules<'_>,
        bash: BashVerdict<'_>,
        findings: &mut Vec<Finding>,
    ) {
        let command = facts.spellings.command;
        for &(effect, entry) in &rules.met {
            let is_waived = entry.rule.origin == Origin::Yolo && command.standing != Standing::Incidental;
            if !entry.refuses() && !bash.is_silent && !is_waived {
                continue;
            }
            let lifting = bash.allow.filter(|allow| entry.refuses() && self.lifts(allow, effect, entry));
            let mut finding = Finding::by_rule(part.access, surface::EFFECT, &lifting.unwrap_or(entry).rule);
            finding.effect = Some(effect);
            self.lift(&mut finding, surface::BASH, |grant| self.grants_effect(grant, facts, effect));
            self.lift(&mut finding, surface::EFFECT, |grant| grant.matches(effect.as_str()));
            findings.push(finding);
        }

        let doubted = facts.assessment.doubted().iter();
        let refusals = doubted.filter_map(|effect| {
            let entry = rules.section.last_matching([effect.as_str()]).filter(|entry| entry.refuses())?;
            let is_lifted = bash.allow.is_some_and(|allow| self.lifts(allow, effect, entry));
            (!is_lifted).then_some((effect, entry))
        });
        if let Some((effect, entry)) = refusals.max_by_key(|(_, it)| (it.rule.is_floor(), it.rule.action)) {
            let why = format!("with a computed word, it may be a command that {}", effect.description());
            findings.push(self.doubt(part.access, command.text(), why, &entry.rule));
        }
    }

    /// `git stash drop *` lifts a refusal of `discard`, and `git *` does not.
    fn lifts(&self, allow: &Entry, effect: EffectKind, refusal: &Entry) -> bool {
        allow.scope >= refusal.scope && self.names_effect(&allow.pattern, effect)
    }

    fn names_effect(&self, pattern: &str, effect: EffectKind) -> bool {
        !has_wildcard(pattern) || self.call.assessor().of_pattern(pattern).contains(effect)
    }

    fn grants_effect(&self, grant: &Grant, facts: &CommandFacts<'_>, effect: EffectKind) -> bool {
        let was_approved =
            || grant.effects.is_some() || grant.exact || self.names_effect(&grant.pattern, effect);
        self.grants_command(grant, facts) && was_approved()
    }
}

/// Whether a command does nothing beyond the `approved` effects of `grant`.
pub(super) fn stays_within(assessment: &Assessment, approved: EffectSet, grant: &Grant) -> bool {
    let beyond = assessment.at_most().without(approved).without(EffectKind::Inspect);
    // Whoever approved a command that the table does not know has approved its like.
    let may_be_open = grant.exact || approved.is_empty();
    beyond.is_empty() && (may_be_open || !assessment.is_open)
}
