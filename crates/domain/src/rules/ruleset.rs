//! Ordered rules, and the pure rewrites on them.

use std::sync::Arc;

use crate::model::rule::{Action, Origin, Rule};
use crate::model::surface;

/// Rules in order. The last one that matches wins.
///
/// ```
/// use sayso_domain::{Action, Rule, Ruleset};
///
/// let global = Ruleset::from_iter([Rule::new("bash", "git *", Action::Ask)]);
/// let project = Ruleset::from_iter([Rule::new("bash", "git push *", Action::Deny)]);
/// let actions: Vec<Action> = global.then(project).yolo().iter().map(|rule| rule.action).collect();
/// assert_eq!(actions, [Action::Allow, Action::Deny]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Ruleset {
    rules: Vec<Arc<Rule>>,
    /// Where each part that [`then`](Self::then) added starts.
    joints: Vec<usize>,
}

impl Ruleset {
    /// These rules, followed by `later`, whose rules win over all of these, on directional surfaces too.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        let joint = self.rules.len();
        self.joints.push(joint);
        self.joints.extend(later.joints.iter().map(|at| joint + at));
        self.rules.extend(later.rules);
        self
    }

    /// Turns every ask among these rules into an allow. Denies and locked asks hold.
    ///
    /// A policy's built-in asks are not among them: the unset fallback, what cannot be read, and `sudo`.
    /// [`Policy::with_yolo`](crate::Policy::with_yolo) rewrites those too.
    #[must_use]
    pub fn yolo(self) -> Self {
        self.rewrite(Action::Ask, Action::Allow, Origin::Yolo)
    }

    /// Turns every allow into an ask, as an invalid policy file does.
    #[must_use]
    pub(crate) fn fail_closed(self) -> Self {
        self.rewrite(Action::Allow, Action::Ask, Origin::FailClosed)
    }

    fn rewrite(mut self, from: Action, to: Action, origin: Origin) -> Self {
        for rule in self.rules.iter_mut().filter(|rule| rule.action == from && !rule.is_floor()) {
            let rule = Arc::make_mut(rule);
            rule.action = to;
            rule.origin = origin;
            rule.locked = false;
            rule.defers = false;
        }
        self
    }

    /// The rules, first to last.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Rule> + ExactSizeIterator {
        self.rules.iter().map(Arc::as_ref)
    }

    /// How many rules there are.
    pub fn len(&self) -> usize {
        self.rules.len()
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub(crate) fn shared(&self) -> &[Arc<Rule>] {
        &self.rules
    }

    /// The number of the part that holds the rule at `position`. Later parts have higher ones.
    pub(crate) fn part_of(&self, position: usize) -> usize {
        self.joints.partition_point(|&joint| joint <= position)
    }

    pub(crate) fn from_shared(rules: Vec<Arc<Rule>>) -> Self {
        Self { rules, joints: Vec::new() }
    }

    /// The rules as they count: within each part, a directional surface follows its general one.
    pub(crate) fn in_counting_order(&self) -> Vec<Arc<Rule>> {
        let mut rules = Vec::with_capacity(self.rules.len());
        for part in self.parts() {
            let start = rules.len();
            rules.extend_from_slice(part);
            rules[start..].sort_by_key(|rule| surface::family(&rule.surface).is_some());
        }
        rules
    }

    /// The rules of each part that [`then`](Self::then) joined.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &[Arc<Rule>]> {
        let starts = [0].into_iter().chain(self.joints.iter().copied());
        let ends = self.joints.iter().copied().chain([self.rules.len()]);
        starts.zip(ends).map(|(start, end)| &self.rules[start..end])
    }
}

/// Rulesets are equal if they hold the same rules and count them in the same order.
impl PartialEq for Ruleset {
    fn eq(&self, other: &Self) -> bool {
        self.rules == other.rules
            && (self.joints == other.joints || self.in_counting_order() == other.in_counting_order())
    }
}

impl Eq for Ruleset {}

impl FromIterator<Rule> for Ruleset {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        Self::from_shared(rules.into_iter().map(Arc::new).collect())
    }
}

/// Adds rules as if they were written at the end of the same file.
impl Extend<Rule> for Ruleset {
    fn extend<I: IntoIterator<Item = Rule>>(&mut self, rules: I) {
        self.rules.extend(rules.into_iter().map(Arc::new));
    }
}

impl IntoIterator for Ruleset {
    type Item = Rule;
    type IntoIter = std::vec::IntoIter<Rule>;

    fn into_iter(self) -> Self::IntoIter {
        let rules: Vec<Rule> = self.rules.into_iter().map(Arc::unwrap_or_clone).collect();
        rules.into_iter()
    }
}

impl<'a> IntoIterator for &'a Ruleset {
    type Item = &'a Rule;
    type IntoIter = std::vec::IntoIter<&'a Rule>;

    fn into_iter(self) -> Self::IntoIter {
        let rules: Vec<&Rule> = self.iter().collect();
        rules.into_iter()
    }
}
