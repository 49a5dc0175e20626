//! What zsh does that bash does not. A command whose shell is not known is read a second time with these.

mod builtins;
mod parameters;
mod selectors;
mod words;

pub(super) use builtins::treats_differently;
pub(super) use parameters::{is_hook, is_special};
