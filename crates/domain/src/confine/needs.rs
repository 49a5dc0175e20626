//! What one call needs beyond the default plan.

use std::sync::Arc;

use super::{GitUse, Needs};
use crate::access::{Access, Certainty, CommandAccess, PathAccess, Target, UNKNOWN};
use crate::decision::{Basis, Decision, Finding};
use crate::path::{Entry, PathProbe, Platform};
use crate::rule::Action;
use crate::surface;

impl Needs {
    /// What the call behind `decision` needs. Only what the decision allows counts.
    pub fn of(decision: &Decision, probe: &dyn PathProbe) -> Self {
        let mut needs = Self::default();
        for access in decision.accesses() {
            match &access.target {
                Target::Command(command) => needs.git = needs.git.max(git_use(command)),
                Target::Path(path) if is_allowed_outside(access, path, decision, probe) => {
                    let paths = if path.direction.writes() { &mut needs.write } else { &mut needs.read };
                    if !paths.contains(&path.resolved) {
                        paths.push(path.resolved.clone());
                    }
                }
                _ => {}
            }
        }
        needs
    }
}

pub(super) fn program_of(command: &CommandAccess) -> String {
    command
        .words
        .first()
        .map(|word| Platform::Linux.program_name(&word.value).to_string())
        .unwrap_or_default()
}

fn git_use(command: &CommandAccess) -> GitUse {
    if program_of(command) == "git" { GitUse::Writes } else { GitUse::None }
}

fn is_allowed_outside(
    access: &Arc<Access>,
    path: &PathAccess,
    decision: &Decision,
    probe: &dyn PathProbe,
) -> bool {
    if !path.outside || path.certainty != Certainty::Sure || path.resolved.contains(UNKNOWN) {
        return false;
    }
    let findings = || decision.findings().iter().filter(|finding| Arc::ptr_eq(&finding.access, access));
    let mut outside = findings().filter(|finding| finding.surface.starts_with(surface::EXTERNAL)).peekable();
    outside.peek().is_some()
        && findings().all(|finding| finding.action == Action::Allow)
        && (outside.all(covers_contents) || probe.entry(&path.resolved) == Entry::File)
}

/// Whether an allow for a folder is one for what it holds too.
fn covers_contents(finding: &Finding) -> bool {
    match &finding.basis {
        Basis::Rule(rule) => rule.pattern.ends_with('*'),
        Basis::Grant(grant) => !grant.exact && grant.pattern.ends_with('*'),
        basis => *basis == Basis::Infrastructure,
    }
}
