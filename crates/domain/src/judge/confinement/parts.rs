//! The parts of a call that run something, and where each has to run.

use std::sync::Arc;

use crate::model::access::{Access, CommandAccess, Span, Standing, Target};
use crate::model::assessment::{Assessment, Host};
use crate::model::decision::Decision;
use crate::model::destination::LOOPBACK_NAMES;
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::needs::GitUse;
use crate::model::sandbox_settings::SandboxSettings;
use crate::programs::{Invocation, Outside, lookup};
use crate::text::Platform;
use crate::text::pattern::pattern_matches;

/// What only credentials or the machine's own rights can do. A plain download is the exception.
const OUTSIDE_EFFECTS: [EffectKind; 5] =
    [EffectKind::Query, EffectKind::Publish, EffectKind::Reveal, EffectKind::System, EffectKind::Destroy];

/// What the sandbox cannot make harmless, since it lets the project be written and allowed hosts be reached.
const GRAVE_EFFECTS: [EffectKind; 3] = [EffectKind::Discard, EffectKind::Publish, EffectKind::Destroy];

const CODE_EFFECTS: [EffectKind; 3] = [EffectKind::Build, EffectKind::Execute, EffectKind::Install];

/// A command, or text that cannot be read.
pub(super) struct Part<'a> {
    pub access: &'a Arc<Access>,
    command: Option<&'a CommandAccess>,
    assessment: &'a Assessment,
    /// Whether it cannot work inside the sandbox.
    pub needs_outside: bool,
    /// Whether it only starts a part that needs the outside.
    is_launcher: bool,
}

impl<'a> Part<'a> {
    fn of(access: &'a Arc<Access>, assessment: &'a Assessment, settings: &SandboxSettings) -> Option<Self> {
        let command = match &access.target {
            Target::Command(command) => Some(command),
            Target::Unreadable { .. } => None,
            _ => return None,
        };
        let needs_outside = command.is_some_and(|command| needs_outside(command, assessment, settings));
        Some(Self { access, command, assessment, needs_outside, is_launcher: false })
    }

    /// Text that is found unreadable only against the rules has an access of its own, with its command's span.
    pub(super) fn is_at(&self, span: Option<Span>) -> bool {
        self.access.span == span
    }

    /// Whether the sandbox holds all that it can do to the policy.
    pub(super) fn is_contained(&self) -> bool {
        let is_local =
            |host: &Host| matches!(host, Host::Known { name, .. } if LOOPBACK_NAMES.contains(&&**name));
        let Assessment { mut effects, ref hosts, is_open, .. } = *self.assessment;
        if !hosts.is_empty() && !is_open && hosts.iter().all(is_local) {
            effects = effects.without(EffectKind::Publish);
        }
        !self.needs_outside && !has_any(effects, &GRAVE_EFFECTS)
    }

    /// Whether it needs the outside for what exists already, but works inside on what its own call has made.
    ///
    /// That is so of `kill`, and of the git commands that write to a repository's config.
    fn prefers_outside(&self) -> bool {
        let Some(command) = self.command.filter(|command| command.hazards.is_empty()) else { return false };
        let Some(name) = command.words.first() else { return false };
        let invocation = Invocation::parse(&name.value, command.words.iter().map(|word| word.value.as_str()));
        invocation.program().is_some_and(|program| program.outside == Outside::Never)
    }

    /// Whether it is a wrapper, an assignment or the like, which does nothing itself.
    fn is_incidental(&self) -> bool {
        self.command.is_some_and(|command| command.standing == Standing::Incidental)
    }

    /// Whether it may run what the agent wrote, and is no step of a command that needs the outside.
    pub(super) fn runs_code(&self) -> bool {
        let has_code = self.is_unknown() || has_any(self.assessment.at_most(), &CODE_EFFECTS);
        has_code && !self.needs_outside && !self.is_launcher
    }

    fn runs_nothing(&self) -> bool {
        self.only_looks() || (self.is_incidental() && !self.runs_code())
    }

    pub(super) fn only_looks(&self) -> bool {
        !self.is_unknown() && self.assessment.at_most().without(EffectKind::Inspect).is_empty()
    }

    pub(super) fn git_use(&self) -> GitUse {
        let name = self.command.and_then(|command| command.words.first());
        let row = name.and_then(|word| lookup(&Platform::Linux.program_name(&word.value)));
        match row.is_some_and(|row| row.program.is_git) {
            false => GitUse::None,
            true if self.only_looks() => GitUse::Reads,
            true => GitUse::Writes,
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
    if parts.iter().all(|part| part.prefers_outside() || part.needs_outside || part.runs_nothing()) {
        parts.iter_mut().for_each(|part| part.needs_outside |= part.prefers_outside());
    }
    let outside: Vec<&CommandAccess> =
        parts.iter().filter(|it| it.needs_outside).filter_map(|it| it.command).collect();
    let wraps =
        |outer: &CommandAccess, inner: &CommandAccess| inner.wrappers(all).any(|it| std::ptr::eq(it, outer));
    for part in &mut parts {
        let Some(command) = part.command else { continue };
        part.needs_outside |= outside.iter().any(|it| wraps(it, command));
        part.is_launcher = outside.iter().any(|it| wraps(command, it));
    }
    parts
}

fn needs_outside(command: &CommandAccess, assessment: &Assessment, settings: &SandboxSettings) -> bool {
    let words: Vec<&str> = command.words.iter().map(|word| word.value.as_str()).collect();
    // A script can take any name, so a path or a changed `PATH` is not taken for one of these.
    let keeps_path = !command.hazards.iter().any(|hazard| hazard.starts_with("PATH"));
    let row = words.first().filter(|name| keeps_path && !name.contains('/')).and_then(|name| lookup(name));
    let is_listed = row.is_some_and(|row| row.program.outside == Outside::Always);
    let is_download = !assessment.hosts.is_empty();
    command.standing == Standing::Privileged
        || is_listed
        || settings.except.iter().any(|pattern| pattern_matches(pattern, &words.join(" ")))
        || (has_any(assessment.effects, &OUTSIDE_EFFECTS) && !is_download)
}

fn has_any(effects: EffectSet, wanted: &[EffectKind]) -> bool {
    wanted.iter().any(|effect| effects.contains(*effect))
}
