//! The rows, by kind of program.
//!
//! A row lists the options that take a value, and the flags in common use. Any other option is read both with
//! and without a value, which is safe but can cost a prompt. A wrapper's row lists all of its options.

mod archives;
mod binary;
mod builders;
mod builtins;
mod cloud;
mod containers;
mod databases;
mod editors;
mod files;
mod frameworks;
mod git;
mod github;
mod gitlab;
mod go;
mod interpreters;
mod javascript;
mod machine;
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
    archives::ROWS,
    binary::ROWS,
    builders::ROWS,
    builtins::ROWS,
    cloud::ROWS,
    containers::ROWS,
    databases::ROWS,
    editors::ROWS,
    files::ROWS,
    frameworks::ROWS,
    git::ROWS,
    github::ROWS,
    gitlab::ROWS,
    go::ROWS,
    interpreters::ROWS,
    javascript::ROWS,
    machine::ROWS,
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

/// The programs that can empty a database.
pub(super) const EMPTYING_DATABASES: [&[Program]; 2] = [databases::ROWS, frameworks::ROWS];
