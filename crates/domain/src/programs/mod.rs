//! What sayso knows about programs: one table of data, and the option parser that it drives.

pub(crate) mod inline;
mod invocation;
mod names;
mod option;
mod program;
mod table;
mod variables;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub(crate) use invocation::{Invocation, Item, Used, WordRef};
pub(crate) use option::{Mark, OptionSpec};
pub(crate) use program::{Here, Program, Risk, Role, Runs, Syntax, Wrapping};
pub(crate) use variables::{changes_what_runs, config_runs_command, holds_command, is_harmless_config};

const SYSTEM_FOLDERS: [&str; 7] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/opt/homebrew/bin"];

/// The rows that have been looked up.
static KNOWN: [OnceLock<Box<Known>>; names::ROWS] = [const { OnceLock::new() }; names::ROWS];

/// A row of the table, with its options parsed.
pub(crate) struct Known {
    pub program: &'static Program,
    options: Vec<OptionSpec>,
    by_name: FxHashMap<&'static str, usize>,
}

impl Known {
    fn new(program: &'static Program) -> Self {
        let options: Vec<OptionSpec> =
            program.options.split_ascii_whitespace().map(OptionSpec::parse).collect();
        let mut by_name = FxHashMap::default();
        by_name.reserve(2 * options.len());
        for (at, spec) in options.iter().enumerate().rev() {
            by_name.extend(spec.names().map(|name| (name, at)));
        }
        Self { program, options, by_name }
    }

    pub(crate) fn options(&self) -> &[OptionSpec] {
        &self.options
    }

    /// The first of its options with exactly this name.
    pub(crate) fn option(&self, name: &str) -> Option<&OptionSpec> {
        self.options.get(*self.by_name.get(name)?)
    }
}

/// The row for a program, or for a subcommand named as `git/push`. `python3.12` is found as `python`.
pub(crate) fn lookup(name: &str) -> Option<&'static Known> {
    let row = |name: &str| {
        let row = names::row_named(name)?;
        Some(&**KNOWN[row].get_or_init(|| Box::new(Known::new(names::program(row)))))
    };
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
        for program in table::ALL.into_iter().flatten() {
            for name in program.names.split(' ') {
                let known = lookup(name).unwrap_or_else(|| panic!("`{name}` is not found"));
                assert_eq!(known.program.names, program.names, "{name} has two rows");
                for option in known.options() {
                    assert!(option.well_formed, "{name}: {option:?}");
                }
            }
        }
        assert!(["", "l", "ls ", "git/", "no-such-program"].into_iter().all(|name| lookup(name).is_none()));
    }
}
