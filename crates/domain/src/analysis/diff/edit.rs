//! Which rules an edit added, removed or moved.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::rule::{Action, Rule};
use crate::model::sandbox_settings::SandboxSettings;
use crate::model::settings::Settings;
use crate::policy::Policy;
use crate::rules::scope::Scope;

pub(super) struct Edit<'p> {
    pub old: &'p Policy,
    pub new: &'p Policy,
    /// The rules of both policies, each once.
    pub rules: Vec<Rule>,
    /// Whether something changed that can affect any call: a setting, the fallback, or validity.
    pub is_general: bool,
    touched: FxHashSet<(String, String)>,
}

/// A rule's meaning.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    surface: String,
    pattern: String,
    action: Action,
    locked: bool,
    defers: bool,
}

impl<'p> Edit<'p> {
    pub(super) fn new(old: &'p Policy, new: &'p Policy) -> Self {
        // A verdict is the stricter of two: that of the scopes which may loosen, and that of all.
        let mut touched = edited(&keys(old, Scope::may_loosen), &keys(new, Scope::may_loosen));
        let before = keys(old, |_| true);
        let after = keys(new, |_| true);
        touched.extend(edited(&before, &after));
        let mut seen = FxHashSet::default();
        let rules =
            after.iter().chain(&before).filter(|key| seen.insert((&key.surface, &key.pattern, key.action)));
        let rules = rules.map(|key| Rule::new(&key.surface, &key.pattern, key.action)).collect();
        let is_general = deciding_settings(old) != deciding_settings(new)
            || (old.is_yolo(), old.is_valid()) != (new.is_yolo(), new.is_valid())
            || touched.iter().any(|(surface, _)| surface == "*");
        Self { old, new, rules, is_general, touched }
    }

    pub(super) fn touches(&self, rule: &Rule) -> bool {
        self.touched.contains(&(rule.surface.clone(), rule.pattern.clone()))
    }
}

/// The sandbox changes how a call runs, and not how `decide` judges it.
fn deciding_settings(policy: &Policy) -> Settings {
    Settings { sandbox: SandboxSettings::default(), ..policy.settings().clone() }
}

/// The surface and pattern of each rule that was added, removed or moved.
fn edited(before: &[Key], after: &[Key]) -> FxHashSet<(String, String)> {
    let kept = in_common_order(before, after);
    let edited = before.iter().chain(after).filter(|key| !kept.contains(key));
    edited.map(|key| (key.surface.clone(), key.pattern.clone())).collect()
}

/// In order. Of equal rules only the last counts.
fn keys(policy: &Policy, is_included: fn(&Scope) -> bool) -> Vec<Key> {
    let mut keys = Vec::new();
    for scope in policy.scopes().iter().filter(|scope| is_included(scope)) {
        let key = |rule: &Rule| Key {
            surface: rule.surface.clone(),
            pattern: rule.pattern.clone(),
            action: rule.action,
            locked: rule.is_floor(),
            defers: rule.leaves_to_host(),
        };
        keys.extend(scope.ordered_rules().iter().map(key));
    }
    let mut seen = FxHashSet::default();
    keys.reverse();
    keys.retain(|key| seen.insert(key.clone()));
    keys.reverse();
    keys
}

/// The longest run of keys that both lists have in the same order.
fn in_common_order<'k>(before: &[Key], after: &'k [Key]) -> FxHashSet<&'k Key> {
    let places: FxHashMap<&Key, usize> = before.iter().zip(0..).collect();
    let shared: Vec<(&Key, usize)> = after.iter().filter_map(|key| Some((key, *places.get(key)?))).collect();
    // `ends[n]` is the entry that ends the best run of length `n + 1`.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::new();
    for (at, (_, place)) in shared.iter().enumerate() {
        let length = ends.partition_point(|&end| shared[end].1 < *place);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    std::iter::successors(ends.last().copied(), |&at| previous[at]).map(|at| shared[at].0).collect()
}
