//! One command with its words expanded.

use super::field::{Field, span_of};
use super::state::State;
use super::syntax::Word;
use crate::model::access::{CommandAccess, Span, Standing};

/// One command with its words expanded.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub fields: &'a [Field],
    /// The assignments before the program, as written.
    pub assignments: &'a [String],
    /// The syntax of its arguments, if the shell itself runs it.
    pub words: &'a [Word],
    pub finds_functions: bool,
    /// Whether it runs in this shell, where builtins take effect.
    pub in_shell: bool,
}

impl<'a> Run<'a> {
    /// A command that another program starts.
    pub(crate) fn program(fields: &'a [Field]) -> Self {
        Self { fields, assignments: &[], words: &[], finds_functions: false, in_shell: false }
    }

    pub(crate) fn access(&self, standing: Standing, state: &State) -> CommandAccess {
        let hazards = state.hazards();
        let assignments = self.assignments.iter().filter(|set| !hazards.contains(set)).cloned().collect();
        CommandAccess {
            words: self.fields.iter().map(Field::argument).collect(),
            hazards,
            assignments,
            standing,
            ..CommandAccess::default()
        }
    }

    pub(crate) fn span(&self) -> Span {
        span_of(self.fields)
    }
}
