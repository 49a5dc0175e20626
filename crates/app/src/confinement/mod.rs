//! Joins sessions to the sandbox.

mod gate;
#[cfg(feature = "cli")]
mod json;
mod source;

#[cfg(feature = "cli")]
pub(crate) use gate::SessionGate;
#[cfg(feature = "cli")]
pub(crate) use json::plan_json;
#[cfg(feature = "cli")]
pub(crate) use source::{job, plan};
