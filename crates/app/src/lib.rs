//! A permission system for coding agents.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use sayso_domain as domain;
