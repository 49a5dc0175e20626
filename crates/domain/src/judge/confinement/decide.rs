//! Which calls run confined, and which asks the sandbox answers.

use super::parts::{Part, parts_of};
use crate::files::PathProbe;
use crate::model::access::{Access, Target, UNKNOWN};
use crate::model::decision::{Basis, Decision, Finding};
use crate::model::effect::EffectKind;
use crate::model::needs::Needs;
use crate::model::rule::Action;
use crate::model::sandbox_settings::SandboxSettings;
use crate::model::surface;

/// A command whose first line starts so asks for one run outside the sandbox.
pub const UNCONFINED_MARK: &str = "# sayso: unconfined";

/// The surface of a request to leave the sandbox. It meets no rule: the guard puts it to a person.
pub(crate) const LEAVING: &str = "(sandbox)";

/// `decision`, as it stands for a caller that can confine the call.
pub(crate) fn confine(decision: Decision, settings: &SandboxSettings, probe: &dyn PathProbe) -> Decision {
    if decision.action() == Action::Deny {
        return decision;
    }
    let parts = parts_of(&decision, settings);
    let mut asks = decision.findings().iter().filter(|finding| finding.action == Action::Ask);
    let is_answered = !parts.is_empty() && asks.all(|finding| is_answered_by_sandbox(finding, &parts));
    // A host's own flow may run it unasked, and so let code out of the sandbox that nobody has seen.
    let is_left_to_host =
        decision.asks_by_default() || (decision.action() == Action::Ask && decision.defers());
    let outside = parts.iter().find(|part| part.needs_outside);
    match (outside, parts.iter().find(|part| part.runs_code())) {
        (Some(outside), Some(code)) if is_answered || is_left_to_host => Decision::refusal(format!(
            "`{:.100}` has to run outside the sandbox, and `{:.100}` inside it. \
                 Run them in separate calls, and pass any output through a file",
            outside.access.subject(),
            code.access.subject()
        )),
        (None, _) if is_answered => {
            let needs = Needs::of_parts(&parts, &decision, probe);
            decision.confined(needs)
        }
        (None, Some(code)) if is_left_to_host => {
            let finding = Finding::new(code.access, surface::BASH, Action::Ask, Basis::Confined);
            decision.with_finding(finding)
        }
        _ => decision,
    }
}

/// Whether the finding asks only because text cannot tell what a program will do.
fn is_answered_by_sandbox(finding: &Finding, parts: &[Part<'_>]) -> bool {
    let Basis::Rule(rule) = &finding.basis else { return false };
    if rule.is_floor() {
        return false;
    }
    match &finding.access.target {
        // What is contained publishes only to the session's own servers.
        _ if matches!(finding.effect, Some(EffectKind::Install | EffectKind::Publish)) => {
            is_contained(&finding.access, parts)
        }
        _ if !rule.is_catch_all() => false,
        Target::Command(_) | Target::Unreadable { .. } => is_contained(&finding.access, parts),
        Target::Path(path) => path.resolved.contains(UNKNOWN),
        _ => false,
    }
}

fn is_contained(access: &Access, parts: &[Part<'_>]) -> bool {
    parts.iter().filter(|part| part.is_at(access.span)).all(Part::is_contained)
}
