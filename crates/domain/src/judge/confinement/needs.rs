//! What one call needs beyond the default plan.

use std::sync::Arc;

use super::parts::{Part, parts_of};
use crate::files::{Entry, PathProbe};
use crate::model::access::{Access, Certainty, PathAccess, Target, UNKNOWN};
use crate::model::decision::{Basis, Decision, Finding};
use crate::model::needs::{GitUse, Needs, Push};
use crate::model::rule::Action;
use crate::model::sandbox_settings::SandboxSettings;
use crate::model::surface;

pub(crate) fn needs_of(decision: &Decision, settings: &SandboxSettings, probe: &dyn PathProbe) -> Needs {
    let mut needs = Needs::of_parts(&parts_of(decision, settings), decision, &[], probe);
    if decision.action() == Action::Deny {
        needs.push = Push::Never;
    }
    needs
}

impl Needs {
    /// The call runs only if a person says yes to `asks`, so what those name is opened for it.
    pub(super) fn of_parts(
        parts: &[Part<'_>],
        decision: &Decision,
        asks: &[&Finding],
        probe: &dyn PathProbe,
    ) -> Self {
        let mut needs = Self {
            git: parts.iter().map(Part::git_use).max().unwrap_or_default(),
            push: parts.iter().map(Part::push).max().unwrap_or_default(),
            only_looks: !parts.is_empty() && parts.iter().all(Part::only_looks),
            ..Self::default()
        };
        let granted = decision.findings().iter().filter(|finding| matches!(finding.basis, Basis::Grant(_)));
        for finding in asks.iter().copied().chain(granted) {
            needs.approve(finding);
        }
        // With no code beside it, a command that a person has seen may change all that it names.
        let is_seen_whole =
            !asks.is_empty() && needs.git == GitUse::None && !parts.iter().any(Part::runs_code);
        for access in decision.accesses() {
            let Target::Path(path) = &access.target else { continue };
            needs.only_looks &= !path.direction.writes() || path.resolved.starts_with("/dev/");
            if is_allowed_outside(access, path, decision, probe) {
                needs.open(path);
            } else if is_seen_whole && path.direction.writes() && is_sure(path) && is_in_project(path) {
                add_new(&mut needs.approved_write, &path.resolved);
            }
        }
        needs
    }

    fn approve(&mut self, finding: &Finding) {
        match &finding.access.target {
            Target::Path(path) if path.resolved.contains(UNKNOWN) => {}
            Target::Path(path) if path.outside || is_in_project(path) => {
                let only_reads = [surface::PATH_READ, surface::EXTERNAL_READ].contains(&&*finding.surface);
                let writes = path.direction.writes() && !only_reads;
                add_new(
                    if writes { &mut self.approved_write } else { &mut self.approved_read },
                    &path.resolved,
                );
                if path.outside {
                    add_new(if writes { &mut self.write } else { &mut self.read }, &path.resolved);
                }
            }
            Target::Named(named) if named.surface == surface::NETWORK => {
                self.approved_hosts.extend(named.names.first().cloned());
            }
            _ => {}
        }
    }

    fn open(&mut self, path: &PathAccess) {
        add_new(if path.direction.writes() { &mut self.write } else { &mut self.read }, &path.resolved);
    }
}

fn add_new(paths: &mut Vec<String>, path: &str) {
    if !paths.iter().any(|known| known == path) {
        paths.push(path.to_owned());
    }
}

fn is_sure(path: &PathAccess) -> bool {
    path.certainty == Certainty::Sure && !path.resolved.contains(UNKNOWN)
}

/// The project as a whole does not count: a yes to `git clean` is none to changing each protected file.
fn is_in_project(path: &PathAccess) -> bool {
    path.relative.as_deref().is_some_and(|relative| !matches!(relative, "" | "."))
}

fn is_allowed_outside(
    access: &Arc<Access>,
    path: &PathAccess,
    decision: &Decision,
    probe: &dyn PathProbe,
) -> bool {
    if !path.outside || !is_sure(path) {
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
