//! The places where the table cannot say how a program reads a word.
//!
//! Each is a fork, whose first way is the usual reading. To keep readings few, there is a fork only where the
//! other way would change the meaning of the words around it.

use super::{Parser, is_option};
use crate::programs::{OptionSpec, Program, Role, Syntax};

/// Letters past this many in one cluster are not looked at.
const LONGEST_CLUSTER: usize = 64;

impl Parser<'_> {
    /// Whether this reading takes the second of two ways. A wrapper has no forks, because an option that its
    /// row lacks makes the walker look for the command at every word.
    fn goes_other_way(&mut self) -> bool {
        !self.program_is(Program::is_wrapper) && self.reading.forks.take(2) == 1
    }

    /// Whether an unlisted option takes the word at `next` as its value.
    pub(super) fn unlisted_takes(&mut self, next: usize) -> bool {
        let matters = match self.reading.words.get(next) {
            None => false,
            Some(&"--") => true,
            Some(word) if is_option(word) => self.option_matters(word),
            Some(_) => self.place_of_operand_matters(next),
        };
        matters && self.goes_other_way()
    }

    /// Whether an unlisted letter takes the rest of its cluster as its value.
    pub(super) fn takes_as_value(&mut self, rest: &str) -> bool {
        self.cluster_matters(rest) && self.goes_other_way()
    }

    /// Whether an earlier pass of the program has taken the word at `next` away, as an option.
    pub(super) fn loses_value(&mut self, next: usize) -> bool {
        self.program_is(|program| program.reads_in_passes)
            && self.reading.words.get(next).is_some_and(|word| is_option(word))
            && self.goes_other_way()
    }

    /// Whether a word such as `-1,.` is the pattern, as it is to `jq`.
    pub(super) fn takes_as_pattern(&mut self, word: &str) -> bool {
        self.operand_count == 0
            && self.program_is(|program| program.leading.first() == Some(&Role::Pattern))
            && !word.as_bytes()[1].is_ascii_alphabetic()
            && word.get(1..2).is_none_or(|letter| self.spec(letter).is_none())
            && self.spec("#").is_none()
            && self.goes_other_way()
    }

    /// The option that `start` abbreviates. It may also be the whole name of one that the row lacks.
    pub(super) fn abbreviated(&mut self, start: &str) -> Option<&'static OptionSpec> {
        let completions: Vec<&OptionSpec> = self.completions(start).collect();
        let usual = if let [only] = completions[..] { Some(only) } else { None };
        if self.program_is(Program::is_wrapper) {
            return usual;
        }
        let telling = completions.into_iter().filter(|spec| spec.value.is_some() || spec.mark.is_some());
        let ways: Vec<Option<&OptionSpec>> = match usual {
            Some(_) => [usual].into_iter().chain(telling.map(|_| None)).collect(),
            None => [None].into_iter().chain(telling.map(Some)).collect(),
        };
        ways[self.reading.forks.take(ways.len())]
    }

    /// Whether the words around `word` mean something else if it is a value rather than an option.
    fn option_matters(&self, word: &str) -> bool {
        if !word.starts_with("--") && self.syntax() != Syntax::SingleDash {
            return self.cluster_matters(&word[1..]);
        }
        let body = word.trim_start_matches('-');
        let name = body.split('=').next().unwrap_or(body);
        let matters = |spec: &OptionSpec| spec.affects_other_words(name.len() < body.len());
        self.spec(name).map_or_else(|| self.completions(name).any(matters), matters)
    }

    fn cluster_matters(&self, letters: &str) -> bool {
        for (at, letter) in letters.char_indices().take(LONGEST_CLUSTER) {
            let after = at + letter.len_utf8();
            match self.spec(&letters[at..after]) {
                Some(spec) if spec.mark.is_some() || spec.value.is_some() => {
                    let is_attached = after < letters.len() && self.syntax() != Syntax::Detached;
                    return spec.affects_other_words(is_attached);
                }
                None if !letter.is_ascii_alphanumeric() => return false,
                _ => {}
            }
        }
        letters.len() > LONGEST_CLUSTER
    }

    /// Whether other words get other roles if the one at `at` is a value rather than an operand.
    fn place_of_operand_matters(&self, at: usize) -> bool {
        self.lookup_name.is_some()
            || self.program_is(|program| {
                self.operand_count < program.leading.len()
                    || (program.last.is_some() && at > self.last_sure_operand)
                    || (self.syntax() == Syntax::Ordered && !program.options.is_empty())
            })
    }
}
