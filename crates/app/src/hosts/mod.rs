//! One module for each agent host.

mod claude;
mod codex;
mod gemini;
pub(crate) mod hook;
mod payload;
pub(crate) mod pi;
mod steps;
