//! Sessions on a virtual clock. Nothing here sleeps or touches a file.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod asking;
mod detection;
mod forwarding;
mod hiding;
mod hosts;
mod settling;
mod simulation;
mod snapshots;
mod world;
