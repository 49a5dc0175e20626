//! What an edit changes in effect. Every example is a call that both policies have decided.

mod edit;
mod firmness;
mod probes;

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use self::edit::Edit;
use super::replay::{Memo, Projects, is_small};
use crate::files::PathProbe;
use crate::model::access::Target;
use crate::model::call::ToolCall;
use crate::model::decision::{Decision, Finding};
use crate::model::rule::{Action, Rule};
use crate::policy::Policy;

/// The search for examples gives up after this many calls.
const MOST_PROBES: usize = 300_000;
/// Past calls are counted under at most this many causes, and the rest by their verdicts alone.
const MOST_CAUSES: usize = 1000;

/// One way in which two policies differ.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The old verdict.
    pub before: Action,
    /// The new verdict.
    pub after: Action,
    /// The rule behind the old verdict, if it was a rule.
    pub old_rule: Option<Rule>,
    /// The rule behind the new verdict, if it is a rule.
    pub new_rule: Option<Rule>,
    /// A call that gets these verdicts.
    pub example: ToolCall,
    /// How many past calls change in this way. It is zero for an example that was made up.
    pub count: u64,
    loosens: bool,
}

impl Change {
    /// Whether the new verdict is less strict. The same verdict is, if it has lost its lock or is left to a host.
    pub fn loosens(&self) -> bool {
        self.loosens
    }

    fn keeps_verdict(&self) -> bool {
        self.before == self.after
    }
}

/// The differences that made-up calls show.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// One for each edited rule and each pair of verdicts that it leads to.
    pub changes: Vec<Change>,
    /// Whether the search ended, rather than gave up on a very large edit.
    pub finished: bool,
}

/// Tries calls made from each edited rule, alone and where it meets every other rule.
///
/// ```
/// use sayso_domain::analysis::compare;
/// use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, ToolCall, Workspace};
///
/// let policy = |action| {
///     let rules = Ruleset::from_iter([Rule::new("bash", "make test", action)]);
///     Policy::compose(vec![rules.into()], Workspace::new("/project"))
/// };
/// let changes = compare(&policy(Action::Ask), &policy(Action::Allow), &NoFiles).changes;
/// assert!(changes[0].loosens());
/// assert_eq!(changes[0].example, ToolCall::shell("make test"));
/// ```
pub fn compare(old: &Policy, new: &Policy, probe: &dyn PathProbe) -> Comparison {
    let edit = Edit::new(old, new);
    let mut tried = FxHashSet::default();
    let mut causes = FxHashSet::default();
    let mut changes = Vec::new();
    let finished = probes::each(&edit, probe, &mut |call| {
        if tried.insert(format!("{}{}", call.tool, call.input))
            && let Some((cause, change)) = change(&edit, (old, new), &call, probe)
        {
            // A side effect of an edited rule, such as on `git $verb`, is told only if nothing plainer is.
            let is_told = |other: &Change| {
                other.loosens == change.loosens && (change.keeps_verdict() || !other.keeps_verdict())
            };
            let is_aside = cause.rule.is_none() && !edit.is_general && changes.iter().any(is_told);
            if !is_aside && causes.insert(cause) {
                changes.push(change);
            }
        }
        (tried.len() < MOST_PROBES).then_some(())
    });
    changes.sort_by_key(|change| (change.after, std::cmp::Reverse(change.before)));
    Comparison { changes, finished: finished.is_some() }
}

/// What a group of changes has in common.
#[derive(PartialEq, Eq, Hash)]
struct Cause {
    before: Action,
    after: Action,
    loosens: bool,
    /// The surface and pattern of the edited rule that made the verdicts differ.
    rule: Option<(String, String)>,
}

fn change(
    edit: &Edit<'_>,
    (old, new): (&Policy, &Policy),
    call: &ToolCall,
    probe: &dyn PathProbe,
) -> Option<(Cause, Change)> {
    let was = old.decide(call, probe, &[]);
    let is = new.decide(call, probe, &[]);
    let loosens = match firmness::strictness(&was, &is) {
        Ordering::Equal => return None,
        order => order == Ordering::Less,
    };
    let (old_rule, new_rule) = if loosens { rules(&was, &is) } else { swap(rules(&is, &was)) };
    let edited = [new_rule, old_rule].into_iter().flatten().find(|rule| edit.touches(rule));
    let change = Change {
        before: was.action(),
        after: is.action(),
        old_rule: old_rule.cloned(),
        new_rule: new_rule.cloned(),
        example: call.clone(),
        count: 0,
        loosens,
    };
    let rule = edited.map(|rule| (rule.surface.clone(), rule.pattern.clone()));
    Some((Cause { before: change.before, after: change.after, loosens, rule }, change))
}

fn swap<T>((left, right): (T, T)) -> (T, T) {
    (right, left)
}

/// The rule that decides the stricter verdict, and the one that the same part meets in the looser.
fn rules<'d>(strict: &'d Decision, loose: &'d Decision) -> (Option<&'d Rule>, Option<&'d Rule>) {
    let locks = |finding: &&Finding| finding.rule().is_some_and(Rule::is_floor);
    // Deferring makes an allow stricter, and an ask looser.
    let insists = |finding: &&Finding| {
        let yields = finding.rule().is_some_and(|rule| rule.leaves_to_host() || rule.is_unset_fallback());
        yields == (strict.action() == Action::Allow)
    };
    let part = strict.deciding().find(locks).or_else(|| strict.deciding().find(insists));
    let Some(part) = part.or_else(|| strict.deciding().next()) else { return (None, None) };
    let about_part = || loose.findings().iter().filter(|other| other.access == part.access);
    let same = about_part().find(|other| other.surface == part.surface && other.effect == part.effect);
    // A command's verdict can move between `bash` and `effect`.
    let is_command = matches!(part.access.target, Target::Command(_));
    let other = if is_command { same.or_else(|| about_part().max_by_key(|it| it.action)) } else { same };
    (part.rule(), other.and_then(Finding::rule))
}

/// Counts the past calls that would go differently, in bounded memory.
pub struct HistoryComparison<'p> {
    edit: Edit<'p>,
    old: Projects<'p>,
    new: Projects<'p>,
    /// For a recent call, its place in `changes`.
    memo: Memo<Option<usize>>,
    places: FxHashMap<Cause, usize>,
    changes: Vec<Change>,
}

impl<'p> HistoryComparison<'p> {
    /// A comparison that has seen no call.
    pub fn new(old: &'p Policy, new: &'p Policy) -> Self {
        Self {
            edit: Edit::new(old, new),
            old: Projects::new(old),
            new: Projects::new(new),
            memo: Memo::new(),
            places: FxHashMap::default(),
            changes: Vec::new(),
        }
    }

    /// Decides one call under both policies. `root` is its project, if that is not the policies' own.
    pub fn observe(&mut self, call: &ToolCall, root: Option<&str>, probe: &dyn PathProbe) {
        let place = self.memo.outcome(call, root, || {
            let found = change(&self.edit, (self.old.at(root), self.new.at(root)), call, probe);
            let place = found.map(|(mut cause, mut change)| {
                if !self.places.contains_key(&cause) && (self.places.len() >= MOST_CAUSES) {
                    cause.rule = None;
                }
                let place = *self.places.entry(cause).or_insert(self.changes.len());
                if place == self.changes.len() {
                    if !is_small(call) {
                        change.example = abridged(call);
                    }
                    self.changes.push(change);
                }
                place
            });
            (place, 0)
        });
        if let Some(place) = place {
            self.changes[place].count += 1;
        }
    }

    /// The changes, the most frequent first. A very long example is cut short.
    pub fn finish(mut self) -> Vec<Change> {
        self.changes.sort_by_key(|change| std::cmp::Reverse(change.count));
        self.changes
    }
}

fn abridged(call: &ToolCall) -> ToolCall {
    let texts = call.input.as_object().into_iter().flatten().take(8).filter_map(|(name, value)| {
        Some((format!("{name:.64}"), serde_json::Value::from(format!("{:.1024}", value.as_str()?))))
    });
    ToolCall::new(&call.tool, texts.collect::<serde_json::Map<_, _>>().into())
}
