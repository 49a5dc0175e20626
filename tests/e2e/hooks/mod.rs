//! What sayso knows about each host, tested without running one.

pub(crate) mod captured;
mod copilot;
mod deferring;
mod endings;
mod environment;
mod lifecycle;
mod protocol;
pub(crate) mod serve;
pub(crate) mod tools;
mod working_files;
