//! Rules that name a wrapper together with the command that it runs.

use std::cell::LazyCell;

use super::Judge;
use super::command::last_exact;
use super::loose::Loose;
use super::section::{Entry, Section};
use super::spelling::Spellings;
use crate::model::access::CommandAccess;
use crate::model::limits::{MAX_RESPELT_BYTES, MAX_RESPELT_WORDS};
use crate::programs::Invocation;
use crate::text::pattern::{has_wildcard, literal_prefix};

/// The words of a wrapper in which its subcommands are looked for.
const HEAD: usize = 16;

impl Judge<'_> {
    /// An allow such as `time cargo test`.
    pub(super) fn spelled_out_by_wrapper<'s>(
        &self,
        section: &'s Section,
        inner: &Spellings<'_>,
    ) -> Option<&'s Entry> {
        inner.command.wrappers(self.call.accesses).filter(is_short).find_map(|wrapper| {
            let entry = last_exact(section, &Spellings::new(wrapper, self.call.resolver.platform()))?;
            let pattern = &entry.pattern;
            let tails = pattern.match_indices(' ').filter_map(|(at, _)| pattern.get(at + 1..));
            let mut tails = tails
                .map(|tail| tail.trim_matches(['\'', '"']))
                .filter(|tail| !literal_prefix(tail).is_empty());
            let names_inner =
                tails.any(|tail| inner.exact.iter().any(|spelling| spelling.is_allowed_by(tail)));
            let hazardous = inner
                .command
                .hazards
                .iter()
                .any(|hazard| !pattern.contains(hazard.split('=').next().unwrap_or(hazard)));
            (!entry.refuses() && !hazardous && (names_inner || !has_wildcard(pattern))).then_some(entry)
        })
    }

    /// The strictest ask or deny such as `sudo rm -rf *`, whatever the options of either part.
    pub(super) fn refused_with_wrapper<'s>(
        &self,
        section: &'s Section,
        inner: &Spellings<'_>,
    ) -> Option<&'s Entry> {
        let platform = self.call.resolver.platform();
        let loose = LazyCell::new(|| Loose::new(inner, &self.call.resolver.workspace.home));
        let strictest = |wrapper: &CommandAccess| {
            let name = platform.program_name(&wrapper.words.first()?.value);
            section.loose.continuing(&name).next()?;
            let words = wrapper.words.iter().take(HEAD).map(|word| word.value.as_str());
            let head = Invocation::parse(&name, words.take_while(|word| word.len() <= MAX_RESPELT_BYTES));
            let subcommands = head.subcommands().map(|at| wrapper.words[at].value.as_str());
            let start: String =
                [&*name].into_iter().chain(subcommands).flat_map(|word| [word, " "]).collect();
            let own = LazyCell::new(|| {
                let spellings = is_short(&wrapper).then(|| Spellings::new(wrapper, platform))?;
                last_exact(section, &spellings).map(|entry| entry.position)
            });
            let named = section.loose.continuing(&start).flatten().map(|&at| &section.entries[at]);
            named
                .filter(|entry| {
                    entry
                        .loose
                        .strip_prefix(&start)
                        .is_some_and(|tail| loose.matches(tail, entry.spares_project))
                })
                .filter(|entry| Some(entry.position) > *own)
                .max_by_key(|entry| entry.rule.action)
        };
        inner.command.wrappers(self.call.accesses).filter_map(strictest).max_by_key(|entry| entry.rule.action)
    }
}

/// A long wrapper has many commands inside it, and respelling it for each would be quadratic.
fn is_short(wrapper: &&CommandAccess) -> bool {
    wrapper.words.len() <= MAX_RESPELT_WORDS
        && wrapper.words.iter().all(|word| word.written.len() <= MAX_RESPELT_BYTES)
}
