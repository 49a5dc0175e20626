//! Whether a case's conditions hold of a command whose words may be computed.

use std::ops::Not;

use crate::model::access::{Argument, Shape, UNKNOWN};
use crate::programs::notation::{Case, OptionTest, WordTest};
use crate::programs::{Invocation, Role, Syntax, Used};
use crate::text::pattern::{could_match, pattern_matches};

/// The order runs from no to yes, so that `min` is "and" and `max` is "or".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// It depends on a computed word.
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Fit {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

fn any(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.max().unwrap_or(Fit::No)
}

/// One reading of a command's words.
pub(super) struct Reading<'a> {
    pub words: &'a [Argument],
    pub invocation: &'a Invocation<'a>,
    /// Whether a computed word could turn out to be an option.
    pub may_hide_option: bool,
}

impl<'a> Reading<'a> {
    pub(super) fn new(words: &'a [Argument], invocation: &'a Invocation<'a>) -> Self {
        // The word that ends the options by being the first operand could itself be one.
        let ended_by_dashes = words.get(invocation.options_end - 1).is_some_and(|word| word.value == "--");
        let end = (invocation.options_end + usize::from(!ended_by_dashes)).min(words.len());
        let starts_unknown = |at: usize| match words[at].shape {
            Shape::Literal | Shape::Number => false,
            Shape::Glob => words[at].value.bytes().all(|byte| matches!(byte, b'*' | b'?')),
            _ => words[at].value.starts_with(UNKNOWN),
        };
        let commands: Vec<&Used<'_>> =
            invocation.options().filter(|used| used.role() == Some(Role::Command)).collect();
        let is_in_command = |at: usize| {
            commands.get(commands.partition_point(|used| used.end <= at)).is_some_and(|used| used.at <= at)
        };
        let may_hide_option = invocation.operands().any(|at| at < end && starts_unknown(at))
            || invocation
                .options()
                .any(|used| used.name.contains(UNKNOWN) && words[used.at].shape > Shape::Number)
            || (1..end).any(|at| words[at].shape == Shape::Words && !is_in_command(at));
        Self { words, invocation, may_hide_option }
    }

    pub(super) fn has_option(&self, name: &str) -> bool {
        self.invocation.options().any(|used| used.spec.is_some_and(|spec| spec.is_named(name)))
    }

    /// The values of its options that have this role.
    pub(super) fn values_in(&self, role: Role) -> impl Iterator<Item = &'a str> {
        let invocation = self.invocation;
        invocation
            .options()
            .filter(move |used| used.role() == Some(role))
            .filter_map(|used| Some(invocation.text(used.value?)))
    }

    /// `positional` are the indices of the words after the row's own name that are no options.
    pub(super) fn fit(&self, case: &Case, positional: &[usize]) -> Fit {
        let mut fit = self.words_fit(&case.words, positional);
        for test in &case.options {
            if fit != Fit::No {
                fit = fit.min(self.options_fit(*test));
            }
        }
        fit
    }

    fn words_fit(&self, tests: &[WordTest], positional: &[usize]) -> Fit {
        let Some((&test, later_tests)) = tests.split_first() else { return Fit::Yes };
        if test == WordTest::Skip {
            return any(
                (0..=positional.len()).map(|skipped| self.words_fit(later_tests, &positional[skipped..]))
            );
        }
        let Some((&at, later)) = positional.split_first() else { return Fit::from(test == WordTest::End) };
        let word = &self.words[at];
        if word.shape == Shape::Words {
            return if test == WordTest::Several { Fit::Yes } else { Fit::Maybe };
        }
        match word_fits(test, word) {
            Fit::No => Fit::No,
            fit => fit.min(self.words_fit(later_tests, later)),
        }
    }

    fn options_fit(&self, test: OptionTest) -> Fit {
        let hidden = if self.may_hide_option { Fit::Maybe } else { Fit::No };
        match test {
            OptionTest::Any(alternatives) => self.given(alternatives).max(hidden),
            OptionTest::Global(alternatives) if self.may_hide_global() => {
                self.given(alternatives).max(hidden)
            }
            OptionTest::Global(alternatives) => self.given(alternatives),
            OptionTest::None(alternatives) => !self.given(alternatives).max(hidden),
            OptionTest::Only(alternatives) => !self.given_other_than(alternatives).max(hidden),
            OptionTest::NotOnly(alternatives) => self.given_other_than(alternatives).max(hidden),
            OptionTest::First(alternatives) => {
                self.words.get(1).map_or(Fit::No, |word| text_fits(alternatives.split('|'), word))
            }
            OptionTest::EndOfOptions => {
                let end = self.invocation.options_end;
                Fit::from(end < self.words.len() && self.words[end - 1].value == "--")
            }
        }
    }

    fn may_hide_global(&self) -> bool {
        let Some(subcommand) = self.invocation.subcommands().next() else { return true };
        self.words[..subcommand].iter().any(|word| word.shape > Shape::Number)
    }

    fn given(&self, alternatives: &str) -> Fit {
        let as_option = any(self.invocation.options().map(|used| self.is_one_of(used, alternatives)));
        if !alternatives.contains("any:") {
            return as_option;
        }
        let patterns = alternatives.split('|').filter_map(|alternative| alternative.strip_prefix("any:"));
        // A glob stands for files, and a number for no option.
        let word_fits = |word: &Argument| match word.shape {
            Shape::Word | Shape::Words => text_fits(patterns.clone(), word),
            _ => Fit::from(patterns.clone().any(|pattern| pattern_matches(pattern, &word.value))),
        };
        as_option.max(any(self.words.iter().skip(1).map(word_fits)))
    }

    /// The options before a subcommand are the program's, and its own row vouches for them.
    fn given_other_than(&self, alternatives: &str) -> Fit {
        let has_subcommand = self.invocation.subcommands().next().is_some();
        let own = self.invocation.options().filter(|used| !(used.global && has_subcommand));
        any(own.map(|used| !self.is_one_of(used, alternatives)))
    }

    fn is_one_of(&self, used: &Used<'_>, alternatives: &str) -> Fit {
        any(alternatives.split('|').filter(|alternative| alternative.starts_with('-')).map(|alternative| {
            let (name, values) = alternative.split_once('=').unwrap_or((alternative, ""));
            let wanted = name.trim_end_matches('!');
            match (self.is_named(used, wanted), values) {
                (false, _) => Fit::No,
                (true, "") => Fit::Yes,
                (true, _) if wanted == name => self.value_fits(used, values),
                (true, _) => !self.value_fits(used, values),
            }
        }))
    }

    fn is_named(&self, used: &Used<'_>, dashed: &str) -> bool {
        let wanted = dashed.trim_start_matches('-');
        let is_long = dashed.starts_with("--");
        let ignores_dashes = self
            .invocation
            .program()
            .is_some_and(|program| matches!(program.syntax, Syntax::SingleDash | Syntax::Keyed));
        match used.spec {
            Some(spec) => spec.names().any(|name| pattern_matches(wanted, name)),
            None if wanted == "*" => true,
            None if !used.long => !is_long && wanted == used.name,
            // An option that the row does not list may still be abbreviated.
            None => {
                let abbreviates = self.invocation.root.is_some_and(|root| root.program.abbreviates);
                let is_start = abbreviates && is_long && used.name.len() > 1 && wanted.starts_with(used.name);
                (is_long || ignores_dashes) && (is_start || pattern_matches(wanted, used.name))
            }
        }
    }

    fn value_fits(&self, used: &Used<'_>, values: &str) -> Fit {
        // The next word may be the value of an option that the row does not list.
        let unlisted =
            || self.words.get(used.end).filter(|_| used.spec.is_none()).map(|word| word.value.as_str());
        let Some(value) = used.value.map(|word| self.invocation.text(word)).or_else(unlisted) else {
            return Fit::No;
        };
        let value = Argument { value: value.trim_start_matches('=').to_lowercase(), ..Argument::default() };
        let shape = if value.value.contains(UNKNOWN) { Shape::Word } else { Shape::Literal };
        text_fits(values.split(','), &Argument { shape, ..value })
    }
}

fn word_fits(test: WordTest, word: &Argument) -> Fit {
    let is_computed = word.shape > Shape::Glob;
    match test {
        WordTest::OneOf(alternatives) => text_fits(alternatives.split('|'), word),
        WordTest::AnyCase(alternatives) => {
            let folded =
                Argument { value: word.value.to_lowercase(), shape: word.shape, ..Argument::default() };
            text_fits(alternatives.split('|'), &folded)
        }
        WordTest::Any | WordTest::Skip => Fit::Yes,
        WordTest::End | WordTest::Several => Fit::No,
        WordTest::File if word.absolute.is_some() || is_pathspec(&word.value) => Fit::Yes,
        WordTest::SecretName if crate::text::secrets::is_secret_name(&word.value) => Fit::Yes,
        WordTest::File | WordTest::SecretName if is_computed => Fit::Maybe,
        WordTest::File | WordTest::SecretName => Fit::No,
    }
}

fn is_pathspec(text: &str) -> bool {
    text.starts_with(['.', ':']) || text.contains(['*', '?', '['])
}

fn text_fits<'p>(mut patterns: impl Iterator<Item = &'p str> + Clone, word: &Argument) -> Fit {
    if patterns.clone().any(|pattern| pattern_matches(pattern, &word.value)) {
        return Fit::Yes;
    }
    if word.shape == Shape::Literal {
        return Fit::No;
    }
    let shape = word.pieces();
    if patterns.any(|pattern| could_match(pattern, &shape)) { Fit::Maybe } else { Fit::No }
}
