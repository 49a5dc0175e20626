//! End-to-end tests. Every process runs with a cleared environment and a temporary home folder.
#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test's helpers fail by panicking"
)]

mod architecture;
mod audit;
mod cases;
mod command_line;
mod credentials;
mod damaged_files;
mod differential;
mod doctor;
mod embedding;
mod forwarding;
mod hooks;
mod hosting;
#[cfg(target_os = "linux")]
mod hosts;
mod inbox;
mod layers;
mod library;
mod limits;
mod links;
mod manual;
#[cfg(feature = "nats")]
mod nats;
#[cfg(feature = "ntfy")]
mod phone;
mod presets;
#[cfg(target_os = "linux")]
mod programs;
#[cfg(any(feature = "nats", feature = "ntfy"))]
mod running;
#[cfg(all(target_os = "linux", feature = "sandbox"))]
mod sandbox;
mod scratch;
mod serve;
mod setup;
mod stored;
mod terminal;
mod workbench;
mod workbench_import;
mod workbench_suggest;
