//! The rows, by kind of program. A row lists every option that takes a value, and the flags that
//! have several names; a wrapper's row lists all of its options.

mod development;
mod files;
mod git;
mod network;
mod text;
mod wrappers;

use super::Program;

pub(super) const ALL: [&[Program]; 6] =
    [development::ROWS, files::ROWS, git::ROWS, network::ROWS, text::ROWS, wrappers::ROWS];
