//! A row of the table, whose options are parsed when they are first needed.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::notation::Case;
use super::{OptionSpec, Program, Risk, names, notation};

/// The rows that have been looked up.
static LOOKED_UP: [OnceLock<Box<Row>>; names::ROWS] = [const { OnceLock::new() }; names::ROWS];

pub(crate) struct Row {
    pub program: &'static Program,
    options: OnceLock<Options>,
    /// In the order of [`Program::dialects`].
    dialect_options: OnceLock<Vec<Options>>,
    cases: OnceLock<Vec<Case>>,
}

impl Row {
    fn new(program: &'static Program) -> Self {
        Self { program, options: OnceLock::new(), dialect_options: OnceLock::new(), cases: OnceLock::new() }
    }

    pub(super) fn cases(&self) -> &[Case] {
        self.cases.get_or_init(|| notation::parse(self.program.effects))
    }

    pub(crate) fn options(&self) -> &[OptionSpec] {
        &self.parsed().all
    }

    /// The first of its options with exactly this name.
    pub(crate) fn option(&self, name: &str) -> Option<&OptionSpec> {
        self.parsed().named(name)
    }

    /// The option, if the dialect with this index takes it in its own way.
    pub(super) fn dialect_option(&self, dialect: usize, name: &str) -> Option<&OptionSpec> {
        let parse = || self.program.dialects.iter().map(|dialect| Options::parse(dialect.options)).collect();
        self.dialect_options.get_or_init(parse).get(dialect)?.named(name)
    }

    fn parsed(&self) -> &Options {
        self.options.get_or_init(|| Options::parse(self.program.options))
    }
}

struct Options {
    all: Vec<OptionSpec>,
    by_name: FxHashMap<&'static str, usize>,
}

impl Options {
    fn parse(notation: &'static str) -> Self {
        let all: Vec<OptionSpec> = notation.split_ascii_whitespace().map(OptionSpec::parse).collect();
        let mut by_name = FxHashMap::default();
        by_name.reserve(2 * all.len());
        for (at, spec) in all.iter().enumerate().rev() {
            by_name.extend(spec.names().map(|name| (name, at)));
        }
        Self { all, by_name }
    }

    fn named(&self, name: &str) -> Option<&OptionSpec> {
        self.all.get(*self.by_name.get(name)?)
    }
}

/// The row for a program, or for a subcommand named as `git/push`. `python3.12` is found as `python`.
pub(crate) fn lookup(name: &str) -> Option<&'static Row> {
    let row_named = |name: &str| {
        let row = names::row_named(name)?;
        Some(&**LOOKED_UP[row].get_or_init(|| Box::new(Row::new(names::program(row)))))
    };
    let unversioned = || name.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
    row_named(name).or_else(|| row_named(unversioned()).filter(|row| row.program.risk == Risk::Interpreter))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::table;

    #[test]
    fn every_row_is_well_formed() {
        for program in table::ALL.iter().copied().flatten() {
            for name in program.names.split_ascii_whitespace() {
                let row = lookup(name).unwrap_or_else(|| panic!("`{name}` is not found"));
                assert_eq!(row.program.names, program.names, "{name} has two rows");
            }
            for case in notation::parse(program.effects) {
                assert!(case.well_formed, "{}: {case:?}", program.names);
            }
            let of_dialects = program.dialects.iter().map(|dialect| dialect.options);
            for notation in of_dialects.chain([program.options]) {
                for option in Options::parse(notation).all {
                    assert!(option.well_formed, "{}: {option:?}", program.names);
                }
            }
        }
        assert!(["", "l", "ls ", "git/", "no-such-program"].into_iter().all(|name| lookup(name).is_none()));
    }
}
