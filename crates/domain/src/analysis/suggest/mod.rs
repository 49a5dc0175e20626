//! The few rules that would have saved the most prompts.

mod candidate;
mod choice;
mod placement;
mod reach;
mod refusals;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::candidate::{Candidate, candidates, has_alarming_verb};
use self::choice::{Choice, Group};
use self::placement::{Layout, Placed};
use self::refusals::Refusals;
use super::replay::{Memo, Projects};
use crate::files::PathProbe;
use crate::model::call::{Confining, ToolCall};
use crate::model::decision::Decision;
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::text::pattern::{has_wildcard, pattern_covers};

const EXAMPLES: usize = 3;
const MOST_PARTS: usize = 32;
const MOST_TALLIED_BYTES: usize = 24 << 20;
const MOST_PLACED: usize = 4096;

/// An allow to add.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestion {
    /// The allow.
    pub rule: Rule,
    /// Asks that must follow it, for options that make the command destructive.
    pub exceptions: Vec<Rule>,
    /// The pattern of the same surface that it goes in front of. Without one, it goes last.
    pub before: Option<String>,
    /// How many of the saved prompts it has a part in.
    pub count: u64,
    /// Some of the things that it would have allowed.
    pub examples: Vec<String>,
}

/// What a history suggests.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// How many calls were seen.
    pub calls: u64,
    /// How many of them the policy asks about.
    pub prompts_before: u64,
    /// How many it would ask about with every suggestion. On a very varied history, the truth may be lower.
    pub prompts_after: u64,
    /// The suggestions, the most useful first.
    pub suggestions: Vec<Suggestion>,
}

/// For each part of a call that asks, the candidates that would settle it.
type Needs = Vec<Vec<Candidate>>;

#[derive(Clone)]
enum Outcome {
    NoPrompt,
    /// No rule that may be suggested would save it.
    Prompt,
    /// With the subject of each need.
    Savable(Rc<Needs>, Rc<[String]>),
}

struct Tally {
    count: u64,
    subjects: Rc<[String]>,
}

/// Watches past calls go by, in bounded memory, and then advises.
///
/// It never proposes a rule that covers a deny, something refused, an interpreter, a wrapper or a
/// destructive program, and it leaves alone what a rule of the user's asks about by name.
///
/// ```
/// use sayso_domain::analysis::Advisor;
/// use sayso_domain::{NoFiles, Policy, Ruleset, ToolCall, Workspace};
///
/// let policy = Policy::compose(vec![Ruleset::default().into()], Workspace::new("/project"));
/// let mut advisor = Advisor::new(&policy, 0);
/// for command in ["cargo test", "cargo test -q", "rm a", "rm b"] {
///     advisor.observe(&ToolCall::shell(command), None, &NoFiles);
/// }
/// let advice = advisor.advise(30);
/// assert_eq!(advice.suggestions[0].rule.pattern, "cargo test *");
/// assert_eq!((advice.prompts_before, advice.prompts_after), (4, 2));
/// ```
pub struct Advisor<'p> {
    projects: Projects<'p>,
    vetting: Vetting,
    memo: Memo<Outcome>,
    refusals: Refusals,
    tallies: FxHashMap<Rc<Needs>, Tally>,
    tallied_bytes: usize,
    calls: u64,
    prompts: u64,
}

impl<'p> Advisor<'p> {
    /// Advises on rules to add to the scope at index `scope` of `policy`.
    pub fn new(policy: &'p Policy, scope: usize) -> Self {
        Self {
            projects: Projects::new(policy),
            vetting: Vetting { layout: Layout::new(policy, scope), placed: FxHashMap::default() },
            memo: Memo::new(),
            refusals: Refusals::default(),
            tallies: FxHashMap::default(),
            tallied_bytes: 0,
            calls: 0,
            prompts: 0,
        }
    }

    /// Counts one call. `root` is its project, if that is not the policy's own.
    ///
    /// If the call [can be confined](ToolCall::confining), an ask that the sandbox answers is no prompt.
    pub fn observe(&mut self, call: &ToolCall, root: Option<&str>, probe: &dyn PathProbe) {
        let outcome = self.memo.outcome(call, root, || {
            let policy = self.projects.at(root);
            let decision =
                match call.confining == Confining::Offered && policy.settings().sandbox.is_enabled() {
                    true => policy.decide_confined(call, probe, &[]),
                    false => policy.decide(call, probe, &[]),
                };
            for finding in decision.deciding().filter(|it| it.action == Action::Ask && has_alarming_verb(it))
            {
                self.refusals.add(finding, policy.workspace());
            }
            let outcome = self.vetting.outcome(&decision, policy, probe);
            let bytes =
                if let Outcome::Savable(needs, subjects) = &outcome { bytes(needs, subjects) } else { 0 };
            (outcome, bytes)
        });
        self.calls += 1;
        self.prompts += u64::from(!matches!(outcome, Outcome::NoPrompt));
        let Outcome::Savable(needs, subjects) = outcome else { return };
        let tally = self.tallies.entry(Rc::clone(&needs)).or_insert_with(|| {
            self.tallied_bytes += bytes(&needs, &subjects);
            Tally { count: 0, subjects }
        });
        tally.count += 1;
        if self.tallied_bytes > MOST_TALLIED_BYTES {
            self.compact();
        }
    }

    /// Notes that the user refused a call, so that nothing suggested covers a part of it.
    pub fn observe_refusal(&mut self, call: &ToolCall, root: Option<&str>, probe: &dyn PathProbe) {
        let policy = self.projects.at(root);
        let decision = policy.decide(call, probe, &[]);
        for finding in decision.findings().iter().filter(|finding| finding.action != Action::Allow) {
            self.refusals.add(finding, policy.workspace());
        }
    }

    /// Merges rare prompts under their widest candidates, and forgets the rarest only if that is not enough.
    fn compact(&mut self) {
        let mut rare = 1;
        let mut merges = true;
        while self.tallied_bytes > MOST_TALLIED_BYTES / 2 {
            for (mut needs, tally) in std::mem::take(&mut self.tallies) {
                if tally.count <= rare && !merges {
                    continue;
                }
                if tally.count <= rare {
                    needs = Rc::new(needs.iter().map(|need| widest(need)).collect());
                }
                self.tallies.entry(needs).or_insert(Tally { count: 0, subjects: tally.subjects }).count +=
                    tally.count;
            }
            self.tallied_bytes =
                self.tallies.iter().map(|(needs, tally)| bytes(needs, &tally.subjects)).sum();
            rare *= if merges { 1 } else { 2 };
            merges = !merges;
        }
    }

    /// The best suggestions that add at most `limit` rules, their exceptions included.
    pub fn advise(&self, limit: usize) -> Advice {
        let all = self.tallies.keys().flat_map(|needs| needs.iter().flatten());
        // Of equals the first is chosen, and `make test *` should come before `make test`.
        let mut all: Vec<&Candidate> = all.collect::<BTreeSet<_>>().into_iter().collect();
        all.sort_by_key(|candidate| !has_wildcard(&candidate.pattern));
        let numbers: FxHashMap<&Candidate, usize> = all.iter().copied().zip(0..).collect();
        let mut tallies: Vec<_> = self.tallies.iter().collect();
        tallies.sort_by_key(|(needs, tally)| (std::cmp::Reverse(tally.count), *needs));
        let numbered =
            |need: &Vec<Candidate>| need.iter().filter_map(|it| numbers.get(it).copied()).collect();
        let groups: Vec<Group> = tallies
            .iter()
            .map(|(needs, tally)| Group { needs: needs.iter().map(numbered).collect(), count: tally.count })
            .collect();
        let costs: Vec<usize> = all.iter().map(|candidate| 1 + candidate.exceptions().len()).collect();
        let choice = Choice {
            groups: &groups,
            costs: &costs,
            is_ruled_out: &|at| self.refusals.rule_out(all[at], self.projects.here.workspace()),
            // A command's arguments vary, so its exact form is only for when nothing wider is safe.
            covers: &|outer, inner| {
                all[outer].surface == all[inner].surface
                    && (has_wildcard(&all[inner].pattern) || all[inner].surface != surface::BASH)
                    && pattern_covers(&all[outer].pattern, &all[inner].pattern)
            },
        };
        let chosen = choice.make(limit);

        let saved: Vec<_> =
            groups.iter().zip(&tallies).filter(|(group, _)| group.is_saved_by(&chosen)).collect();
        let suggestion = |&at: &usize| {
            let Placed { mut rules, before, .. } = self.vetting.layout.place(all[at])?;
            let (mut count, mut examples) = (0, Vec::new());
            for (group, (_, tally)) in saved.iter().filter(|(group, _)| group.uses(at)) {
                count += group.count;
                let subject = &tally.subjects[group.needs.iter().position(|need| need.contains(&at))?];
                if examples.len() < EXAMPLES && !examples.contains(subject) {
                    examples.push(subject.clone());
                }
            }
            Some(Suggestion { rule: rules.remove(0), exceptions: rules, before, count, examples })
        };
        let mut suggestions: Vec<Suggestion> = chosen.iter().filter_map(suggestion).collect();
        suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.count));
        let prompts_after = self.prompts - saved.iter().map(|(group, _)| group.count).sum::<u64>();
        Advice { calls: self.calls, prompts_before: self.prompts, prompts_after, suggestions }
    }
}

fn widest(need: &[Candidate]) -> Vec<Candidate> {
    let open = need.iter().filter(|candidate| has_wildcard(&candidate.pattern));
    open.min_by_key(|candidate| candidate.pattern.len()).or(need.first()).cloned().into_iter().collect()
}

/// Roughly what a tally takes, with the allocator's share.
fn bytes(needs: &Needs, subjects: &[String]) -> usize {
    let candidates = needs.iter().flatten().map(|candidate| candidate.pattern.len() + 160);
    candidates.chain(subjects.iter().map(|subject| subject.len() + 128)).sum::<usize>() + 200
}

struct Vetting {
    layout: Layout,
    placed: FxHashMap<Candidate, Option<Placed>>,
}

impl Vetting {
    fn outcome(&mut self, decision: &Decision, policy: &Policy, probe: &dyn PathProbe) -> Outcome {
        if decision.action() != Action::Ask {
            return Outcome::NoPrompt;
        }
        if self.placed.len() > MOST_PLACED {
            self.placed.clear();
        }
        let mut parts: Vec<(Vec<Candidate>, String)> = Vec::new();
        for finding in decision.deciding() {
            if !finding.rule().is_some_and(Rule::is_catch_all) || parts.len() >= MOST_PARTS {
                return Outcome::Prompt;
            }
            let mut need = candidates(finding, decision, policy, probe);
            need.retain(|candidate| {
                let placed =
                    self.placed.entry(candidate.clone()).or_insert_with(|| self.layout.place(candidate));
                placed.as_ref().is_some_and(|placed| placed.settles(finding, policy.workspace(), probe))
            });
            if need.is_empty() {
                return Outcome::Prompt;
            }
            if !parts.iter().any(|(known, _)| *known == need) {
                parts.push((need, format!("{:.120}", finding.access.subject())));
            }
        }
        parts.sort();
        let (needs, subjects): (Needs, Vec<String>) = parts.into_iter().unzip();
        if needs.is_empty() { Outcome::Prompt } else { Outcome::Savable(Rc::new(needs), subjects.into()) }
    }
}
