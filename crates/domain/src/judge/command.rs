//! Judges a command: narrow to allow, wide to refuse.

use std::borrow::Cow;
use std::sync::Arc;

use super::effects::{BashVerdict, EffectRules, stays_within};
use super::facts::CommandFacts;
use super::forms::program_names;
use super::hosts::Hosts;
use super::loose::Loose;
use super::section::{Entry, Section};
use super::spelling::{Spelling, Spellings};
use super::{Judge, Part};
use crate::model::access::{CommandAccess, Shape, Standing, UNKNOWN};
use crate::model::decision::{Basis, Finding};
use crate::model::grant::Grant;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::text::pattern::literal_prefix;

/// What the `bash` rules say of a command.
struct Matched<'s> {
    /// The rule that names it.
    named: Option<&'s Entry>,
    /// A stricter rule that a computed word could make it match.
    doubt: Option<&'s Entry>,
}

impl Judge<'_> {
    pub(super) fn command(&self, part: &Part<'_>, facts: &CommandFacts<'_>, findings: &mut Vec<Finding>) {
        let command = facts.spellings.command;
        let has_rules_on_doing = self.rules.effects().is_some() || self.rules.network().is_some();
        let hosts = if has_rules_on_doing { self.hosts(part, facts, findings) } else { Hosts::Unlisted };
        let effects =
            self.rules.effects().map(|it| EffectRules::new(it, &facts.assessment, hosts != Hosts::Unlisted));
        let ordinary_effects = effects.as_ref().filter(|_| command.standing == Standing::Ordinary);
        let catch_all = self.rules.bash_catch_all();
        let effects_stand_in = hosts == Hosts::Allowed
            && ordinary_effects
                .is_some_and(|it| it.stand_in_for(catch_all.action, self.rules.bash_catch_all_scope()));

        let needs_rule = command.standing != Standing::Incidental && !effects_stand_in;
        let (rule, Matched { named, doubt }) = self.bash_rule(part, &facts.spellings, needs_rule);
        // Where the effects' rules say all, the fallback that nobody has set adds nothing.
        let is_silent = match rule {
            Some(rule) => rule.is_unset_fallback() && ordinary_effects.is_some_and(|it| it.speak_of_all),
            None => effects_stand_in,
        };
        if !is_silent {
            let mut finding = self.bash_finding(part, command, rule);
            self.lift(&mut finding, surface::BASH, |grant| self.grants_command(grant, facts));
            findings.push(finding);
        }
        if let Some(refusal) = doubt {
            let why = format!("a computed word could make it match \"{}\"", refusal.rule.pattern);
            findings.push(self.doubt(part.access, command.text(), why, &refusal.rule));
        }
        if let Some(effects) = &effects {
            // What a launcher runs needs no rule, but an allow that spells it out speaks for it too.
            let through_launcher = || match command.standing {
                Standing::Incidental => self.spelled_out_by_wrapper(self.rules.bash(), &facts.spellings),
                _ => None,
            };
            let allow = named.or_else(through_launcher).filter(|entry| !entry.refuses());
            self.effects(part, facts, effects, BashVerdict { allow, is_silent }, findings);
        }
    }

    /// The `bash` rule that decides the command, if one does, and what was matched to find it.
    fn bash_rule(
        &self,
        part: &Part<'_>,
        spellings: &Spellings<'_>,
        needs_rule: bool,
    ) -> (Option<&Arc<Rule>>, Matched<'_>) {
        let catch_all = self.rules.bash_catch_all();
        let unnamed = if needs_rule { catch_all.action } else { Action::Allow };
        let mut matched = self.match_command(self.rules.bash(), part, spellings, unnamed);
        if let Some(entry) = matched.named {
            return (Some(&entry.rule), matched);
        }
        if needs_rule {
            return (Some(catch_all), matched);
        }
        // A catch-all refusal takes the place of the refusals before it, and must not let through what they stop.
        let Some(section) = self.rules.bash_by_name() else { return (None, matched) };
        let hidden = self.match_command(section, part, spellings, Action::Allow);
        matched.doubt = matched.doubt.or(hidden.doubt);
        (hidden.named.is_some_and(Entry::refuses).then_some(catch_all), matched)
    }

    fn bash_finding(&self, part: &Part<'_>, command: &CommandAccess, rule: Option<&Arc<Rule>>) -> Finding {
        let is_unnamed_allow = rule.is_none_or(|rule| rule.is_catch_all() && rule.action == Action::Allow);
        if command.standing == Standing::Privileged
            && is_unnamed_allow
            && let Some(entry) = self.rules.section(surface::PRIVILEGED).last_catch_all()
        {
            return Finding::by_rule(part.access, surface::BASH, &entry.rule);
        }
        match rule {
            Some(rule) => Finding::by_rule(part.access, surface::BASH, rule),
            None => Finding::new(part.access, surface::BASH, Action::Allow, Basis::Exempt),
        }
    }

    /// `unnamed` is the verdict that the command gets if no rule names it.
    fn match_command<'s>(
        &self,
        section: &'s Section,
        part: &Part<'_>,
        spellings: &Spellings<'_>,
        unnamed: Action,
    ) -> Matched<'s> {
        let command = spellings.command;
        let exact = last_exact(section, spellings);
        let mut named = exact.filter(|entry| entry.names_something());
        if named.is_none() && command.standing != Standing::Incidental {
            named = self.spelled_out_by_wrapper(section, spellings);
        }
        let is_stricter = |refusal: &Entry, named: Option<&Entry>| match named {
            Some(named) => refusal.rule.action > named.rule.action,
            // Of two equal verdicts, the one that names the command explains more, and no host may waive it.
            None => refusal.rule.action >= unnamed,
        };

        // Most commands share no first word with any ask or deny, and need no loose spelling.
        let mut doubt = None;
        if may_be_refused(section, spellings) {
            let loose = Loose::new(spellings, &self.call.resolver.workspace.home);
            let computed = command.words.iter().any(|word| word.shape != Shape::Literal);
            let refusals = later_refusals(section, &loose, exact, computed);
            for &refusal in &refusals {
                let as_written = || spellings.exact.iter().any(|spelling| refusal.catches(spelling));
                if is_stricter(refusal, named)
                    && (as_written() || loose.matches(&refusal.loose, refusal.spares_project))
                {
                    named = Some(refusal);
                }
            }
            let verdict = named.map_or(unnamed, |entry| entry.rule.action);
            let is_aimed = |refusal: &Entry| {
                command.standing != Standing::Incidental || !literal_prefix(&refusal.pattern).is_empty()
            };
            let matters = |refusal: &&Entry| computed && refusal.rule.action > verdict && is_aimed(refusal);
            doubt = refusals.into_iter().filter(matters).find(|refusal| loose.could_match(&refusal.loose));
        }

        let in_company =
            [self.refused_with_wrapper(section, spellings), self.refused_pipe(section, part, spellings)];
        for refusal in in_company.into_iter().flatten() {
            if is_stricter(refusal, named) {
                named = Some(refusal);
            }
        }
        Matched { named, doubt }
    }

    pub(super) fn grants_command(&self, grant: &Grant, facts: &CommandFacts<'_>) -> bool {
        let pattern = self.rules.prepare(surface::BASH, &grant.pattern);
        let is_named = facts.spellings.exact.iter().any(|spelling| {
            if grant.exact { grant.matches(&spelling.text) } else { spelling.is_allowed_by(&pattern) }
        });
        is_named && grant.effects.is_none_or(|approved| stays_within(&facts.assessment, approved, grant))
    }
}

pub(super) fn last_exact<'s>(section: &'s Section, spellings: &Spellings<'_>) -> Option<&'s Entry> {
    let last_for = |spelling: &Spelling| {
        section.last_where(&spelling.text, |entry| {
            if entry.refuses() || !entry.names_something() {
                entry.catches(spelling)
            } else {
                spelling.is_allowed_by(&entry.pattern)
            }
        })
    };
    spellings.exact.iter().filter_map(last_for).max_by_key(|entry| entry.position)
}

/// Whether any ask or deny starts as this command does, or with one of its assignments.
fn may_be_refused<'s>(section: &Section, spellings: &'s Spellings<'_>) -> bool {
    if section.loose.is_empty() {
        return false;
    }
    let command = spellings.command;
    let sets = command.assignments.iter().chain(&command.hazards).map(Cow::from);
    // Every loose spelling of `git status` starts so, and need not be made for a rule on `git push`.
    let subcommand = spellings.plain_subcommand();
    let with_subcommand = |name: Cow<'s, str>| match subcommand {
        Some(subcommand) => Cow::from([&*name, " ", subcommand].concat()),
        None => name,
    };
    program_names(spellings).map(with_subcommand).chain(sets).any(|start| {
        let start = start.split(UNKNOWN).next().unwrap_or_default();
        let mut longer = section.loose.continuing(start).take_while(|_| !start.is_empty());
        section.loose.starting(start).next().is_some() || longer.next().is_some()
    })
}

/// The asks and denies after `exact` whose literal start fits what is known of the command, strictest first.
fn later_refusals<'s>(
    section: &'s Section,
    loose: &Loose<'_, '_>,
    exact: Option<&Entry>,
    computed: bool,
) -> Vec<&'s Entry> {
    let after = exact.map(|entry| entry.position);
    let mut positions: Vec<usize> = Vec::new();
    for text in loose.texts() {
        positions.extend(section.loose.starting(text).flatten());
        if computed && let Some(start) = loose.known_start(text) {
            positions.extend(section.loose.continuing(start).flatten());
        }
    }
    let mut refusals: Vec<&Entry> =
        positions.into_iter().filter(|&at| Some(at) > after).map(|at| &section.entries[at]).collect();
    refusals.sort_unstable_by_key(|entry| std::cmp::Reverse((entry.rule.action, entry.position)));
    refusals.dedup_by_key(|entry| entry.position);
    refusals
}
