//! All that the shell asks about programs.

use super::command::Run;
use super::expand::Expander;
use super::field::Field;
use super::state::{Flow, State};
use super::syntax::Command;
use super::walker::Walker;

/// The shell knows its own syntax and builtins, and hands every other command to this.
pub(crate) trait Programs {
    /// Records what the command does. A script or a command that it runs goes back to `shell`.
    fn read(&self, shell: &mut Walker<'_>, run: Run<'_>, state: State) -> Flow;

    /// What a pipeline prints, if that is known.
    fn output(&self, shell: &mut Expander<'_>, stages: &[Command]) -> Option<Field>;
}
