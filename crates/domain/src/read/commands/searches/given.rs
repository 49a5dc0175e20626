//! The options and operands that a program was given, by name.

use crate::model::access::Shape;
use crate::model::settings::Settings;
use crate::programs::{Invocation, Role, Used, WordRef};
use crate::read::commands::roles::operand_roles;
use crate::read::search::{Case, Glob, Selection};
use crate::read::shell::Field;

/// The filters of a longer command are not worked out, so it counts as opening every file.
const MOST_WORDS: usize = 256;

pub(super) struct Given<'a> {
    pub fields: &'a [Field],
    pub invocation: &'a Invocation<'a>,
    settings: &'a Settings,
}

impl<'a> Given<'a> {
    pub(super) fn new(fields: &'a [Field], invocation: &'a Invocation<'a>, settings: &'a Settings) -> Self {
        Self { fields, invocation, settings }
    }

    pub(super) fn subcommand(&self) -> &'a str {
        self.invocation.subcommands().next().map_or("", |at| &self.fields[at].value)
    }

    /// The indices of the operands that are searched.
    pub(super) fn searched_at(&self) -> Vec<usize> {
        let roles = operand_roles(self.fields, self.invocation, self.settings);
        let is_searched =
            |role: &Role| matches!(role, Role::Search | Role::Move | Role::Maybe(_) | Role::Unknown);
        roles.into_iter().filter(|(_, role)| is_searched(role)).map(|(at, _)| at).collect()
    }

    pub(super) fn searched(&self) -> Vec<&'a Field> {
        self.searched_at().into_iter().map(|at| &self.fields[at]).collect()
    }

    /// The uses of the options with one of these names.
    pub(super) fn uses(&self, names: &'a [&str]) -> impl Iterator<Item = &'a Used<'a>> + use<'a> {
        self.invocation.options().filter(move |used| is_named(used, names))
    }

    /// Whether one of these is given, perhaps as an abbreviation that the table cannot complete.
    pub(super) fn may_have(&self, names: &[&str]) -> bool {
        let abbreviates = |used: &Used<'_>| {
            used.spec.is_none() && used.long && names.iter().any(|name| name.starts_with(used.name))
        };
        self.invocation.options().any(|used| is_named(used, names) || abbreviates(used))
    }

    pub(super) fn has_unlisted_option(&self) -> bool {
        self.invocation.options().any(|used| used.spec.is_none() && used.long)
    }

    pub(super) fn has_simple_filters(&self) -> bool {
        self.invocation.items.len() <= MOST_WORDS
    }

    pub(super) fn value(&self, used: &Used<'_>) -> &'a str {
        used.value.map_or("", |word| self.invocation.text(word))
    }

    /// The number that the last of these options gives, or no limit.
    pub(super) fn depth(&self, names: &'a [&str]) -> usize {
        self.uses(names).last().and_then(|used| self.value(used).parse().ok()).unwrap_or(usize::MAX)
    }

    /// A test of an option's glob. One that the shell expands first stands for only some of its matches.
    pub(super) fn test(&self, used: &Used<'_>, kind: fn(Glob) -> Selection, case: Case) -> Selection {
        let test = kind(Glob::new(self.value(used), case));
        let is_expanded = |word: WordRef| word.offset == 0 && self.fields[word.at].shape == Shape::Glob;
        if used.value.is_some_and(is_expanded) { Selection::All(vec![test, Selection::Unsure]) } else { test }
    }

    /// For each of these options, a test of names.
    pub(super) fn name_tests(&self, names: &'a [&str]) -> Vec<Selection> {
        let uses = self.uses(names).take(MOST_WORDS);
        uses.map(|used| self.test(used, Selection::Name, Case::Exact)).collect()
    }
}

pub(super) fn is_named(used: &Used<'_>, names: &[&str]) -> bool {
    names.iter().any(|name| used.name == *name || used.spec.is_some_and(|spec| spec.is_named(name)))
}
