//! Which calls run confined, and which asks the sandbox answers.

use super::parts::{Exit, Part, parts_of};
use super::planted::ProgramFinder;
use crate::files::{Entry, PathProbe};
use crate::model::access::{Access, Direction, PathAccess, Reach, Target, UNKNOWN};
use crate::model::decision::{Basis, Decision, Finding};
use crate::model::effect::EffectKind;
use crate::model::needs::{GitUse, Needs};
use crate::model::rule::{Action, Rule};
use crate::model::sandbox_settings::SandboxSettings;
use crate::model::surface;

/// A command whose first line starts so asks for one run outside the sandbox.
pub const UNCONFINED_MARK: &str = "# sayso: unconfined";

const MOST_NAMED_PARTS: usize = 5;

/// `decision`, as it stands for a caller that can confine the call.
pub(crate) fn confine(
    decision: Decision,
    settings: &SandboxSettings,
    finder: &ProgramFinder<'_>,
    probe: &dyn PathProbe,
) -> Decision {
    let mut parts = parts_of(&decision, settings);
    if decision.action() == Action::Deny || parts.is_empty() {
        return decision;
    }
    // Inside, it does not matter who wrote a program.
    if has_to_leave(&decision, &parts, probe) {
        parts.iter_mut().for_each(|part| part.look_for_program(finder, decision.accesses()));
    }
    let is_open_ask = |finding: &Finding| stays_open(finding, &parts, probe);
    let asks: Vec<&Finding> = decision.findings().iter().filter(|finding| is_open_ask(finding)).collect();
    // A host's own flow may run the call unasked.
    let reaches_person = asks.iter().any(|finding| !finding.yields_to_host());
    let code: Vec<&Part<'_>> = parts.iter().filter(|part| part.runs_code()).collect();

    let leaving = parts.iter().find(|part| part.exit.is_some());
    if has_to_leave(&decision, &parts, probe) {
        // A prompt about a listed program, such as `docker compose up`, names its code, and can be remembered.
        let is_accepted = |part: &&Part<'_>| {
            let asks_about_it = asks.iter().any(|it| part.is_at(it.access.span) && !it.yields_to_host());
            part.exit == Some(Exit::Program) && (asks_about_it || is_allowed_by_name(part, &decision))
        };
        return match leaving.zip(code.iter().find(|part| part.exit.is_none())) {
            Some((outside, inside)) if !reaches_person => split(outside, inside),
            _ if code.iter().all(is_accepted) => decision.said_to_run_outside(),
            _ => {
                let named = names(&code);
                decision.leaving_sandbox(named)
            }
        };
    }

    let needs = Needs::of_parts(&parts, &decision, &asks, probe);
    let warning = code.first().filter(|_| !asks.is_empty() && !reaches_person).map(|part| ask_about(part));
    let stays: Vec<bool> = decision.findings().iter().map(is_open_ask).collect();
    decision.answered_by_sandbox(&stays, warning).confined(needs)
}

/// The same for a call that asks to run outside the sandbox.
pub(crate) fn unconfine(decision: Decision, settings: &SandboxSettings) -> Decision {
    if decision.action() == Action::Deny {
        return decision;
    }
    let parts = parts_of(&decision, settings);
    let code: Vec<&Part<'_>> = parts.iter().filter(|part| part.runs_code()).collect();
    let named = names(&if code.is_empty() { parts.iter().collect() } else { code });
    decision.leaving_sandbox(named)
}

/// The same when the sandbox cannot start. Code that would have run in it is not allowed unasked.
pub(crate) fn without_sandbox(decision: Decision, settings: &SandboxSettings) -> Decision {
    let parts = parts_of(&decision, settings);
    let code = parts.iter().find(|part| part.runs_code()).filter(|_| decision.action() == Action::Allow);
    let warning = code.map(ask_about);
    decision.answered_by_sandbox(&[], warning).said_to_run_outside()
}

fn stays_open(finding: &Finding, parts: &[Part<'_>], probe: &dyn PathProbe) -> bool {
    finding.action == Action::Ask && !is_answered_by_sandbox(finding, parts, probe)
}

fn has_to_leave(decision: &Decision, parts: &[Part<'_>], probe: &dyn PathProbe) -> bool {
    let mut asks = decision.findings().iter().filter(|finding| stays_open(finding, parts, probe));
    parts.iter().any(|part| part.exit.is_some()) || asks.any(|it| needs_more_than_opening(it, parts, probe))
}

fn ask_about(part: &Part<'_>) -> Finding {
    Finding::new(part.access, surface::BASH, Action::Ask, Basis::Confined)
}

fn split(outside: &Part<'_>, inside: &Part<'_>) -> Decision {
    Decision::refusal(format!(
        "`{:.100}` has to run outside the sandbox, and `{:.100}` inside it. \
         Run them in separate calls, and pass any output through a file",
        outside.access.subject(),
        inside.access.subject()
    ))
}

fn names(parts: &[&Part<'_>]) -> String {
    let mut names: Vec<String> =
        parts.iter().take(MOST_NAMED_PARTS).map(|part| format!("{:.100}", part.access.subject())).collect();
    if parts.len() > MOST_NAMED_PARTS {
        names.push(format!("and {} more", parts.len() - MOST_NAMED_PARTS));
    }
    names.join("; ")
}

/// Whether the user's own rule or grant names this command.
fn is_allowed_by_name(part: &Part<'_>, decision: &Decision) -> bool {
    let names_it = |finding: &Finding| match &finding.basis {
        Basis::Rule(rule) => finding.effect.is_none() && !rule.is_catch_all() && !rule.is_from_preset(),
        basis => matches!(basis, Basis::Grant(_)),
    };
    let mut findings = decision.findings().iter().filter(|finding| part.is_at(finding.access.span));
    findings.any(|it| it.action == Action::Allow && names_it(it))
}

/// Whether a yes to this ask would be of no use inside, even with the path that it names opened.
fn needs_more_than_opening(finding: &Finding, parts: &[Part<'_>], probe: &dyn PathProbe) -> bool {
    // The text of such a call shows all that it does, so the sandbox would only be in its way.
    let has_no_code = || parts.iter().all(|part| !part.runs_code() && part.git_use() == GitUse::None);
    match &finding.access.target {
        Target::Path(_) if finding.basis == Basis::Guard || finding.rule().is_some_and(Rule::is_floor) => {
            true
        }
        // Only what exists can be opened.
        Target::Path(path) if path.outside => {
            let is_gits =
                || parts.iter().any(|part| part.holds(&finding.access) && part.git_use() == GitUse::Writes);
            let is_written = path.direction == Direction::Write || (path.direction.writes() && is_gits());
            has_no_code() || (is_written && probe.entry(&path.resolved) == Entry::Missing)
        }
        _ => has_no_code() && parts.iter().any(|part| part.is_at(finding.access.span) && part.reveals()),
    }
}

/// Whether the finding asks only because text cannot tell what a program will do.
fn is_answered_by_sandbox(finding: &Finding, parts: &[Part<'_>], probe: &dyn PathProbe) -> bool {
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
        Target::Path(path) => path.resolved.contains(UNKNOWN) || only_looks_like_path(path, probe),
        _ => false,
    }
}

/// As in `sheettool get /Totals/C4`. The machine has no such top folder, and a confined program can make none.
fn only_looks_like_path(path: &PathAccess, probe: &dyn PathProbe) -> bool {
    let top = path.resolved.strip_prefix('/').and_then(|rest| rest.split('/').next());
    path.direction == Direction::Both
        && path.reach == Reach::Tree
        && top.is_some_and(|top| probe.entry(&format!("/{top}")) == Entry::Missing)
        && probe.entry("/") == Entry::Folder
}

fn is_contained(access: &Access, parts: &[Part<'_>]) -> bool {
    parts.iter().filter(|part| part.is_at(access.span)).all(Part::is_contained)
}
