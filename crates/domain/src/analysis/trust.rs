//! What an untrusted scope would do if it were trusted.

use crate::files::PathProbe;
use crate::model::call::ToolCall;
use crate::model::decision::{Decision, Finding};
use crate::model::diagnostic::{Diagnostic, Severity};
use crate::model::rule::Rule;
use crate::policy::Policy;
use crate::rules::scope::Scope;

/// How many of the parts that stop a call are looked into.
const MOST_PARTS: usize = 32;

/// `policy` on the day that all of its scopes are trusted.
pub fn once_trusted(policy: &Policy) -> Policy {
    Policy::compose(policy.scopes().iter().map(Scope::as_trusted).collect(), policy.workspace().clone())
}

/// A warning for each rule that would have loosened `decision` on `call`, had its scope been trusted.
pub fn ignored_for_lack_of_trust(
    policy: &Policy,
    call: &ToolCall,
    decision: &Decision,
    probe: &dyn PathProbe,
) -> Vec<Diagnostic> {
    let untrusted: Vec<&Scope> = policy.scopes().iter().filter(|scope| !scope.trusted).collect();
    if untrusted.is_empty() {
        return Vec::new();
    }
    let trusted = once_trusted(policy).decide(call, probe, &[]);
    let is_untrusted = |rule: &&Rule| {
        let mut written = untrusted.iter().flat_map(|scope| scope.rules.iter());
        written.any(|other| other.source == rule.source && other.origin == rule.origin)
    };
    let is_looser = |finding: &&Finding| {
        decision
            .deciding()
            .take(MOST_PARTS)
            .any(|given| given.action > finding.action && given.access == finding.access)
    };
    let mut warnings = Vec::new();
    for rule in trusted.findings().iter().filter(is_looser).filter_map(Finding::rule).filter(is_untrusted) {
        let message = format!("{rule} is ignored, because its file is not trusted");
        let warning = Diagnostic::new(Severity::Warning, message, rule.source.clone());
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    if warnings.is_empty() && trusted.action() < decision.action() {
        let message = "the settings of a project's file are ignored, because it is not trusted";
        warnings.push(Diagnostic::new(Severity::Warning, message, None));
    }
    warnings.into_iter().map(|it| it.with_fix("review the file, then run `sayso trust`")).collect()
}
