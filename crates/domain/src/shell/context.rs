//! What the enclosing constructs say about the commands inside them.

use std::rc::Rc;

use super::field::Field;

/// Where a command's standard input comes from.
#[derive(Clone, Default)]
pub(super) enum Input {
    #[default]
    Inherited,
    /// With what the previous command prints, if that is known.
    Pipe(Option<Rc<Field>>),
    File,
    Text(Rc<Field>),
}

impl Input {
    /// The text that it holds, if that is known.
    pub(super) fn into_text(self) -> Option<Rc<Field>> {
        match self {
            Self::Text(text) | Self::Pipe(Some(text)) => Some(text),
            _ => None,
        }
    }
}

/// It is put back when the construct that changed it ends.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub input: Input,
    /// The access of the wrapper that runs the commands.
    pub wrapper: Option<usize>,
    /// Whether they only might be commands, so that only the rules that name them count.
    pub tentative: bool,
    /// Whether their output goes to a file.
    pub writes_file: bool,
    pub in_function: bool,
}
