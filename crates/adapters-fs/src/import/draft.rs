//! A policy being put together from another agent's rules.

use sayso_domain::{Action, Rule, surface};
use serde_json::{Map, Value, json};

use super::{Imported, Omission};

pub(super) struct Draft {
    pub fallback: Action,
    /// In order: on each surface, the last match wins.
    pub rules: Vec<Rule>,
    omissions: Vec<Omission>,
    /// Surfaces with an ask or a deny that could not be expressed, on which nothing may be allowed.
    withheld: Vec<String>,
}

impl Draft {
    pub(super) fn new() -> Self {
        Self { fallback: Action::Ask, rules: Vec::new(), omissions: Vec::new(), withheld: Vec::new() }
    }

    pub(super) fn add(&mut self, surface: &str, pattern: &str, action: Action) {
        self.rules.push(Rule::new(surface, pattern, action));
    }

    pub(super) fn omit(&mut self, rule: impl Into<String>, why: impl Into<String>) {
        let omission = Omission { rule: rule.into(), why: why.into() };
        if self.omissions.last() != Some(&omission) {
            self.omissions.push(omission);
        }
    }

    /// Gives up on a rule. If it refuses something, whatever it could have been about asks.
    pub(super) fn give_up(&mut self, rule: &str, action: Action, surfaces: &[&str], why: &str) {
        if action == Action::Allow || surfaces.is_empty() {
            return self.omit(rule, format!("{why}, so it is left out"));
        }
        self.withheld.extend(surfaces.iter().map(|surface| (*surface).to_owned()));
        self.omit(
            rule,
            format!("{why}, so nothing is allowed on `{}` without asking", surfaces.join("`, `")),
        );
    }

    /// For a format in which the strictest match wins, wherever it stands.
    pub(super) fn strictest_last(&mut self) {
        self.rules.sort_by_key(|rule| rule.action);
    }

    /// Keeps an allowed command from writing, through a redirect, a file that the agent could not edit.
    pub(super) fn guard_redirects(&mut self) {
        let writers = || self.rules.iter().filter(|rule| rule.surface == "write");
        let last_catch_all =
            writers().rfind(|rule| rule.is_catch_all()).map_or(self.fallback, |rule| rule.action);
        if last_catch_all == Action::Allow {
            return;
        }
        let allowed = writers().filter(|rule| rule.action == Action::Allow);
        let allowed = allowed.map(|rule| Rule::new(surface::PATH_WRITE, &rule.pattern, Action::Allow));
        let guard: Vec<Rule> =
            [Rule::new(surface::PATH_WRITE, "*", Action::Ask)].into_iter().chain(allowed).collect();
        self.rules.splice(0..0, guard);
        self.omit(
            "redirects",
            "an allowed command could write any file with `>`, so `path_write` asks about every write",
        );
    }

    pub(super) fn finish(self) -> Imported {
        let mut surfaces: Vec<(&str, Vec<&Rule>)> = Vec::new();
        let asks: Vec<Rule> =
            self.withheld.iter().map(|surface| Rule::new(surface, "*", Action::Ask)).collect();
        for rule in asks.iter().filter(|_| self.fallback == Action::Allow).chain(&self.rules) {
            if rule.is_catch_all() {
                surfaces.retain(|(name, _)| *name != rule.surface);
            }
            let at = surfaces.iter().position(|(name, _)| *name == rule.surface).unwrap_or_else(|| {
                surfaces.push((&rule.surface, Vec::new()));
                surfaces.len() - 1
            });

            surfaces[at].1.push(rule);
        }
        let mut permission = Map::from_iter([("*".to_owned(), json!(self.fallback.as_str()))]);
        for (name, rules) in surfaces {
            let floor = if self.withheld.iter().any(|it| it == name) { Action::Ask } else { Action::Allow };
            // Of equal patterns the last counts, in its own place.
            let mut seen = std::collections::HashSet::new();
            let rules: Vec<&Rule> =
                rules.into_iter().rev().filter(|rule| seen.insert(&rule.pattern)).collect();
            let patterns: Map<_, _> =
                rules.iter().rev().map(|rule| (rule.pattern.clone(), action(rule, floor))).collect();
            let lone = patterns.get("*").filter(|action| patterns.len() == 1 && action.is_string()).cloned();
            permission.insert(name.to_owned(), lone.unwrap_or(Value::Object(patterns)));
        }
        Imported { policy: json!({ "permission": permission }), omissions: self.omissions }
    }
}

fn action(rule: &Rule, floor: Action) -> Value {
    match &rule.reason {
        Some(reason) if rule.action == Action::Deny => {
            json!({ "action": "deny", "reason": format!("{reason:.500}") })
        }
        _ => json!(rule.action.max(floor).as_str()),
    }
}
