//! The book of a session's waiting asks. Each ask has one booking in it, from when it is raised to its end.

mod shared;
mod state;
#[cfg(test)]
mod tests;

pub(crate) use shared::{SharedBook, Watch};
pub(crate) use state::{Change, Input, Step, Terms};
