//! The table's options as plain data, so that a test can hold them to the real programs.

use super::notation::{Case, Step, WordTest};
use super::{Invocation, Row, lookup, table};
use crate::model::effect::{EffectKind, EffectSet};

/// A program, or one of its subcommands, that the table can vouch for.
#[derive(Debug)]
#[non_exhaustive]
pub struct ListedCommand {
    /// As in `git stash show`.
    pub words: String,
    /// The options that the table lists for it.
    pub options: Vec<ListedOption>,
}

/// An option as the table lists it.
#[derive(Debug)]
#[non_exhaustive]
pub struct ListedOption {
    /// The names of the row that lists it, which other programs or subcommands may share.
    pub row: &'static str,
    /// Each name, without its dashes.
    pub names: Vec<&'static str>,
    /// Whether the next word is its value.
    pub takes_next_word: bool,
}

/// Every command whose effects alone can get it allowed under `standard`, with the options that it is read by.
pub fn listed_commands() -> Vec<ListedCommand> {
    let names = table::ALL.iter().copied().flatten().flat_map(|row| row.names.split_ascii_whitespace());
    let mut commands: Vec<String> = Vec::new();
    for (name, row) in names.filter_map(|name| Some((name, lookup(name)?))) {
        let levels = row.program.depth.saturating_sub(name.matches('/').count());
        let own = name.replace('/', " ");
        let mut allowing = row.cases().iter().filter(|case| can_allow(case)).peekable();
        if allowing.peek().is_some() || row.program.is_wrapper() || name.contains('/') {
            commands.push(own.clone());
        }
        commands.extend(allowing.flat_map(|case| spelled_out(&own, case, levels)));
    }
    commands.sort();
    commands.dedup();
    commands.into_iter().map(|words| ListedCommand { options: options_of(&words), words }).collect()
}

fn can_allow(case: &Case) -> bool {
    let allowed = EffectSet::of(EffectKind::Inspect)
        | EffectKind::Query
        | EffectKind::Build
        | EffectKind::Record
        | EffectKind::Edit;
    !case.adds && case.effects.without(allowed).is_empty() && !case.steps.contains(&Step::Unsure)
}

/// The subcommands that the first `levels` words of a case name.
fn spelled_out(start: &str, case: &Case, levels: usize) -> Vec<String> {
    let mut commands = vec![start.to_owned()];
    for test in case.words.iter().take(levels) {
        let WordTest::OneOf(alternatives) = test else { break };
        let words = alternatives.split('|').filter(|word| !word.contains(['*', '?']));
        commands =
            words.flat_map(|word| commands.iter().map(move |before| format!("{before} {word}"))).collect();
    }
    commands
}

fn options_of(command: &str) -> Vec<ListedOption> {
    let name = command.split(' ').next().unwrap_or_default();
    let invocation = Invocation::parse(name, command.split(' '));
    let is_root = |row: &Row| invocation.root.is_some_and(|root| std::ptr::eq(root, row));
    let own = invocation.known.filter(|row| !is_root(row));
    let root = invocation.root.filter(|root| name == command || root.program.shares_options);
    let mut options: Vec<ListedOption> = Vec::new();
    for row in own.into_iter().chain(root) {
        for spec in row.options() {
            // Where two have the same name, the first counts.
            let names =
                spec.names().filter(|name| !options.iter().any(|it| it.names.contains(name))).collect();
            let takes_next_word = spec.value.is_some() && !spec.attached_only;
            options.push(ListedOption { row: row.program.names, names, takes_next_word });
        }
    }
    options
}
