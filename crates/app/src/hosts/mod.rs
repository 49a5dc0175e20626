//! One module for each agent host.

pub(crate) mod pi;
