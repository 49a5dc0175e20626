//! The block `sandbox` of Claude Code's settings: read as rules, and written from a policy.

mod export;
mod import;

pub use export::ClaudeSandbox;
pub(super) use import::import;
