//! Catch-alls that cancel the denies of an earlier scope.

use rustc_hash::FxHashSet;

use super::place;
use crate::model::diagnostic::{Diagnostic, Severity};
use crate::model::rule::{Action, Rule};
use crate::model::surface;
use crate::policy::Policy;
use crate::rules::scope::Scope;

impl Policy {
    /// A warning for each catch-all that cancels a deny of an earlier scope.
    pub(crate) fn cancelled_denies(&self) -> Vec<Diagnostic> {
        let mut earlier: Vec<&Rule> = Vec::new();
        let mut warnings = Vec::new();
        for scope in self.scopes().iter().filter(|scope| scope.may_loosen()) {
            let repeated: FxHashSet<_> = denies(scope).map(|deny| (&deny.surface, &deny.pattern)).collect();
            let exposed = earlier.iter().filter(|deny| !repeated.contains(&(&deny.surface, &deny.pattern)));
            let exposed: Vec<&Rule> = exposed.copied().collect();
            let opens =
                |rule: &&Rule| rule.is_catch_all() && !rule.is_fallback() && rule.action != Action::Deny;
            warnings.extend(scope.rules.iter().filter(opens).filter_map(|open| warning(open, &exposed)));
            earlier.extend(denies(scope).filter(|deny| !deny.locked && !scope.administers));
        }
        warnings
    }
}

fn denies(scope: &Scope) -> impl Iterator<Item = &Rule> {
    scope.rules.iter().filter(|rule| rule.action == Action::Deny && !rule.is_fallback())
}

fn warning(open: &Rule, denies: &[&Rule]) -> Option<Diagnostic> {
    let mut cancelled = denies.iter().filter(|deny| surface::applies(&open.surface, &deny.surface));
    let first = cancelled.next()?;
    let others = match cancelled.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let message = format!("{open} cancels {first}{}{others}", place(first));
    let warning = Diagnostic::new(Severity::Warning, message, open.source.clone());
    Some(warning.with_fix("remove this catch-all, or repeat the denies after it"))
}
