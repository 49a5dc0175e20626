//! Joins sessions to the sandbox.

mod gate;
#[cfg(feature = "cli")]
mod health;
#[cfg(feature = "cli")]
mod json;
mod launcher;
#[cfg(feature = "sandbox")]
mod outside;
mod sandbox;
mod source;
#[cfg(feature = "cli")]
pub(crate) mod wrapping;

pub(crate) use launcher::Launcher;
#[cfg(feature = "sandbox")]
pub(crate) use outside::OutsideCalls;
pub use sandbox::{Gated, Sandbox};
#[cfg(feature = "cli")]
pub(crate) use {
    gate::SessionGate,
    health::{health, try_here},
    json::plan_json,
    source::{explain_call, is_switched_on, job, plan, scope},
};
