//! The notation for a row's effects.
//!
//! It is a list of cases, separated by `;`. A case is `conditions -> results`, or only `results`. The first case
//! whose conditions all hold decides. The row of the deepest subcommand is tried first, and then those above it.
//! If no case holds, the command has no effect. A case that starts with `also` decides nothing, and adds its
//! results whenever it holds, for every subcommand below its row.
//!
//! ```text
//! also -g|--global -> system;  -d -f -> discard;  list|show -> inspect;  run -> task;  record
//! ```
//!
//! | Condition | Holds if |
//! |---|---|
//! | `-f\|--force*` | One of these options is given, by any of the names that the row lists for it |
//! | `-o=yaml,json*`, `-X!=get,head` | It is given with one of these values, or with another. Case is ignored |
//! | `!-n\|--dry-run` | None of these options is given |
//! | `global:--git-dir` | One of these is given. A computed word can be one only before the subcommand |
//! | `only:-a\|-l`, `!only:-a\|-l` | No other option is given, or one is. A bare `only:` means none at all |
//! | `any:-Xplugin*` | As one of an option's alternatives: some word reads so, however it is parsed |
//! | `first:--test\|-c` | The word after the program's name reads so |
//! | `--` | Words follow a `--` |
//! | `get\|list-*` | The next word after the row's own name, options aside, is one of these |
//! | `~ns\|node*` | The same, in any letter case |
//! | `_`, `@file`, `@secret` | There is a next word: any, one that names a file, or a secret variable's name |
//! | `@several` | The next word is computed, and may split into any number of words |
//! | `...` | Skips any number of words |
//! | `$` | No word is left |
//!
//! A result is an effect's name, or a [`Step`] that looks closer.

use crate::model::effect::{EffectKind, EffectSet};

#[derive(Debug)]
pub(crate) struct Case {
    /// Whether it adds to whichever case decides.
    pub(super) adds: bool,
    pub(super) options: Vec<OptionTest>,
    pub(super) words: Vec<WordTest>,
    pub(super) effects: EffectSet,
    pub(super) steps: Vec<Step>,
    #[cfg(test)]
    pub well_formed: bool,
}

/// Each holds its alternatives, separated by `|`.
#[derive(Debug, Clone, Copy)]
pub(super) enum OptionTest {
    Any(&'static str),
    Global(&'static str),
    None(&'static str),
    Only(&'static str),
    NotOnly(&'static str),
    First(&'static str),
    EndOfOptions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum WordTest {
    OneOf(&'static str),
    AnyCase(&'static str),
    Any,
    File,
    SecretName,
    Several,
    Skip,
    End,
}

/// What no list of conditions can tell. "The rest" is the words that the case's conditions have left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// `unsure`: it may do more than the table can say.
    Unsure,
    /// `task`: the first of the rest names one of the project's tasks.
    Task,
    /// `tasks`: each of the rest does, and with none the default is built.
    Tasks,
    /// `named-tasks`: the same, for a runner whose default could be anything.
    NamedTasks,
    /// `launch`: the rest is a command.
    Launch,
    /// `npm-tool`: the rest is a command, whose program it fetches from npm's registry.
    NpmTool,
    /// `pypi-tool`: the same, from PyPI.
    PypiTool,
    /// `tool-or-task`: the rest is a known tool's command, or else a task.
    ToolOrTask,
    /// `module`: the value of `-m` starts a command.
    Module,
    /// `removal`: the rest are files that it removes.
    Removal,
    /// `tree-removal`: the same, with all that they hold.
    TreeRemoval,
    /// `emptied`: it empties the folders of its `fill` options.
    Emptied,
    /// `environments`: the values of its `pattern` options are lists of tasks.
    Environments,
    /// `elsewhere`: its words hold a command that runs in a container, or on another machine.
    Elsewhere,
    /// `found-removal`: it removes what its tests choose, as `find -delete` does.
    FoundRemoval,
    /// `vital`: it destroys if one of the rest is a folder that the machine or its user cannot do without.
    Vital,
    /// `hosts`: the rest are URLs. A `query` holds only of hosts that the surface `network` knows.
    Hosts,
    /// `script`: its inline script of `sed` or `awk` says what it does besides.
    Script,
    /// `filter`: its inline filter of `jq` or `yq` may read the environment.
    Filter,
    /// `sql`: the values of its `pattern` options are SQL.
    Sql,
    /// `sql-words`: those, and the rest.
    SqlWords,
}

const STEPS: [(&str, Step); 21] = [
    ("unsure", Step::Unsure),
    ("task", Step::Task),
    ("tasks", Step::Tasks),
    ("launch", Step::Launch),
    ("named-tasks", Step::NamedTasks),
    ("npm-tool", Step::NpmTool),
    ("pypi-tool", Step::PypiTool),
    ("tool-or-task", Step::ToolOrTask),
    ("module", Step::Module),
    ("removal", Step::Removal),
    ("tree-removal", Step::TreeRemoval),
    ("emptied", Step::Emptied),
    ("environments", Step::Environments),
    ("elsewhere", Step::Elsewhere),
    ("found-removal", Step::FoundRemoval),
    ("vital", Step::Vital),
    ("hosts", Step::Hosts),
    ("script", Step::Script),
    ("filter", Step::Filter),
    ("sql", Step::Sql),
    ("sql-words", Step::SqlWords),
];

pub(crate) fn parse(notation: &'static str) -> Vec<Case> {
    notation.split(';').map(str::trim).filter(|text| !text.is_empty()).map(Case::parse).collect()
}

impl OptionTest {
    fn parse(condition: &'static str) -> Option<Self> {
        let names_options =
            |text: &&str| text.starts_with("any:") || (text.starts_with('-') && text.len() > 1);
        let prefixed = |prefix: &str| condition.strip_prefix(prefix);
        (prefixed("only:").map(Self::Only))
            .or_else(|| prefixed("!only:").map(Self::NotOnly))
            .or_else(|| prefixed("global:").map(Self::Global))
            .or_else(|| prefixed("first:").map(Self::First))
            .or_else(|| prefixed("!").filter(names_options).map(Self::None))
            .or_else(|| names_options(&condition).then_some(Self::Any(condition)))
    }
}

impl Case {
    fn parse(text: &'static str) -> Self {
        let (conditions, results) = text.rsplit_once("->").unwrap_or(("", text));
        let mut case = Self {
            adds: false,
            options: Vec::new(),
            words: Vec::new(),
            effects: EffectSet::EMPTY,
            steps: Vec::new(),
            #[cfg(test)]
            well_formed: !conditions.contains("->") && !results.trim().is_empty(),
        };
        conditions.split_ascii_whitespace().for_each(|condition| case.add_condition(condition));
        results.split_ascii_whitespace().for_each(|result| case.add_result(result));
        case
    }

    fn add_condition(&mut self, condition: &'static str) {
        match condition {
            "also" => self.adds = true,
            "--" => self.options.push(OptionTest::EndOfOptions),
            "_" => self.words.push(WordTest::Any),
            "@file" => self.words.push(WordTest::File),
            "@secret" => self.words.push(WordTest::SecretName),
            "@several" => self.words.push(WordTest::Several),
            "..." => self.words.push(WordTest::Skip),
            // After `...`, a word that starts with a dash is an operand.
            _ if self.words.last() == Some(&WordTest::Skip) && condition.starts_with('-') => {
                self.words.push(WordTest::OneOf(condition));
            }
            "$" => self.words.push(WordTest::End),
            _ => match OptionTest::parse(condition) {
                Some(test) => self.options.push(test),
                None => self
                    .words
                    .push(condition.strip_prefix('~').map_or(WordTest::OneOf(condition), WordTest::AnyCase)),
            },
        }
        #[cfg(test)]
        {
            self.well_formed &= !condition.split('|').any(str::is_empty);
        }
    }

    fn add_result(&mut self, result: &str) {
        if let Some(effect) = EffectKind::from_word(result) {
            self.effects |= effect;
            return;
        }
        let step = STEPS.iter().find(|(name, _)| *name == result).map(|(_, step)| *step);
        self.steps.push(step.unwrap_or(Step::Unsure));
        #[cfg(test)]
        {
            self.well_formed &= step.is_some();
        }
    }
}
