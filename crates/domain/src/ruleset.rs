//! Ordered rules, and the pure rewrites on them.

use std::sync::Arc;

use crate::rule::{Action, Origin, Rule};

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
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ruleset {
    rules: Vec<Arc<Rule>>,
}

impl Ruleset {
    /// These rules, followed by `later`.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        self.rules.extend(later.rules);
        self
    }

    /// Turns every ask into an allow. Denies hold.
    #[must_use]
    pub fn yolo(self) -> Self {
        self.rewrite(Action::Ask, Action::Allow, Origin::Yolo)
    }

    /// Turns every allow into an ask, as an invalid policy file does.
    #[must_use]
    pub fn fail_closed(self) -> Self {
        self.rewrite(Action::Allow, Action::Ask, Origin::FailClosed)
    }

    fn rewrite(mut self, from: Action, to: Action, origin: Origin) -> Self {
        for rule in self.rules.iter_mut().filter(|rule| rule.action == from) {
            let rule = Arc::make_mut(rule);
            (rule.action, rule.origin) = (to, origin);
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

    pub(crate) fn from_shared(rules: Vec<Arc<Rule>>) -> Self {
        Self { rules }
    }
}

impl FromIterator<Rule> for Ruleset {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        Self { rules: rules.into_iter().map(Arc::new).collect() }
    }
}
