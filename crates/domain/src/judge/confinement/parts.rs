//! The parts of a call that run something, and where each has to run.

use std::sync::Arc;

use super::planted::ProgramFinder;
use crate::model::access::{Access, CommandAccess, Span, Standing, Target};
use crate::model::assessment::{Assessment, Host};
use crate::model::decision::Decision;
use crate::model::destination::LOOPBACK_NAMES;
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::needs::{GitUse, Push};
use crate::model::sandbox_settings::SandboxSettings;
use crate::programs::{Outside, lookup};
use crate::text::Platform;
use crate::text::pattern::pattern_matches;

/// What only credentials or the machine's own rights can do.
const OUTSIDE_EFFECTS: [EffectKind; 3] = [EffectKind::Publish, EffectKind::System, EffectKind::Destroy];

/// What the sandbox cannot make harmless, since it lets the project be written and allowed hosts be reached.
const GRAVE_EFFECTS: [EffectKind; 3] = [EffectKind::Discard, EffectKind::Publish, EffectKind::Destroy];

const CODE_EFFECTS: [EffectKind; 3] = [EffectKind::Build, EffectKind::Execute, EffectKind::Install];

/// Why a part cannot work inside the sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// The user's `sandbox.except` names it.
    Excepted,
    /// Its program works through credentials, a daemon or another user, and reads no code from the project.
    Program,
    /// It needs credentials or the machine's rights, and may also run what the project's files say.
    Effect,
    /// A part that needs the outside starts it.
    Started,
}

/// A command, or text that cannot be read.
pub(super) struct Part<'a> {
    pub access: &'a Arc<Access>,
    command: Option<&'a CommandAccess>,
    assessment: &'a Assessment,
    pub exit: Option<Exit>,
    /// Whether it only starts a part that needs the outside.
    is_launcher: bool,
    /// Whether a confined program could have written what its name stands for.
    is_planted: bool,
}

impl<'a> Part<'a> {
    fn of(access: &'a Arc<Access>, assessment: &'a Assessment, settings: &SandboxSettings) -> Option<Self> {
        let command = match &access.target {
            Target::Command(command) => Some(command),
            Target::Unreadable { .. } => None,
            _ => return None,
        };
        let exit = command.and_then(|command| exit_of(command, assessment, settings));
        Some(Self { access, command, assessment, exit, is_launcher: false, is_planted: false })
    }

    /// Finds out whether its program is the installed one. What the user has excepted may be anywhere.
    pub(super) fn look_for_program(&mut self, finder: &ProgramFinder<'_>, all: &[Arc<Access>]) {
        let Some(command) = self.command.filter(|_| self.exit != Some(Exit::Excepted)) else { return };
        let is_listed = self.exit == Some(Exit::Program);
        self.is_planted =
            finder.is_planted(command, all) || (is_listed && finder.starts_planted(command, all));
        if self.is_planted && is_listed {
            self.exit = Some(Exit::Effect);
        }
    }

    /// Text that is found unreadable only against the rules has an access of its own, with its command's span.
    pub(super) fn is_at(&self, span: Option<Span>) -> bool {
        self.access.span == span
    }

    /// Whether `access` is one of its words.
    pub(super) fn holds(&self, access: &Access) -> bool {
        self.access.span.zip(access.span).is_some_and(|(own, other)| own.covers(other))
    }

    /// Whether the sandbox holds all that it can do to the policy.
    pub(super) fn is_contained(&self) -> bool {
        let is_local =
            |host: &Host| matches!(host, Host::Known { name, .. } if LOOPBACK_NAMES.contains(&&**name));
        let Assessment { mut effects, ref hosts, is_open, .. } = *self.assessment;
        if !hosts.is_empty() && !is_open && hosts.iter().all(is_local) {
            effects = effects.without(EffectKind::Publish);
        }
        self.exit.is_none() && !has_any(effects, &GRAVE_EFFECTS)
    }

    /// Whether it is a wrapper, an assignment or the like, which does nothing itself.
    fn is_incidental(&self) -> bool {
        self.command.is_some_and(|command| command.standing == Standing::Incidental)
    }

    /// Whether it may run what the agent wrote, or git's hooks.
    pub(super) fn runs_code(&self) -> bool {
        let has_code_effect = has_any(self.assessment.at_most(), &CODE_EFFECTS);
        match self.exit {
            _ if self.is_planted => true,
            _ if self.is_launcher => false,
            Some(Exit::Excepted) => false,
            // One that records, such as `gh pr checkout`, runs git's hooks.
            Some(Exit::Program) => has_code_effect || self.assessment.at_most().contains(EffectKind::Record),
            Some(Exit::Effect) => true,
            Some(Exit::Started) | None => {
                has_code_effect || self.is_unknown() || self.git_use() == GitUse::Writes
            }
        }
    }

    pub(super) fn only_looks(&self) -> bool {
        !self.is_unknown() && self.assessment.at_most().without(EffectKind::Inspect).is_empty()
    }

    /// Whether it prints credentials, which the sandbox does not have.
    pub(super) fn reveals(&self) -> bool {
        self.assessment.effects.contains(EffectKind::Reveal) && self.git_use() == GitUse::None
    }

    pub(super) fn git_use(&self) -> GitUse {
        match self.command.is_some_and(is_git) {
            false => GitUse::None,
            true if self.only_looks() => GitUse::Reads,
            true => GitUse::Writes,
        }
    }

    /// What a computed word may add does not count, since no rule has allowed that.
    pub(super) fn push(&self) -> Push {
        let effects = self.assessment.effects;
        match self.git_use() == GitUse::Writes && effects.contains(EffectKind::Publish) {
            true if effects.contains(EffectKind::Destroy) => Push::Any,
            true => Push::Forward,
            false => Push::Never,
        }
    }

    /// What a wrapper or a function runs is a part of its own.
    fn is_unknown(&self) -> bool {
        let is_vouched_for = !self.assessment.is_open && !self.assessment.at_most().is_empty();
        !is_vouched_for && !self.is_incidental()
    }
}

pub(super) fn parts_of<'a>(decision: &'a Decision, settings: &SandboxSettings) -> Vec<Part<'a>> {
    let all = decision.accesses();
    let mut parts: Vec<Part<'a>> = decision
        .assessed()
        .filter_map(|(access, assessment)| Part::of(access, assessment, settings))
        .collect();
    let leaving: Vec<(&CommandAccess, Exit)> =
        parts.iter().filter_map(|part| part.command.zip(part.exit)).collect();
    let wraps =
        |outer: &CommandAccess, inner: &CommandAccess| inner.wrappers(all).any(|it| std::ptr::eq(it, outer));
    for part in &mut parts {
        let Some(command) = part.command else { continue };
        part.exit = match leaving.iter().find(|(outer, _)| wraps(outer, command)) {
            Some((_, Exit::Excepted)) => Some(Exit::Excepted),
            Some(_) => part.exit.or(Some(Exit::Started)),
            None => part.exit,
        };
        part.is_launcher = leaving.iter().any(|(inner, _)| wraps(command, inner));
    }
    parts
}

fn exit_of(command: &CommandAccess, assessment: &Assessment, settings: &SandboxSettings) -> Option<Exit> {
    let words: Vec<&str> = command.words.iter().map(|word| word.value.as_str()).collect();
    if settings.except.iter().any(|pattern| pattern_matches(pattern, &words.join(" "))) {
        return Some(Exit::Excepted);
    }
    if command.standing == Standing::Privileged {
        return Some(Exit::Program);
    }
    // A script can take any name, so a path or a changed `PATH` is not taken for a listed program.
    let keeps_path = !command.hazards.iter().any(|hazard| hazard.starts_with("PATH"));
    let row = words.first().filter(|name| keeps_path && !name.contains('/')).and_then(|name| lookup(name));
    let is_download = !assessment.hosts.is_empty();
    match row.map_or(Outside::ByEffect, |row| row.program.outside) {
        Outside::Never => None,
        // A variable can name the program's settings or its plugins, and so code of the project.
        Outside::Always if command.hazards.is_empty() => Some(Exit::Program),
        Outside::Always => Some(Exit::Effect),
        // The keeper carries git's pushes, but not a change to the user's own settings.
        Outside::ByEffect if is_git(command) => {
            assessment.effects.contains(EffectKind::System).then_some(Exit::Program)
        }
        Outside::ByEffect => {
            (has_any(assessment.effects, &OUTSIDE_EFFECTS) && !is_download).then_some(Exit::Effect)
        }
    }
}

fn is_git(command: &CommandAccess) -> bool {
    let row = command.words.first().and_then(|word| lookup(&Platform::Linux.program_name(&word.value)));
    row.is_some_and(|row| row.program.is_git)
}

fn has_any(effects: EffectSet, wanted: &[EffectKind]) -> bool {
    wanted.iter().any(|effect| effects.contains(*effect))
}
