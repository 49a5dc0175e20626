//! Lays drafts over each other and over a preset, and gives the result.

use sayso_domain::surface::{BASH, EFFECT, family};
use sayso_domain::{Action, Origin, Rule, pattern_matches};

use super::Imported;
use super::draft::{Draft, Drafts, TOOL_SURFACES};
use super::output::{Permission, PolicyText};
use crate::policy::{Format, PolicyFile, Preset};

pub(super) fn finish(drafts: Drafts, preset: Option<Preset>, agent: Option<&str>) -> Imported {
    let Drafts { mut common, mut agents } = drafts;
    agents.retain(|_, own| !own.is_empty());
    if common.is_empty() && agents.is_empty() {
        common.omit("the files", "they hold no rule in this agent's format");
    }
    let below_common = preset.map(rules_of).unwrap_or_default();
    if preset.is_none() {
        let free = common.free_tools.iter().map(|tool| Rule::new(*tool, "*", Action::Allow));
        common.rules.splice(0..0, free);
        common.fallback.get_or_insert(Action::Ask);
    }
    let mut rules = settled(&common, &below_common);
    let mut agent_files = std::collections::BTreeMap::new();
    let below_agents = [below_common, rules.clone()].concat();
    for (name, mut own) in agents {
        // There, a rule on every tool overrides the common rules. A fallback here would not.
        if let Some(action) = own.fallback {
            let stricter = TOOL_SURFACES.iter().map(|surface| Rule::new(*surface, "*", action));
            own.rules.splice(0..0, stricter);
        }
        own.withheld.extend(common.withheld.iter().cloned());
        let own_rules = settled(&own, &below_agents);
        common.omissions.append(&mut own.omissions);
        common.redirects_as_writes |= own.redirects_as_writes;
        if agent == Some(&name) {
            rules.extend(own_rules.iter().cloned());
        } else {
            let why = format!("its own rules belong in an agent file, which `--agent-file {name}` prints");
            common.omit(format!("agent {name}"), why);
        }
        agent_files.insert(name, Permission::new(&own_rules).frontmatter());
    }
    let policy = PolicyText {
        extends: preset.map(|preset| [preset.label()]),
        redirects_as_writes: common.redirects_as_writes.then_some(true),
        sandbox: common.sandbox,
        permission: Permission::new(&rules),
    };
    Imported { policy: policy.value(), text: policy.text(), agent_files, omissions: common.omissions }
}

fn rules_of(preset: Preset) -> Vec<Rule> {
    let file = PolicyFile::parse(preset.name(), preset.text().as_bytes(), Format::Json, Origin::Global);
    file.scope.rules.into_iter().collect()
}

/// The draft's rules as they must be written after the rules `below`.
fn settled(draft: &Draft, below: &[Rule]) -> Vec<Rule> {
    let mut rules: Vec<Rule> = draft.fallback.map(Rule::fallback).into_iter().collect();
    let allows_below = |surface: &str| {
        below
            .iter()
            .any(|rule| rule.action == Action::Allow && (rule.surface == surface || rule.is_fallback()))
    };
    for surface in &draft.withheld {
        if draft.fallback == Some(Action::Allow) || allows_below(surface) {
            rules.push(Rule::new(surface, "*", Action::Ask));
        }
    }
    if draft.withheld.contains(BASH) && below.iter().any(|rule| rule.surface == EFFECT) {
        rules.push(Rule::new(EFFECT, "*", Action::Ask));
    }
    let made_up = rules.len();
    for rule in &draft.rules {
        let mut rule = rule.clone();
        if draft.withheld.contains(&rule.surface) {
            rule.action = rule.action.max(Action::Ask);
        }
        rules.push(rule);
    }
    // A preset's deny outranks any imported rule. An agent's own rule may lift a common deny, as it did.
    let mut repeated = Vec::new();
    for deny in below.iter().filter(|rule| rule.action == Action::Deny && !rule.is_fallback()) {
        let is_presets = deny.source.is_some();
        let later = if is_presets { &rules[..] } else { &rules[..made_up] };
        for lifting in later.iter().filter(|rule| rule.action != Action::Deny && is_broader(rule, deny)) {
            let mut again = deny.clone();
            again.surface.clone_from(&lifting.surface);
            repeated.push(again);
        }
    }
    [rules, repeated].concat()
}

fn is_broader(rule: &Rule, deny: &Rule) -> bool {
    let is_on_its_surface = rule.surface == deny.surface || family(&rule.surface) == Some(&deny.surface);
    let covers = rule.pattern != deny.pattern && pattern_matches(&rule.pattern, &deny.pattern);
    is_on_its_surface && (rule.is_catch_all() || covers)
}
