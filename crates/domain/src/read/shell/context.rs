//! What the enclosing constructs say about the commands inside them.

use std::rc::Rc;

use super::field::Field;
use crate::model::access::Span;
use crate::programs::FileUse;

/// Where a command's standard input comes from.
#[derive(Clone, Default)]
pub(crate) enum Input {
    #[default]
    Inherited,
    /// With what the previous command prints, if that is known.
    Pipe(Option<Rc<Field>>),
    /// A pipe that holds only names which a search has listed.
    Names,
    File,
    Text(Rc<Field>),
}

impl Input {
    /// The text that it holds, if that is known.
    pub(crate) fn into_text(self) -> Option<Rc<Field>> {
        match self {
            Self::Text(text) | Self::Pipe(Some(text)) => Some(text),
            _ => None,
        }
    }
}

/// It is put back when the construct that changed it ends.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub input: Input,
    /// Whether that was given to this very command. Zsh then joins a redirect to it.
    pub is_own_input: bool,
    /// Whether that is sure to be a pipe or some text, which a search reads in place of a folder.
    pub is_fed: bool,
    /// Whether their output goes to another command, and not straight to the agent.
    pub is_captured: bool,
    pub file_use: FileUse,
    /// Whether the file that is being written is a copy of its own template.
    pub copies_template: bool,
    /// The access of the wrapper that runs the commands.
    pub wrapper: Option<usize>,
    /// The stages of the pipeline that feed them.
    pub piped_from: Option<Span>,
    /// Whether they only might be commands, so that only the rules that name them count.
    pub tentative: bool,
    /// Whether their output goes to a file.
    pub writes_file: bool,
    pub in_function: bool,
}
