//! A policy being put together from another agent's rules.

use std::collections::{BTreeMap, BTreeSet};

use sayso_domain::surface::{BASH, MCP, SKILL, TASK, WEBFETCH};
use sayso_domain::{Action, Rule};
use serde_json::{Map, Value};

use super::Omission;

pub(super) const READERS: &[&str] = &["read", "grep", "find", "ls"];
pub(super) const WRITERS: &[&str] = &["edit", "write"];
/// The surfaces of the tools that every host has.
pub(super) const TOOL_SURFACES: &[&str] =
    &[BASH, "read", "grep", "find", "ls", "edit", "write", WEBFETCH, "websearch", SKILL, TASK, MCP];

/// The rules for all agents, and each agent's own.
#[derive(Default)]
pub(super) struct Drafts {
    pub common: Draft,
    pub agents: BTreeMap<String, Draft>,
}

impl From<Draft> for Drafts {
    fn from(common: Draft) -> Self {
        Self { common, agents: BTreeMap::new() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// `None` if the rules say nothing about what they do not name.
    pub fallback: Option<Action>,
    /// In order: on each surface, the last match wins.
    pub rules: Vec<Rule>,
    /// The tools that the agent allows with no rule. A preset has its own.
    pub free_tools: &'static [&'static str],
    /// Whether the agent judges a redirect as it does an edit.
    pub redirects_as_writes: bool,
    /// The policy's setting `sandbox`.
    pub sandbox: Map<String, Value>,
    pub omissions: Vec<Omission>,
    /// Surfaces with an ask or a deny that could not be expressed, on which nothing may be allowed.
    pub withheld: BTreeSet<String>,
}

impl Draft {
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
        let surfaces = surfaces.join("`, `");
        self.omit(rule, format!("{why}, so nothing is allowed on `{surfaces}` without asking"));
    }

    /// Makes the fallback at least as strict as `action`.
    pub(super) fn tighten_fallback(&mut self, action: Action) {
        self.fallback = self.fallback.max(Some(action));
    }

    /// A rule on every tool, which overrides all the rules before it.
    pub(super) fn start_over(&mut self, action: Action) {
        self.rules.clear();
        self.free_tools = &[];
        self.fallback = Some(action);
    }

    /// For a format in which the strictest match wins, wherever it stands.
    pub(super) fn strictest_last(&mut self) {
        self.rules.sort_by_key(|rule| rule.action);
    }

    pub(super) fn allows_on(&self, surface: &str) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.surface == surface && rule.action == Action::Allow)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.fallback.is_none()
            && self.rules.is_empty()
            && self.sandbox.is_empty()
            && self.omissions.is_empty()
    }
}
