//! Reads the programs in a shell command by their rows in the table: the files that they use, and what they run.

mod copies;
mod environment;
mod filters;
mod finders;
mod launched_shells;
mod losses;
mod operands;
mod outputs;
mod plain;
mod program;
mod reader;
mod roles;
mod searches;
mod wrappers;

use self::outputs::Printer;
use self::reader::CommandReader;
use super::shell::{Command, Expander, Field, Flow, Programs, Run, State, Walker};

/// The programs that the table knows.
pub(super) struct KnownPrograms;

impl Programs for KnownPrograms {
    fn read(&self, shell: &mut Walker<'_>, run: Run<'_>, state: State) -> Flow {
        CommandReader { shell }.program(run, state)
    }

    fn output(&self, shell: &mut Expander<'_>, stages: &[Command]) -> Option<Field> {
        Printer { shell }.output(stages)
    }
}
