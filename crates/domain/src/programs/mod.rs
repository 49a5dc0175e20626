//! What sayso knows about programs: one table of data, and the option parser that it drives.

pub(crate) mod inline;
mod invocation;
mod option;
mod program;
mod table;
mod variables;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use invocation::{Invocation, Item, Used, WordRef};
pub(crate) use option::{Mark, OptionSpec};
pub(crate) use program::{Program, Risk, Role, Runs, Syntax, Wrapping};
pub(crate) use variables::{changes_what_runs, config_runs_command, holds_command, is_harmless_config};

const SYSTEM_FOLDERS: [&str; 7] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/opt/homebrew/bin"];

/// A row of the table. Its options are parsed on first use, since a hook process needs only a few rows.
pub(crate) struct Known {
    pub program: &'static Program,
    options: OnceLock<Vec<OptionSpec>>,
}

impl Known {
    pub(crate) fn options(&self) -> &[OptionSpec] {
        self.options
            .get_or_init(|| self.program.options.split_ascii_whitespace().map(OptionSpec::parse).collect())
    }
}

struct Table {
    rows: Vec<Known>,
    by_name: FxHashMap<&'static str, usize>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rows: Vec<Known> =
        table::ALL.into_iter().flatten().map(|program| Known { program, options: OnceLock::new() }).collect();
    let names = rows
        .iter()
        .enumerate()
        .flat_map(|(row, known)| known.program.names.split_ascii_whitespace().map(move |name| (name, row)));
    let mut by_name = FxHashMap::with_capacity_and_hasher(3 * rows.len(), FxBuildHasher);
    by_name.extend(names);
    Table { by_name, rows }
});

/// The row for a program, or for a subcommand named as `git/push`. `python3.12` is found as `python`.
pub(crate) fn lookup(name: &str) -> Option<&'static Known> {
    let row = |name: &str| TABLE.rows.get(*TABLE.by_name.get(name)?);
    let unversioned = || name.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
    row(name).or_else(|| row(unversioned()).filter(|known| known.program.risk == Risk::Interpreter))
}

/// Whether a program word is bare or in a system folder, and so is the program that its name says.
pub(crate) fn is_system_program(word: &str) -> bool {
    word.rsplit_once('/').is_none_or(|(folder, _)| SYSTEM_FOLDERS.contains(&folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_well_formed() {
        let names = TABLE.rows.iter().flat_map(|known| known.program.names.split_ascii_whitespace());
        for name in names.clone() {
            assert_eq!(names.clone().filter(|other| *other == name).count(), 1, "{name} has two rows");
        }
        for known in &TABLE.rows {
            for option in known.options() {
                assert!(option.well_formed, "{}: {option:?}", known.program.names);
            }
        }
    }
}
