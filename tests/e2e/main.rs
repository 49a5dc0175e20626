//! End-to-end tests. Every process runs with a cleared environment and a temporary home folder.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test's helpers fail by panicking"
)]

mod architecture;
mod cases;
mod differential;
#[cfg(unix)]
mod doctor;
#[cfg(target_os = "linux")]
mod hosts;
mod limits;
mod presets;
mod command_line;
mod forwarding;
mod hooks;
#[cfg(target_os = "linux")]
mod hosts;
mod inbox;
mod sandbox;
mod serve;
#[cfg(unix)]
mod setup;
#[cfg(unix)]
mod terminal;
mod workbench;
mod workbench_import;
mod workbench_suggest;
