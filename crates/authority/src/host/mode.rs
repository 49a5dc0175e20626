//! When our allow would let more through than the host's present mode does.

use sayso_domain::access::{Certainty, PathAccess};
use sayso_domain::{Basis, Decision, EffectKind, EffectSet, Target};

/// What a host does with an edit that sayso says nothing about.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum HostMode {
    /// It shows each one, or does not tell its hook.
    ShowsEdits,
    /// It lets those in the project through, with exceptions.
    AcceptsEdits {
        /// Picks the files that it still shows, by their relative path.
        still_shows: fn(&str) -> bool,
        /// The programs whose edits it shows.
        shown_programs: &'static [&'static str],
    },
    /// It lets nothing change before the user accepts a plan.
    Plans,
}

impl HostMode {
    /// Whether all that `decision` defers is an edit, and the mode accepts edits.
    ///
    /// Such a host would still ask about a command that makes the edit, so that allow is said aloud. It has
    /// accepted nothing else, such as a skill or a read outside the project.
    pub(super) fn has_accepted(self, decision: &Decision) -> bool {
        let mut deferring =
            decision.deciding().filter(|finding| finding.rule().is_some_and(|rule| rule.defers));
        matches!(self, Self::AcceptsEdits { .. })
            && deferring.all(|finding| match &finding.access.target {
                Target::Path(path) => path.direction.writes(),
                _ => finding.effect == Some(EffectKind::Edit),
            })
    }

    /// Whether an allow must stay unsaid, since saying it would skip a check that the user chose.
    pub(super) fn keeps_its_check(self, decision: &Decision) -> bool {
        match self {
            Self::ShowsEdits => decision.confinement().is_some() && edits_project(decision),
            Self::AcceptsEdits { still_shows, shown_programs } => {
                let is_shown = |file: &PathAccess| file.relative.as_deref().is_none_or(still_shows);
                let runs_shown_program = programs(decision).any(|name| shown_programs.contains(&name));
                let defers =
                    decision.defers() || (decision.confinement().is_some() && edits_project(decision));
                defers && (runs_shown_program || written_files(decision).any(is_shown))
            }
            Self::Plans => {
                let harmless = EffectSet::from(EffectKind::Inspect) | EffectKind::Query;
                let is_unknown = decision.findings().iter().any(|finding| finding.basis == Basis::Confined);
                is_unknown || !decision.effects().without(harmless).is_empty()
            }
        }
    }
}

/// Whether a deferring rule allows an edit, and a file in the project is written.
fn edits_project(decision: &Decision) -> bool {
    let mut edits = decision.findings().iter().filter(|finding| finding.effect == Some(EffectKind::Edit));
    edits.any(|finding| finding.rule().is_some_and(|rule| rule.defers))
        && written_files(decision).any(|file| !file.outside && file.certainty == Certainty::Sure)
}

fn written_files(decision: &Decision) -> impl Iterator<Item = &PathAccess> {
    decision.accesses().iter().filter_map(|access| match &access.target {
        Target::Path(file) if file.direction.writes() && file.resolved != "/dev/null" => Some(file),
        _ => None,
    })
}

fn programs(decision: &Decision) -> impl Iterator<Item = &str> {
    decision.accesses().iter().filter_map(|access| match &access.target {
        Target::Command(command) => command.program(),
        _ => None,
    })
}
