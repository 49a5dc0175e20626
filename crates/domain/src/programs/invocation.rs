//! A command's words, sorted into options, subcommands and operands by the program's row.

use ecow::EcoString;

use super::grammar::{Forks, Grammar};
use super::{Descends, Mark, OptionSpec, Program, Quirk, Role, Row, Runs, lookup};

/// A word, or its end from a byte offset.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WordRef {
    pub at: usize,
    pub offset: usize,
}

/// One use of an option.
#[derive(Debug)]
pub(crate) struct Used<'w> {
    pub at: usize,
    /// One past the last word that it takes.
    pub end: usize,
    /// The letter, or the long name without dashes.
    pub name: &'w str,
    pub long: bool,
    pub spec: Option<&'static OptionSpec>,
    pub value: Option<WordRef>,
    /// Whether it stands before the subcommand.
    pub global: bool,
}

impl Used<'_> {
    pub(crate) fn role(&self) -> Option<Role> {
        self.spec?.value
    }

    pub(crate) fn is(&self, mark: Mark) -> bool {
        self.spec.is_some_and(|spec| spec.mark == Some(mark))
    }
}

#[derive(Debug)]
pub(crate) enum Item<'w> {
    Option(Used<'w>),
    Subcommand(usize),
    Operand(usize),
}

/// One reading of a command. [`Invocation::other_readings`] gives the rest.
pub(crate) struct Invocation<'w> {
    /// The row of the program itself.
    pub root: Option<&'static Row>,
    /// The row of its deepest subcommand that has one.
    pub known: Option<&'static Row>,
    pub items: Vec<Item<'w>>,
    /// The index of the first word that cannot be an option.
    pub options_end: usize,
    pub(super) name: EcoString,
    pub(super) words: Vec<&'w str>,
    pub(super) subcommand_count: usize,
    pub(super) grammar: Grammar,
    pub(super) forks: Forks,
}

impl<'w> Invocation<'w> {
    pub(crate) fn program(&self) -> Option<&'static Program> {
        self.known.map(|known| known.program)
    }

    pub(crate) fn options(&self) -> impl Iterator<Item = &Used<'w>> {
        self.items.iter().filter_map(|item| if let Item::Option(used) = item { Some(used) } else { None })
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(|item| if let Item::Operand(at) = item { Some(*at) } else { None })
    }

    pub(crate) fn subcommands(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(|item| if let Item::Subcommand(at) = item { Some(*at) } else { None })
    }

    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.options().any(|used| used.is(mark))
    }

    /// Whether its first operand is a pattern or a script.
    pub(crate) fn starts_with_pattern(&self) -> bool {
        self.program().is_some_and(|program| program.leading.first() == Some(&Role::Pattern))
            && !self.has(Mark::GivesPattern)
            && !self.has(Mark::ListsNames)
    }

    /// Whether the program takes a subcommand and none was given.
    pub(crate) fn lacks_subcommand(&self) -> bool {
        self.subcommand_count < self.program().map_or(0, |program| program.depth)
    }

    pub(crate) fn is_git(&self) -> bool {
        self.root.is_some_and(|root| root.program.is_git)
    }

    pub(crate) fn descends(&self) -> Option<Descends> {
        // Under WSL, the programs of Windows are run with their ending.
        self.root.or_else(|| lookup(self.name.strip_suffix(".exe")?))?.program.descends
    }

    pub(crate) fn has_quirk(&self, quirk: Quirk) -> bool {
        self.program().is_some_and(|program| program.quirk == Some(quirk))
    }

    pub(crate) fn is_finder(&self) -> bool {
        self.program().is_some_and(|program| program.runs == Runs::Finder)
    }

    /// Whether it is a program for reading files, or a git command that changes nothing.
    pub(crate) fn is_reader(&self) -> bool {
        let Some(program) = self.program() else { return false };
        if self.is_git() {
            return program.only_reads();
        }
        let reads = |role: &Role| matches!(role, Role::Read | Role::Search);
        self.subcommand_count == 0
            && !program.mutates
            && program.last.is_none()
            && (reads(&program.rest) || program.leading.first().is_some_and(reads))
    }

    /// Whether it is a program such as `echo`, which takes only text and changes nothing.
    pub(crate) fn is_textual(&self) -> bool {
        self.root.is_some_and(|root| {
            root.program.depth == 0 && root.program.rest == Role::Text && !root.program.mutates
        })
    }

    pub(crate) fn text(&self, word: WordRef) -> &'w str {
        self.words.get(word.at).and_then(|text| text.get(word.offset..)).unwrap_or_default()
    }

    /// The operand without a prefix that stands for an option, as `+` does in `git push origin +main`.
    pub(crate) fn without_option_prefix(&self, at: usize) -> Option<&'w str> {
        let word = self.words.get(at)?;
        let (prefix, _) = self.program()?.option_prefix(word)?;
        word.strip_prefix(prefix)
    }
}
