//! Rules that name a wrapper together with the command that it runs.

use std::sync::Arc;

use super::Bench;
use super::command::last_exact;
use super::loose::Loose;
use super::spelling::Spellings;
use crate::access::{Access, CommandAccess, Target};
use crate::limits::MAX_NESTING;
use crate::pattern::{has_wildcard, literal_prefix};
use crate::rule::Rule;

impl Bench<'_> {
    /// An allow such as `time cargo test`.
    pub(super) fn spelled_out_by_wrapper(
        &self,
        inner: &Spellings<'_>,
        all: &[Arc<Access>],
    ) -> Option<&Arc<Rule>> {
        wrappers(inner.command, all).find_map(|wrapper| {
            let entry = last_exact(self.book.bash(), &Spellings::new(wrapper, self.resolver.platform()))?;
            let pattern = &entry.pattern;
            let tails = pattern.match_indices(' ').filter_map(|(at, _)| pattern.get(at + 1..));
            let mut tails = tails
                .map(|tail| tail.trim_matches(['\'', '"']))
                .filter(|tail| !literal_prefix(tail).is_empty());
            let names_inner = tails.any(|tail| inner.exact.iter().any(|spelling| spelling.vouched_by(tail)));
            let hazardous = inner
                .command
                .hazards
                .iter()
                .any(|hazard| !pattern.contains(hazard.split('=').next().unwrap_or(hazard)));
            (!entry.refuses() && !hazardous && (names_inner || !has_wildcard(pattern))).then_some(&entry.rule)
        })
    }

    /// The strictest ask or deny such as `sudo rm -rf *`, whatever the options of either part.
    pub(super) fn refused_with_wrapper(
        &self,
        inner: &Spellings<'_>,
        all: &[Arc<Access>],
    ) -> Option<&Arc<Rule>> {
        let (section, platform) = (self.book.bash(), self.resolver.platform());
        let is_named = |wrapper: &&CommandAccess| {
            let name = wrapper.words.first().map(|program| platform.program_name(&program.value));
            name.is_some_and(|name| section.loose.continuing(&name).next().is_some())
        };
        let strictest = |wrapper: &CommandAccess| {
            let outer = Spellings::new(wrapper, platform);
            let subcommands = outer.invocation.subcommands().map(|at| wrapper.words[at].value.as_str());
            let start: String =
                [&*outer.name].into_iter().chain(subcommands).flat_map(|word| [word, " "]).collect();
            let after = last_exact(section, &outer).map(|entry| entry.position);
            let loose = Loose::new(inner, &self.resolver.workspace.home);
            let later = section.loose.continuing(&start).flatten().filter(|&&at| Some(at) > after);
            later
                .map(|&at| &section.entries[at])
                .filter(|entry| entry.loose.strip_prefix(&start).is_some_and(|tail| loose.matches(tail)))
                .map(|entry| &entry.rule)
                .max_by_key(|rule| rule.action)
        };
        wrappers(inner.command, all).filter(is_named).filter_map(strictest).max_by_key(|rule| rule.action)
    }
}

/// The wrappers around `inner`, from the inside out.
fn wrappers<'a>(
    inner: &CommandAccess,
    all: &'a [Arc<Access>],
) -> impl Iterator<Item = &'a CommandAccess> + use<'a> {
    let wrapper_of = |command: &CommandAccess| match &all.get(command.wrapper?)?.target {
        Target::Command(wrapper) => Some(wrapper),
        _ => None,
    };
    // A long wrapper has many commands inside it, and respelling it for each would be quadratic.
    let short = |wrapper: &&CommandAccess| {
        wrapper.words.len() <= 256 && wrapper.words.iter().all(|word| word.written.len() <= 4096)
    };
    std::iter::successors(wrapper_of(inner), move |wrapper| wrapper_of(wrapper))
        .take(MAX_NESTING)
        .filter(short)
}
