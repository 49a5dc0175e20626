//! Judges a command: narrow to allow, wide to refuse.

use std::borrow::Cow;
use std::sync::Arc;

use super::Bench;
use super::book::{Entry, Section};
use super::forms::program_names;
use super::loose::Loose;
use super::spelling::Spellings;
use crate::access::{Access, CommandAccess, Shape, Standing, Target, UNKNOWN};
use crate::decision::{Basis, Finding};
use crate::grant::Grant;
use crate::pattern::{literal_prefix, pattern_matches};
use crate::rule::{Action, Rule};
use crate::surface;

impl Bench<'_> {
    pub(super) fn command(
        &self,
        access: &Arc<Access>,
        command: &CommandAccess,
        all: &[Arc<Access>],
        findings: &mut Vec<Finding>,
    ) {
        let spellings = Spellings::new(command, self.resolver.platform());
        let section = self.book.bash();
        let exact = last_exact(section, &spellings);
        let mut rule = self.exact_rule(exact, &spellings, all);
        let action = |rule: Option<&Arc<Rule>>| rule.map_or(Action::Allow, |rule| rule.action);

        // Most commands share no first word with any ask or deny, and need no loose spelling.
        let mut doubt = None;
        if may_have_rivals(section, &spellings) {
            let loose = Loose::new(&spellings, &self.resolver.workspace.home);
            let computed = command.words.iter().any(|word| word.shape != Shape::Literal);
            let rivals = rivals(section, &loose, exact, computed);
            for rival in &rivals {
                let written =
                    || spellings.exact.iter().any(|spelling| pattern_matches(&rival.pattern, &spelling.text));
                if rival.rule.action > action(rule) && (written() || loose.matches(&rival.loose)) {
                    rule = Some(&rival.rule);
                }
            }
            let aimed = |rival: &Entry| {
                command.standing != Standing::Incidental || !literal_prefix(&rival.pattern).is_empty()
            };
            let stricter = |rival: &&Entry| computed && rival.rule.action > action(rule) && aimed(rival);
            doubt = rivals.into_iter().filter(stricter).find(|rival| loose.could_match(&rival.loose));
        }

        if let Some(refusal) =
            self.refused_with_wrapper(&spellings, all).filter(|it| it.action > action(rule))
        {
            rule = Some(refusal);
        }

        let mut finding = match rule {
            Some(rule) => Finding::by_rule(access, surface::BASH, rule),
            None => Finding::new(access, surface::BASH, Action::Allow, Basis::Exempt),
        };
        if command.standing == Standing::Privileged
            && rule.is_none_or(|rule| rule.is_catch_all() && rule.action == Action::Allow)
        {
            let privileged = self.book.section(surface::PRIVILEGED);
            finding = privileged
                .last_catch_all()
                .map_or(finding, |entry| Finding::by_rule(access, surface::BASH, &entry.rule));
        }
        self.lift(&mut finding, surface::BASH, |grant| self.grants_command(grant, &spellings));
        findings.push(finding);

        if let Some(rival) = doubt {
            let (text, why) =
                (command.text(), format!("a computed word could make it match \"{}\"", rival.rule.pattern));
            let unreadable = Target::Unreadable { text: text.clone(), why };
            self.unreadable(&Arc::new(Access::new(unreadable, access.span)), &text, findings);
        }
    }

    /// The rule that the exact spellings earn, or `None` if the command needs none.
    fn exact_rule<'b>(
        &'b self,
        exact: Option<&'b Entry>,
        spellings: &Spellings<'_>,
        all: &[Arc<Access>],
    ) -> Option<&'b Arc<Rule>> {
        if let Some(named) = exact.filter(|entry| entry.names_something()) {
            return Some(&named.rule);
        }
        let unnamed = exact.map_or(self.book.fallback(), |entry| &entry.rule);
        match spellings.command.standing {
            Standing::Incidental => None,
            _ => self.spelled_out_by_wrapper(spellings, all).or(Some(unnamed)),
        }
    }

    fn grants_command(&self, grant: &Grant, spellings: &Spellings<'_>) -> bool {
        let pattern = self.book.prepare(surface::BASH, &grant.pattern);
        spellings.exact.iter().any(|spelling| {
            if grant.exact { grant.matches(&spelling.text) } else { spelling.vouched_by(&pattern) }
        })
    }
}

pub(super) fn last_exact<'s>(section: &'s Section, spellings: &Spellings<'_>) -> Option<&'s Entry> {
    let last_for = |spelling: &super::spelling::Spelling| {
        section.last_where(&spelling.text, |entry| match entry.refuses() || !entry.names_something() {
            true => pattern_matches(&entry.pattern, &spelling.text),
            false => spelling.vouched_by(&entry.pattern),
        })
    };
    spellings.exact.iter().filter_map(last_for).max_by_key(|entry| entry.position)
}

/// Whether any ask or deny starts as this command does, or with one of its assignments.
fn may_have_rivals<'s>(section: &Section, spellings: &'s Spellings<'_>) -> bool {
    let command = spellings.command;
    let sets = command.assignments.iter().chain(&command.hazards).map(Cow::from);
    // Every loose spelling of `git status` starts so, and need not be made for a rule on `git push`.
    let subcommand = spellings.plain_subcommand();
    let with_subcommand = |name: Cow<'s, str>| match subcommand {
        Some(subcommand) => Cow::from([&*name, " ", subcommand].concat()),
        None => name,
    };
    program_names(spellings).map(with_subcommand).chain(sets).any(|start| {
        let start = start.split(UNKNOWN).next().unwrap_or_default();
        let mut longer = section.loose.continuing(start).take_while(|_| !start.is_empty());
        section.loose.starting(start).next().is_some() || longer.next().is_some()
    })
}

/// The asks and denies after `exact` whose literal start fits what is known of the command, strictest first.
fn rivals<'s>(
    section: &'s Section,
    loose: &Loose<'_, '_>,
    exact: Option<&Entry>,
    computed: bool,
) -> Vec<&'s Entry> {
    let after = exact.map(|entry| entry.position);
    let mut positions: Vec<usize> = Vec::new();
    for text in loose.texts.iter().chain(&loose.wholes) {
        positions.extend(section.loose.starting(text).flatten());
        let known = computed.then(|| loose.known_start(text)).flatten();
        positions.extend(known.into_iter().flat_map(|start| section.loose.continuing(start)).flatten());
    }
    let mut rivals: Vec<&Entry> =
        positions.into_iter().filter(|&at| Some(at) > after).map(|at| &section.entries[at]).collect();
    rivals.sort_unstable_by_key(|entry| std::cmp::Reverse((entry.rule.action, entry.position)));
    rivals.dedup_by_key(|entry| entry.position);
    rivals
}
