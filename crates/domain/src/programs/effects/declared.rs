//! The effects that users give their own programs, in the setting `commandEffects`.

use super::conditions::Reading;
use crate::model::access::{Argument, UNKNOWN};
use crate::model::assessment::Assessment;
use crate::model::effect::EffectKind;
use crate::model::settings::{CommandEffects, Settings};
use crate::programs::Invocation;

/// A declaration completes what the table says, and takes away nothing but `execute`.
pub(super) fn apply(
    settings: &Settings,
    words: &[Argument],
    invocation: &Invocation<'_>,
    known: Assessment,
) -> Assessment {
    let Some(program) = words.first().filter(|_| !settings.command_effects.is_empty()) else { return known };
    let mut as_written = [Some(program.value.as_str()), program.relative.as_deref()].into_iter().flatten();
    let exact = as_written.find_map(|name| settings.command_effects.get(name));
    let Some(root) = exact.or_else(|| settings.command_effects.get(invocation.name.as_str())) else {
        return known;
    };

    let mut arguments = words.iter().skip(1);
    let levels: Vec<&CommandEffects> =
        std::iter::successors(Some(root), |level| level.subcommands.get(&arguments.next()?.value)).collect();
    let Some(declared) = levels.iter().rev().map(|level| level.kinds).find(|kinds| !kinds.is_empty()) else {
        return known;
    };
    let mut exceptions = levels.iter().flat_map(|level| &level.unless_option).peekable();
    let may_be_cancelled = exceptions.peek().is_some() && Reading::new(words, invocation).may_hide_option;
    if exceptions.any(|option| is_given(option, words, invocation)) {
        return known;
    }
    // A word that is no listed subcommand may be an option before one, or computed.
    let may_go_deeper = levels.last().is_some_and(|level| {
        words[levels.len()..].iter().any(|word| level.subcommands.contains_key(&word.value))
            || (!level.subcommands.is_empty()
                && words.get(levels.len()).is_some_and(|word| word.value.contains(UNKNOWN)))
    });
    // Another program by the same name meets the refusals, and is allowed nothing.
    let is_same_program = exact.is_some() || crate::programs::is_system_program(&program.value);
    Assessment {
        effects: known.effects.without(EffectKind::Execute) | declared,
        is_open: may_be_cancelled || may_go_deeper || !is_same_program,
        ..known
    }
}

fn is_given(option: &str, words: &[Argument], invocation: &Invocation<'_>) -> bool {
    let letter = option.strip_prefix('-').filter(|name| name.len() == 1);
    words.iter().any(|word| word.value.split('=').next() == Some(option))
        || invocation.options().any(|used| !used.long && Some(used.name) == letter)
}
