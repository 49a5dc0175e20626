//! Settings change how a call is read, and so could hide it from a lock. A floor whose scope has other
//! settings than the policy reads the call again, under its own.

use std::sync::Arc;

use super::{Call, Floor, judge};
use crate::model::access::{Access, Target};
use crate::model::decision::{Decision, Finding};
use crate::model::rule::Rule;
use crate::model::settings::Settings;
use crate::rules::scope::Scope;

/// The settings of `scope`, if they could show more of a call than those `in_force`.
pub(crate) fn own_settings(scope: &Scope, in_force: &Settings) -> Option<Settings> {
    let own = if scope.trusted { scope.settings.clone() } else { Settings::default() };
    // Each of these shows more when it is on.
    let either = |own: Option<bool>, in_force: Option<bool>| if own == Some(true) { own } else { in_force };
    let settings = Settings {
        strict_paths: either(own.strict_paths, in_force.strict_paths),
        deep_paths: either(own.deep_paths, in_force.deep_paths),
        redirects_as_writes: either(own.redirects_as_writes, in_force.redirects_as_writes),
        yolo: in_force.yolo,
        sandbox: in_force.sandbox.clone(),
        ..own
    };
    (settings != *in_force).then_some(settings)
}

/// `decision`, with what `floor` refuses of `call`, which was read under the floor's own settings.
pub(crate) fn raised(decision: Decision, floor: &Floor, call: &Call<'_>) -> Decision {
    let reread = judge(call, &[], std::slice::from_ref(floor));
    let mut hidden = reread.findings().to_vec();
    hidden.retain(|finding| {
        let is_told =
            || decision.deciding().any(|told| told.action == finding.action && told.basis == finding.basis);
        finding.rule().is_some_and(Rule::is_floor) && finding.action >= decision.action() && !is_told()
    });
    if hidden.is_empty() {
        return decision;
    }
    let mut accesses = decision.accesses().to_vec();
    let mut assessments = decision.assessments().to_vec();
    let mut findings = decision.findings().to_vec();
    for finding in hidden {
        let access = Arc::new(by_itself(&finding.access));
        accesses.push(Arc::clone(&access));
        assessments.push(reread.assessment_of(&finding));
        findings.push(Finding { access, ..finding });
    }
    Decision::new(accesses, assessments, findings)
}

/// A command refers to others by their positions, which hold only within one reading.
fn by_itself(access: &Access) -> Access {
    let mut access = access.clone();
    if let Target::Command(command) = &mut access.target {
        command.wrapper = None;
        command.piped_from = None;
    }
    access
}
