//! Rules in order, and the scopes that they come in.

pub(crate) mod ruleset;
pub(crate) mod scope;
