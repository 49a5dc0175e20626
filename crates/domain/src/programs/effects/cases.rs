//! Finds the case that decides one reading of a command, and what its options add to that.

use smallvec::SmallVec;

use super::conditions::{Fit, Reading};
use super::{Assessor, hosts, scripts, statements, tasks};
use crate::files::is_stream;
use crate::model::access::{Argument, Shape};
use crate::model::assessment::Assessment;
use crate::model::effect::{EffectKind, EffectSet};
use crate::programs::notation::{Case, Step, WordTest};
use crate::programs::{
    Invocation, Item, Mark, OptionSpec, Role, Row, Used, is_harmless_config, lookup, table,
};

impl Assessor<'_> {
    pub(super) fn reading(
        &self,
        words: &[Argument],
        invocation: &Invocation<'_>,
        depth: usize,
    ) -> Assessment {
        let Some(root) = invocation.root else { return Assessment::unknown() };
        if root.program.effects.is_empty()
            && invocation.known.is_none_or(|row| row.program.effects.is_empty())
        {
            return Assessment::unknown();
        }
        if matches!(words, [_, only] if matches!(only.value.as_str(), "--version" | "--help")) {
            return Assessment::of(EffectKind::Inspect);
        }
        let reading = Reading::new(words, invocation);
        let positional: SmallVec<[usize; 8]> = invocation
            .items
            .iter()
            .filter_map(|item| match item {
                Item::Subcommand(at) | Item::Operand(at) => Some(*at),
                Item::Option(_) => None,
            })
            .collect();

        let mut assessment = Assessment::default();
        let mut deciding: Option<&Case> = None;
        for (row, own_words) in rows(words, invocation, root) {
            let positional = &positional[own_words..];
            for case in row.cases() {
                if deciding.is_some() && !case.adds {
                    continue;
                }
                match reading.fit(case, positional) {
                    Fit::No => {}
                    Fit::Maybe => {
                        assessment.add(self.results(case, &reading, positional, depth).only_possible())
                    }
                    Fit::Yes => {
                        assessment.add(self.results(case, &reading, positional, depth));
                        if !case.adds {
                            deciding = Some(case);
                        }
                    }
                }
            }
        }
        let first_operand = invocation.operands().next().map(|at| &words[at]);
        if invocation.lacks_subcommand() && first_operand.is_some_and(|word| word.shape > Shape::Number) {
            assessment.add(of_any_subcommand(words, invocation));
        }
        let Some(deciding) = deciding else { return Assessment { is_open: true, ..assessment } };
        if asks_for_help(&reading, deciding) {
            return Assessment::of(EffectKind::Inspect);
        }
        add_options(&reading, &mut assessment);
        assessment
    }

    fn results(&self, case: &Case, reading: &Reading<'_>, positional: &[usize], depth: usize) -> Assessment {
        let matched =
            case.words.iter().take_while(|test| !matches!(test, WordTest::Skip | WordTest::End)).count();
        let rest = positional.get(matched..).unwrap_or_default();
        let rest_words = || rest.iter().map(|&at| &reading.words[at]);
        let mut assessment = Assessment::of(case.effects);
        for step in &case.steps {
            assessment.add(match step {
                Step::Unsure => Assessment::unknown(),
                Step::Task => rest_words().next().map_or_else(Assessment::unknown, tasks::task),
                Step::Tasks => tasks::tasks(rest_words()),
                Step::Launch => self.launch(reading, rest.first().copied(), depth),
                Step::NamedTasks if rest.is_empty() => Assessment::of(EffectKind::Execute),
                Step::NamedTasks => tasks::tasks(rest_words()),
                Step::NpmTool => {
                    self.fetch_and_launch(reading, rest.first().copied(), table::FROM_NPM, depth)
                }
                Step::PypiTool => {
                    self.fetch_and_launch(reading, rest.first().copied(), table::FROM_PYPI, depth)
                }
                Step::ToolOrTask => self.tool_or_task(reading, rest.first().copied(), depth),
                Step::Module => self.module(reading, depth),
                Step::Environments => tasks::environments(reading.values_in(Role::Pattern)),
                Step::Removal => self.removal(reading, rest, reading.has_option("recursive")),
                Step::TreeRemoval => self.removal(reading, rest, true),
                Step::Emptied => self.emptied(reading),
                Step::Elsewhere => self.elsewhere(reading),
                Step::FoundRemoval => self.found_removal(reading),
                Step::Vital => self.vital(reading, rest),
                Step::Hosts => hosts::reached(reading, rest),
                Step::Script => scripts::script(reading),
                Step::Filter => scripts::filter(reading),
                Step::Sql => statements::statements(reading, &[]),
                Step::SqlWords => statements::statements(reading, rest),
            });
        }
        assessment
    }
}

/// The rows of the command, the deepest first, each with the number of subcommand words in its name.
fn rows(
    words: &[Argument],
    invocation: &Invocation<'_>,
    root: &'static Row,
) -> SmallVec<[(&'static Row, usize); 3]> {
    let mut rows = SmallVec::from_elem((root, 0), 1);
    let mut name = invocation.name.clone();
    for (count, at) in invocation.subcommands().enumerate() {
        name.extend(["/", &words[at].value]);
        rows.extend(lookup(&name).map(|row| (row, count + 1)));
    }
    rows.reverse();
    rows
}

/// What the rows below the command's own can do, since a computed word could name any of them.
fn of_any_subcommand(words: &[Argument], invocation: &Invocation<'_>) -> Assessment {
    let mut start = format!("{}/", invocation.name);
    invocation.subcommands().for_each(|at| start.extend([&words[at].value, "/"]));
    let names = table::ALL.iter().copied().flatten().flat_map(|row| row.names.split_ascii_whitespace());
    let cases = names.filter(|name| name.starts_with(&start)).filter_map(lookup).flat_map(Row::cases);
    Assessment {
        possible: cases.fold(EffectSet::EMPTY, |all, case| all | case.effects),
        ..Assessment::unknown()
    }
}

/// As in `gh pr merge --help`. A task or a script might not know the option.
fn asks_for_help(reading: &Reading<'_>, deciding: &Case) -> bool {
    let is_own_subcommand = deciding.steps.is_empty() && !deciding.effects.contains(EffectKind::Execute);
    let subcommands = reading.invocation.subcommands().count();
    let last = reading.words.last().map(|word| word.value.as_str());
    is_own_subcommand && last == Some("--help") && reading.words.len() == subcommands + 2
}

/// Adds what the roles and marks of its options say, so that no row has to repeat them.
fn add_options(reading: &Reading<'_>, assessment: &mut Assessment) {
    let invocation = reading.invocation;
    let only_reads =
        assessment.effects.without(EffectSet::of(EffectKind::Inspect) | EffectKind::Query).is_empty();
    // The options after a launched tool's name are that tool's.
    let own_end = assessment.launched.unwrap_or(reading.words.len());
    let has_subcommand = invocation.subcommands().next().is_some();
    for used in invocation.options().filter(|used| used.at < own_end) {
        let value = used.value.map(|word| invocation.text(word));
        let is_harmless_setting = used.role() == Some(Role::Config) && value.is_some_and(is_harmless_config);
        let is_unknown_global = used.spec.is_none() && used.global && has_subcommand;
        assessment.is_open |=
            is_unknown_global || (used.spec.is_some_and(may_run_code) && !is_harmless_setting);
        if only_reads && writes_file(used, value) {
            assessment.effects |= EffectKind::Edit;
        }
    }
    let is_guarded = invocation.program().is_some_and(|program| program.is_guarded);
    if reading.may_hide_option && assessment.launched.is_none() && !is_guarded {
        let shared = invocation.root.filter(|root| root.program.shares_options);
        let mut specs = invocation.known.into_iter().chain(shared).flat_map(Row::options);
        assessment.is_open |= specs.any(|spec| may_run_code(spec) || may_write(spec));
    }
}

fn may_run_code(spec: &OptionSpec) -> bool {
    matches!(spec.value, Some(Role::Script | Role::LabelledScripts | Role::Config))
}

fn may_write(spec: &OptionSpec) -> bool {
    matches!(spec.value, Some(Role::Write | Role::WriteFormatted | Role::Change | Role::Fill))
        || matches!(spec.mark, Some(Mark::EditsOperands | Mark::FillsFolder))
}

fn writes_file(used: &Used<'_>, value: Option<&str>) -> bool {
    let is_to_stream =
        used.role() == Some(Role::Write) && value.is_some_and(|file| file == "-" || is_stream(file));
    used.spec.is_some_and(may_write) && !is_to_stream
}
