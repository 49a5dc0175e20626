//! What sayso knows about programs: one table of data, and the option parser that it drives.

mod awk;
mod effects;
pub(crate) mod filters;
pub(crate) mod find;
mod grammar;
mod inline;
mod invocation;
pub(crate) mod jq;
#[cfg(feature = "proptest")]
pub(crate) mod listed;
pub(crate) mod mounts;
mod names;
mod notation;
mod option;
mod parser;
mod program;
mod readings;
mod row;
mod script_action;
mod sed;
pub(crate) mod sql;
mod table;
mod variables;

pub(crate) use effects::{Assessor, is_spare_name, is_spare_path};
pub(crate) use invocation::{Invocation, Item, Used, WordRef};
pub(crate) use option::{Mark, OptionSpec};
pub(crate) use program::{
    Descends, FileUse, Outside, Program, Quirk, Risk, Role, Runs, Syntax, WorkingFolder, Wrapping,
};
pub(crate) use readings::OptionOrder;
pub(crate) use row::{Row, lookup};
pub(crate) use script_action::ScriptAction;
pub(crate) use variables::{
    changes_what_runs, config_runs_command, holds_command, is_harmless_config, is_harmless_variable,
    may_steer_programs, path_variable_role, steers_reader,
};

const SYSTEM_FOLDERS: [&str; 7] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/opt/homebrew/bin"];

/// Whether a program word is bare or in a system folder, and so is the program that its name says.
pub(crate) fn is_system_program(word: &str) -> bool {
    word.rsplit_once('/').is_none_or(|(folder, _)| SYSTEM_FOLDERS.contains(&folder))
}
