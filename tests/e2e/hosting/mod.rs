//! What sayso knows about each host, tested without running one.

mod environment;
pub(crate) mod tools;
