//! Copies without the secrets, and what a plan takes from the tools' settings.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod dotenv;
mod home;
mod settings;
