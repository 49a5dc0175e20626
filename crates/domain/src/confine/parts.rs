//! The parts of a call that run something, and where each has to run.

use super::GitUse;
use crate::access::{Access, CommandAccess, Span, Standing, Target};
use crate::decision::Decision;
use crate::effect::{EffectKind, EffectSet};
use crate::path::Platform;
use crate::pattern::pattern_matches;
use crate::policy::Policy;
use crate::programs::Assessment;

/// These work through a daemon, a key, the desktop or another process, whatever else they do.
const OUTSIDE_PROGRAMS: [&str; 20] = [
    "code",
    "docker",
    "docker-compose",
    "gh",
    "glab",
    "kill",
    "killall",
    "kubectl",
    "nerdctl",
    "open",
    "pkill",
    "podman",
    "sayso",
    "scp",
    "screen",
    "sftp",
    "ssh",
    "systemctl",
    "tmux",
    "xdg-open",
];

/// What only credentials or the machine's own rights can do. A plain download is the exception.
const OUTSIDE_EFFECTS: [EffectKind; 5] =
    [EffectKind::Query, EffectKind::Publish, EffectKind::Reveal, EffectKind::System, EffectKind::Destroy];

/// What the sandbox cannot make harmless, since it lets the project be written and allowed hosts be reached.
const GRAVE_EFFECTS: [EffectKind; 3] = [EffectKind::Discard, EffectKind::Publish, EffectKind::Destroy];

const CODE_EFFECTS: [EffectKind; 3] = [EffectKind::Build, EffectKind::Execute, EffectKind::Install];

/// A command, or text that cannot be read.
pub(super) struct Part<'a> {
    pub access: &'a Access,
    command: Option<&'a CommandAccess>,
    assessment: Assessment,
    /// Whether it cannot work inside the sandbox.
    pub needs_outside: bool,
    /// Whether it only starts a part that needs the outside.
    is_launcher: bool,
}

impl<'a> Part<'a> {
    fn of(access: &'a Access, policy: &Policy) -> Option<Self> {
        let command = match &access.target {
            Target::Command(command) => Some(command),
            Target::Unreadable { .. } => None,
            _ => return None,
        };
        let assessment = command.map(|command| policy.assess(command)).unwrap_or_default();
        let needs_outside = command.is_some_and(|command| needs_outside(command, &assessment, policy));
        Some(Self { access, command, assessment, needs_outside, is_launcher: false })
    }

    /// Text that is found unreadable only against the rules has an access of its own, with its command's span.
    pub(super) fn is_at(&self, span: Option<Span>) -> bool {
        self.access.span == span
    }

    /// Whether the sandbox holds all that it can do to the policy.
    pub(super) fn is_contained(&self) -> bool {
        !self.needs_outside && !has_any(self.assessment.effects, &GRAVE_EFFECTS)
    }

    /// Whether it may run what the agent wrote, and is no step of a command that needs the outside.
    pub(super) fn runs_code(&self) -> bool {
        let has_code = self.is_unknown() || has_any(self.assessment.at_most(), &CODE_EFFECTS);
        has_code && !self.needs_outside && !self.is_launcher
    }

    pub(super) fn only_looks(&self) -> bool {
        !self.is_unknown() && self.assessment.at_most().without(EffectKind::Inspect).is_empty()
    }

    pub(super) fn git_use(&self) -> GitUse {
        let program = self.command.and_then(|command| command.words.first());
        match program.is_some_and(|word| Platform::Linux.program_name(&word.value) == "git") {
            false => GitUse::None,
            true if self.only_looks() => GitUse::Reads,
            true => GitUse::Writes,
        }
    }

    /// What a wrapper or a function runs is a part of its own.
    fn is_unknown(&self) -> bool {
        let is_vouched_for = !self.assessment.is_open && !self.assessment.at_most().is_empty();
        !is_vouched_for && self.command.is_none_or(|command| command.standing != Standing::Incidental)
    }
}

pub(super) fn parts_of<'a>(decision: &'a Decision, policy: &Policy) -> Vec<Part<'a>> {
    let all = decision.accesses();
    let mut parts: Vec<Part<'a>> = all.iter().filter_map(|access| Part::of(access, policy)).collect();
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

fn needs_outside(command: &CommandAccess, assessment: &Assessment, policy: &Policy) -> bool {
    let words: Vec<&str> = command.words.iter().map(|word| word.value.as_str()).collect();
    // A script can take any name, so a path or a changed `PATH` is not taken for one of these.
    let keeps_path = !command.hazards.iter().any(|hazard| hazard.starts_with("PATH"));
    let is_listed = keeps_path && words.first().is_some_and(|it| OUTSIDE_PROGRAMS.contains(it));
    let is_download = !assessment.hosts.is_empty();
    command.standing == Standing::Privileged
        || is_listed
        || policy.settings().sandbox.except.iter().any(|pattern| pattern_matches(pattern, &words.join(" ")))
        || (has_any(assessment.effects, &OUTSIDE_EFFECTS) && !is_download)
}

fn has_any(effects: EffectSet, wanted: &[EffectKind]) -> bool {
    wanted.iter().any(|effect| effects.contains(*effect))
}
