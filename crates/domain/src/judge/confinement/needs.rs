//! What one call needs beyond the default plan.

use std::sync::Arc;

use super::parts::{Part, parts_of};
use crate::files::{Entry, PathProbe};
use crate::model::access::{Access, Certainty, PathAccess, Target, UNKNOWN};
use crate::model::decision::{Basis, Decision, Finding};
use crate::model::needs::Needs;
use crate::model::rule::Action;
use crate::model::sandbox_settings::SandboxSettings;
use crate::model::surface;

pub(crate) fn needs_of(decision: &Decision, settings: &SandboxSettings, probe: &dyn PathProbe) -> Needs {
    Needs::of_parts(&parts_of(decision, settings), decision, probe)
}

impl Needs {
    pub(super) fn of_parts(parts: &[Part<'_>], decision: &Decision, probe: &dyn PathProbe) -> Self {
        let mut needs = Self {
            git: parts.iter().map(Part::git_use).max().unwrap_or_default(),
            only_looks: !parts.is_empty() && parts.iter().all(Part::only_looks),
            ..Self::default()
        };
        for access in decision.accesses() {
            match &access.target {
                // A computed name may be a protected one.
                Target::Path(path) if path.direction.writes() && path.resolved.contains(UNKNOWN) => {
                    needs.only_looks = false;
                }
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
