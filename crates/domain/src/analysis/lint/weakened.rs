//! Denies that a later, broader rule weakens. Each is shown by a call that the policy really lets through.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Lint, LintKind, alone, most_tried, place};
use crate::analysis::cover::{CoverIndex, Entry, group};
use crate::analysis::unify::unify;
use crate::analysis::variants::blends;
use crate::analysis::{examples, is_option};
use crate::files::PathProbe;
use crate::model::call::ToolCall;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::rules::scope::readings::innermost_choice;
use crate::text::path_text;
use crate::text::pattern::{has_wildcard, literal_prefix};

/// The search stops after this many pairs of rules have been compared.
const MOST_COMPARED: usize = 2_000_000;

/// One rule, and what it does to the denies before it.
pub(super) struct Weakening {
    pub lint: Lint,
    /// The example, and what happens to it.
    pub evidence: String,
    /// The first deny that it weakens, if that is in its own file.
    pub own_deny: Option<Rule>,
}

pub(super) fn check(policy: &Policy, probe: &dyn PathProbe) -> Vec<Weakening> {
    let rules = policy.rules();
    let home = &policy.workspace().home;
    let entries: Vec<Entry<'_>> = rules.iter().map(|rule| Entry::new(rule, home)).collect();
    let mut search =
        Search { policy, probe, entries: &entries, found: BTreeMap::new(), tries_left: most_tried(policy) };
    let index = CoverIndex::new(&entries);
    search.covered(&index);
    let unfinished = search.crossed(&index);

    let mut weakenings: Vec<Weakening> = Vec::new();
    for (&at, found) in &search.found {
        weakenings.push(report(entries[at].rule, found, policy));
    }
    if let Some(rule) = unfinished {
        let message = "there are too many rules from here on to search them all for weakened denies";
        let lint =
            Lint::new(LintKind::WeakenedDeny, rule, message.to_owned(), "lock the denies that must hold");
        weakenings.push(Weakening { lint, evidence: String::new(), own_deny: None });
    }
    weakenings
}

struct Found<'r> {
    denies: Vec<&'r Rule>,
    example: ToolCall,
    verdict: Action,
}

struct Search<'s> {
    policy: &'s Policy,
    probe: &'s dyn PathProbe,
    entries: &'s [Entry<'s>],
    /// By the position of the rule that weakens.
    found: BTreeMap<usize, Found<'s>>,
    tries_left: usize,
}

impl<'s> Search<'s> {
    fn denies(&self) -> impl Iterator<Item = (usize, &'s Entry<'s>)> + use<'s> {
        self.entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| is_telling_deny(entry) && !entry.rule.is_fallback())
    }

    /// Denies that a later rule covers whole. To name the very same pattern again is to mean it.
    fn covered(&mut self, index: &CoverIndex<'_>) {
        for (at, deny) in self.denies() {
            for later in index.covering(&deny.rule.surface, &deny.pattern, at + 1).into_iter().rev() {
                let rule = &self.entries[later];
                let is_broader = rule.rule.is_catch_all() || !deny.covers(&rule.pattern);
                if rule.rule.action == Action::Deny && rule.rule.surface == deny.rule.surface {
                    break;
                }
                if rule.rule.action != Action::Deny && is_broader && rule.shares_surface(deny) {
                    self.try_pair(deny, later, || vec![deny.pattern.clone()]);
                }
            }
        }
    }

    /// Denies of which a rule in a later file takes a part, as `src/*` does of `*.env`.
    /// Returns the rule at which the search gave up, if it did.
    fn crossed(&mut self, index: &CoverIndex<'_>) -> Option<&'s Rule> {
        let file = |entry: &Entry<'s>| entry.rule.source.as_ref().map(|source| &source.file);
        let mut earlier = Earlier::default();
        let mut compared = 0;
        let mut start = 0;
        for part in self.entries.chunk_by(|left, right| file(left) == file(right)) {
            for (at, entry) in (start..).zip(part).filter(|(_, entry)| entry.rule.action != Action::Deny) {
                if self.tries_left == 0 || compared >= MOST_COMPARED {
                    return Some(entry.rule);
                }
                if start == 0 || entry.rule.is_catch_all() || self.is_exception(at, index) {
                    continue;
                }
                for deny in earlier.near(entry) {
                    compared += 1;
                    let meeting = meeting(entry, deny);
                    if !meeting.is_empty() && entry.shares_surface(deny) && !entry.covers(&deny.pattern) {
                        self.try_pair(deny, at, || meeting);
                    }
                }
            }
            earlier.add(part);
            start += part.len();
        }
        None
    }

    /// Whether it lies within an earlier deny, and so was written to lift that.
    fn is_exception(&self, at: usize, index: &CoverIndex<'_>) -> bool {
        let entry = &self.entries[at];
        let covering = index.covering(&entry.rule.surface, &entry.pattern, 0);
        let mut earlier =
            covering.into_iter().take_while(|&other| other < at).map(|it| self.entries[it].rule);
        earlier.any(|rule| rule.action == Action::Deny && !rule.is_catch_all())
    }

    fn try_pair(&mut self, deny: &'s Entry<'s>, later: usize, patterns: impl FnOnce() -> Vec<String>) {
        if self.tries_left == 0 {
            return;
        }
        self.tries_left -= 1;
        let rule = self.entries[later].rule;
        let is_narrower = surface::family(&rule.surface).is_some() || has_wildcard(&deny.rule.surface);
        let surface = if is_narrower { &rule.surface } else { &deny.rule.surface };
        let by_itself = alone(deny.rule, self.policy);
        let shows = |example: ToolCall| {
            let decision = self.policy.decide(&example, self.probe, &[]);
            let is_winner = |winner: &Rule| winner.pattern == rule.pattern && winner.source == rule.source;
            let weakened = decision.action() != Action::Deny
                && decision.findings().iter().filter_map(|finding| finding.rule()).any(is_winner)
                && by_itself.decide(&example, self.probe, &[]).action() == Action::Deny;
            weakened.then(|| Found { denies: Vec::new(), example, verdict: decision.action() })
        };
        let Some(shown) = patterns().iter().flat_map(|it| examples::calls(surface, it)).find_map(shows)
        else {
            return;
        };
        self.found.entry(later).or_insert(shown).denies.push(deny.rule);
    }
}

/// A pattern with braces is followed by its alternatives, and only those make examples that mean something.
fn is_telling_deny(entry: &Entry<'_>) -> bool {
    entry.rule.action == Action::Deny && innermost_choice(&entry.pattern).is_none()
}

/// The denies of the files so far, by their surface's group and then by their program, if they are commands.
#[derive(Default)]
struct Earlier<'s> {
    denies: FxHashMap<(&'s str, &'s str), Vec<&'s Entry<'s>>>,
}

impl<'s> Earlier<'s> {
    fn add(&mut self, part: &'s [Entry<'s>]) {
        for deny in part.iter().filter(|it| is_telling_deny(it) && !it.rule.is_catch_all()) {
            self.denies.entry((group(&deny.rule.surface), program(deny))).or_default().push(deny);
        }
    }

    fn near(&self, entry: &'s Entry<'s>) -> Vec<&'s Entry<'s>> {
        let surface = group(&entry.rule.surface);
        let mut keys = vec![(surface, program(entry)), (surface, ""), ("*", "")];
        keys.dedup();
        keys.iter().filter_map(|key| self.denies.get(key)).flatten().copied().collect()
    }
}

/// The program that a command's pattern names, or nothing.
fn program<'e>(entry: &'e Entry<'_>) -> &'e str {
    let first = entry.pattern.split(' ').next().unwrap_or_default();
    if entry.rule.surface == surface::BASH && !has_wildcard(first) { path_text::file_name(first) } else { "" }
}

/// Patterns for calls that both may match.
fn meeting(entry: &Entry<'_>, deny: &Entry<'_>) -> Vec<String> {
    if entry.rule.surface != surface::BASH {
        return unify(&entry.pattern, &deny.pattern);
    }
    // Any open command can be made to hold the text of `*password*`, and one with options was chosen with care.
    if literal_prefix(&deny.pattern).is_empty() || entry.pattern.split(' ').any(is_option) {
        return Vec::new();
    }
    let mut patterns = unify(&entry.pattern, &deny.pattern);
    // A refused option counts wherever it stands, so `git push origin *` takes a part of `git push --force *`.
    let command: Vec<&str> = deny.pattern.split(' ').take_while(|word| !is_option(word)).collect();
    if command.len() < deny.pattern.split(' ').count() && entry.pattern.starts_with(&command.join(" ")) {
        patterns.extend(blends(&entry.pattern, &deny.pattern).into_iter().filter(|it| !it.contains('$')));
    }
    patterns
}

fn report(rule: &Rule, found: &Found<'_>, policy: &Policy) -> Weakening {
    let Found { denies, example, verdict } = found;
    let first = denies[0];
    let others = if denies.len() > 1 { format!(" and {} more", denies.len() - 1) } else { String::new() };
    let outcome = if *verdict == Action::Allow { "is allowed" } else { "only asks" };
    let example = examples::describe(example);
    let root = format!("{}/", policy.workspace().root);
    let example = example.replacen(&format!(" {root}"), " ", 1);
    let (kind, verb, fix) = if rule.is_catch_all() {
        (LintKind::CancelledDeny, "cancels", "remove this catch-all, or repeat the denies after it")
    } else {
        (LintKind::WeakenedDeny, "weakens", "narrow this rule, repeat the deny after it, or lock the deny")
    };
    let evidence = format!("`{example}` {outcome}");
    let message = format!("{rule} {verb} {first}{}{others}: {evidence}", place(first));
    let file = |rule: &Rule| rule.source.as_ref().map(|source| source.file.clone());
    let own_deny = denies.iter().all(|deny| file(deny) == file(rule)).then(|| first.clone());
    Weakening { lint: Lint::new(kind, rule, message, fix), evidence, own_deny }
}
