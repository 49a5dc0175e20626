//! What a suggested pattern could come to allow, beyond what has been seen.

use std::sync::Arc;

use crate::files::NoFiles;
use crate::model::access::{Access, Argument, CommandAccess, NamedAccess, Shape, Target, UNKNOWN};
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::rule::Action;
use crate::policy::Policy;
use crate::text::pattern::is_catch_all;

const WEIGHTY: [EffectKind; 5] =
    [EffectKind::Publish, EffectKind::Discard, EffectKind::Reveal, EffectKind::System, EffectKind::Destroy];

/// Whether `pattern` would allow a weighty effect that has not been `seen`, and that no rule refuses.
pub(super) fn reaches_further(pattern: &str, seen: EffectSet, policy: &Policy) -> bool {
    // A build runs the project's own code, which can do all that an option could.
    if seen.contains(EffectKind::Build) {
        return false;
    }
    let command =
        CommandAccess { words: pattern.split(' ').map(word_for).collect(), ..CommandAccess::default() };
    let further = policy.assess(&command).at_most().without(seen);
    further.iter().any(|effect| WEIGHTY.contains(&effect) && !is_refused(effect, policy))
}

fn word_for(written: &str) -> Argument {
    if is_catch_all(written) {
        return Argument { value: UNKNOWN.to_string(), shape: Shape::Words, ..Argument::default() };
    }
    Argument { value: written.to_owned(), ..Argument::default() }
}

fn is_refused(effect: EffectKind, policy: &Policy) -> bool {
    let access = Access::new(Target::Named(NamedAccess::effect(effect, "")), None);
    let decision = policy.judge(&[Arc::new(access)], &NoFiles, &[]);
    decision.findings().iter().any(|finding| finding.action != Action::Allow)
}
