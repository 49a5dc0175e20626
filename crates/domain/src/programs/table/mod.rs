//! The rows, by kind of program.
//!
//! A row lists the options that take a value, and the flags in common use. Any other option is read both with
//! and without a value, which is safe but can cost a prompt. A wrapper's row lists all of its options.

mod builtins;
mod development;
mod files;
mod git;
mod network;
mod removal;
mod search;
mod services;
mod text;
mod wrappers;

use super::Program;

pub(super) const ALL: &[&[Program]] = &[
    builtins::ROWS,
    development::ROWS,
    files::ROWS,
    git::ROWS,
    network::ROWS,
    removal::ROWS,
    search::ROWS,
    services::ROWS,
    text::ROWS,
    wrappers::ROWS,
];
