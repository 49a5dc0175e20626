//! Judges accesses against rules and grants.

mod command;
pub(crate) mod confinement;
mod effects;
mod extra;
mod facts;
mod floor;
mod forms;
mod guard;
mod hosts;
mod index;
mod indexed;
mod loose;
mod named;
mod path;
mod pipe_rule;
mod piped;
pub(crate) mod rereading;
mod section;
mod spelling;
mod wrapped;

use std::sync::Arc;

pub(crate) use floor::Floor;
pub(crate) use indexed::IndexedRules;
pub(crate) use spelling::Spellings;

use self::facts::CommandFacts;
use crate::files::Resolver;
use crate::model::access::{Access, Target};
use crate::model::decision::{Basis, Decision, Finding};
use crate::model::grant::Grant;
use crate::model::rule::{Action, Origin, Rule};
use crate::model::settings::Settings;
use crate::model::surface;
use crate::programs::Assessor;

/// The call that is being judged.
pub(crate) struct Call<'a> {
    pub accesses: &'a [Arc<Access>],
    pub resolver: &'a Resolver<'a>,
    pub grants: &'a [Grant],
    pub settings: &'a Settings,
}

impl<'a> Call<'a> {
    fn assessor(&self) -> Assessor<'a> {
        Assessor { workspace: self.resolver.workspace, root: self.resolver.root(), settings: self.settings }
    }
}

/// One access of the call, with what has been worked out about it for every set of rules.
struct Part<'a> {
    /// Its index among the call's accesses.
    index: usize,
    access: &'a Arc<Access>,
    command: Option<CommandFacts<'a>>,
}

/// Judges the parts of one call against one set of rules.
struct Judge<'a> {
    rules: &'a IndexedRules,
    call: &'a Call<'a>,
}

/// For each access, the findings of whichever view is stricter about it, raised to the floors.
pub(crate) fn judge(call: &Call<'_>, views: &[IndexedRules], floors: &[Floor]) -> Decision {
    let strictest = |findings: &[Finding]| findings.iter().map(strictness).max();
    let platform = call.resolver.platform();
    let mut findings = Vec::with_capacity(call.accesses.len());
    let mut assessments = Vec::with_capacity(call.accesses.len());
    for (index, access) in call.accesses.iter().enumerate() {
        let command = match &access.target {
            Target::Command(command) => Some(CommandFacts::new(command, call.assessor())),
            _ => None,
        };
        let part = Part { index, access, command };
        let start = findings.len();
        for rules in views {
            let middle = findings.len();
            Judge { rules, call }.judge(&part, &mut findings);
            let (earlier, later) = findings[start..].split_at(middle - start);
            let looser =
                if strictest(later) > strictest(earlier) { start..middle } else { middle..findings.len() };
            findings.drain(looser);
        }
        for floor in floors {
            floor.raise(call, &part, &mut findings, start);
        }
        findings.extend(guard::check(access, platform));
        assessments.push(part.command.map(|facts| facts.assessment).unwrap_or_default());
    }
    Decision::new(call.accesses.to_vec(), assessments, findings)
}

/// An allow that leaves the host its say is stricter than a plain one. An ask that does so is looser.
/// Of two allows, yolo's is kept, so that the log shows it.
fn strictness(finding: &Finding) -> (Action, bool, bool) {
    let yields = finding.rule().is_some_and(|rule| rule.leaves_to_host() || rule.is_unset_fallback());
    let is_by_yolo = finding.rule().is_some_and(|rule| rule.origin == Origin::Yolo);
    (finding.action, if finding.action == Action::Allow { yields } else { !yields }, is_by_yolo)
}

impl Judge<'_> {
    fn judge(&self, part: &Part<'_>, findings: &mut Vec<Finding>) {
        let access = part.access;
        match &access.target {
            Target::Command(_) => {
                if let Some(facts) = &part.command {
                    self.command(part, facts, findings);
                }
            }
            Target::Path(path) => self.path(access, path, findings),
            Target::Named(named) => findings.extend(self.named(access, named)),
            Target::Unreadable { text, .. } => findings.push(self.unreadable(access, text)),
            Target::Refused { .. } => {
                findings.push(Finding::new(access, "input", Action::Deny, Basis::Refusal))
            }
        }
    }

    fn unreadable(&self, access: &Arc<Access>, text: &str) -> Finding {
        let section = self.rules.section(surface::UNREADABLE);
        let own = section.last_matching([text]).map_or(self.rules.fallback(), |entry| &entry.rule);
        let catch_all = self.rules.bash_catch_all();
        let mut finding = if catch_all.action > own.action {
            Finding::by_rule(access, surface::BASH, catch_all)
        } else {
            Finding::by_rule(access, surface::UNREADABLE, own)
        };
        self.lift(&mut finding, surface::UNREADABLE, |grant| grant.matches(text));
        finding
    }

    /// The finding for a part that is unreadable for a reason that only the rules show.
    fn found_unreadable(&self, about: &Access, text: String, why: String) -> Finding {
        let target = Target::Unreadable { text: text.clone(), why };
        self.unreadable(&Arc::new(Access::new(target, about.span)), &text)
    }

    /// The finding for a part whose computed words could make it meet `refusal`.
    fn doubt(&self, about: &Access, text: String, why: String, refusal: &Arc<Rule>) -> Finding {
        let finding = self.found_unreadable(about, text, why);
        if refusal.is_floor() && finding.action != Action::Deny {
            return Finding::new(
                &finding.access,
                surface::UNREADABLE,
                Action::Ask,
                Basis::Rule(refusal.clone()),
            );
        }
        finding
    }

    /// Turns an ask into an allow if a grant on `surface` covers it.
    fn lift(&self, finding: &mut Finding, surface: &str, covers: impl Fn(&Grant) -> bool) {
        if finding.action != Action::Ask || finding.rule().is_some_and(Rule::is_floor) {
            return;
        }
        if let Some(grant) = self.call.grants.iter().find(|grant| grant.applies_on(surface) && covers(grant))
        {
            finding.action = Action::Allow;
            finding.basis = Basis::Grant(grant.clone());
        }
    }
}
