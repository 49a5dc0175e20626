//! The commands that a person types, and the files that they read and write.

mod audit;
mod command_line;
mod damaged_files;
pub(crate) mod doctor;
mod help;
mod host_sandbox;
mod import;
pub(crate) mod setup;
mod stored;
mod suggest;
mod workbench;
