//! The rows, by kind of program.
//!
//! A row lists the options that take a value, and the flags in common use. Any other option is read both with
//! and without a value, which is safe but can cost a prompt. A wrapper's row lists all of its options.

mod builders;
mod builtins;
mod cloud;
mod containers;
mod databases;
mod files;
mod git;
mod github;
mod go;
mod interpreters;
mod javascript;
mod network;
mod python;
mod removal;
mod rust;
mod search;
mod system;
mod text;
mod wrappers;

use super::Program;

pub(super) const ALL: &[&[Program]] = &[
    builders::ROWS,
    builtins::ROWS,
    cloud::ROWS,
    containers::ROWS,
    databases::ROWS,
    files::ROWS,
    git::ROWS,
    github::ROWS,
    go::ROWS,
    interpreters::ROWS,
    javascript::ROWS,
    network::ROWS,
    python::ROWS,
    removal::ROWS,
    rust::ROWS,
    search::ROWS,
    system::ROWS,
    text::ROWS,
    wrappers::ROWS,
];

/// The tools that npm's registry has under their own names.
pub(super) const FROM_NPM: &[Program] = javascript::ROWS;

/// The tools that PyPI has under their own names.
pub(super) const FROM_PYPI: &[Program] = python::ROWS;
